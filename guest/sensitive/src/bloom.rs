//! A set that may claim a key too many, and in return is small enough to stay in the processor's cache.

/// A Bloom filter in which each key has two bits of one word.
pub struct Bloom(Vec<u64>);

impl Bloom {
    /// With room for so many keys, it claims about one in 150 of the others.
    pub fn with_room_for(keys: usize) -> Self {
        Self(vec![0; keys.div_ceil(2).next_power_of_two()])
    }

    #[inline]
    pub fn insert(&mut self, key: u64) {
        let (word, bits) = self.place_of(key);
        self.0[word] |= bits;
    }

    #[inline]
    pub fn may_contain(&self, key: u64) -> bool {
        let (word, bits) = self.place_of(key);
        self.0[word] & bits == bits
    }

    #[inline]
    fn place_of(&self, key: u64) -> (usize, u64) {
        let hash = (key ^ key >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        ((hash >> 28) as usize & (self.0.len() - 1), 1 << (hash >> 58) | 1 << ((hash >> 52) % 64))
    }
}
