//! Sets of bytes.

use crate::{Lane, lane};

/// A set of bytes.
pub struct Class {
    members: [bool; 256],
    /// The same as a grid for each half of the bytes: a byte's low four bits choose the row, the next three the bit.
    grids: [[u8; 16]; 2],
}

impl Class {
    /// The bytes of a text.
    pub const fn of(members: &str) -> Self {
        Self { members: [false; 256], grids: [[0; 16]; 2] }.plus(members)
    }

    /// This set with the bytes of a text.
    pub const fn plus(&self, members: &str) -> Self {
        self.set(members, true)
    }

    /// This set without them.
    pub const fn minus(&self, members: &str) -> Self {
        self.set(members, false)
    }

    /// This set with the bytes from `first` to `last`.
    pub const fn span(&self, first: u8, last: u8) -> Self {
        let (mut class, mut byte) = (Self { ..*self }, first as usize);
        while byte <= last as usize {
            class.put(byte, true);
            byte += 1;
        }
        class
    }

    const fn set(&self, members: &str, is_member: bool) -> Self {
        let (mut class, mut members) = (Self { ..*self }, members.as_bytes());
        while let [member, rest @ ..] = members {
            class.put(*member as usize, is_member);
            members = rest;
        }
        class
    }

    const fn put(&mut self, byte: usize, is_member: bool) {
        self.grids[byte / 128][byte % 16] ^= ((self.members[byte] != is_member) as u8) << (byte / 16 % 8);
        self.members[byte] = is_member;
    }

    /// Whether a byte belongs to the set.
    #[inline]
    pub const fn has(&self, byte: u8) -> bool {
        self.members[byte as usize]
    }

    /// A bit for each byte of a lane that belongs to the set.
    #[inline(always)]
    pub fn positions(&self, lane: Lane) -> u32 {
        const BITS: Lane = Lane::from_array([1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128]);
        // A row's number keeps the byte's top bit, so that the other half's grid gives zero.
        let rows = lane & Lane::splat(0x8f);
        let [ascii, others] = self.grids.map(Lane::from_array);
        let row = ascii.shuffle_zeroing(rows) | others.shuffle_zeroing(rows ^ Lane::splat(0x80));
        let bit = BITS.shuffle_zeroing(lane >> 4_u32);
        (row & bit).simd_eq(bit).to_bitmask()
    }

    /// How many bytes from `at` on belong to the set, up to `most`.
    #[inline(always)]
    pub fn run_after(&self, text: &[u8], at: usize, most: usize) -> usize {
        // Near the end of the text, the lane starts before `at`.
        let start = at.min(text.len().wrapping_sub(16));
        if let Some(whole) = text.get(start..).and_then(<[u8]>::first_chunk)
            && let run @ ..16 = (self.positions(Lane::from_array(*whole)) >> (at - start).min(16)).trailing_ones()
        {
            return most.min(run as usize);
        }
        self.leading(text.get(at..text.len().min(at.saturating_add(most))).unwrap_or_default())
    }

    /// How many bytes before `at` belong to the set, up to `most`.
    #[inline(always)]
    pub fn run_before(&self, text: &[u8], at: usize, most: usize) -> usize {
        let start = at.saturating_sub(16);
        if let Some(whole) = text.get(start..).and_then(<[u8]>::first_chunk)
            && let run @ ..16 = ((self.positions(Lane::from_array(*whole)) << (start + 16 - at)) as u16).leading_ones()
        {
            return most.min(run as usize);
        }
        self.trailing(text.get(at.saturating_sub(most)..at).unwrap_or_default())
    }

    /// A bit for each of the first 16 bytes that belongs to the set.
    #[inline(never)]
    fn in_first_lane(&self, bytes: &[u8]) -> u32 {
        self.positions(lane(bytes, 0)) & ((1 << bytes.len().min(16)) - 1)
    }

    /// How many bytes at the start belong to the set.
    #[inline(never)]
    pub fn leading(&self, bytes: &[u8]) -> usize {
        let mut length = 0;
        loop {
            let run = self.positions(lane(bytes, length)).trailing_ones() as usize;
            length += run;
            if run < 16 || length >= bytes.len() {
                return length.min(bytes.len());
            }
        }
    }

    /// How many bytes at the end belong to the set.
    #[inline(never)]
    pub fn trailing(&self, bytes: &[u8]) -> usize {
        let mut end = bytes.len();
        loop {
            let last = &bytes[end.saturating_sub(16)..end];
            let run = ((self.in_first_lane(last) << (16 - last.len())) as u16).leading_ones() as usize;
            end -= run;
            if run < 16 {
                return bytes.len() - end;
            }
        }
    }

    /// Where the first byte that belongs to the set is.
    #[inline(never)]
    pub fn find(&self, bytes: &[u8]) -> Option<usize> {
        let mut lanes = (0..bytes.len()).step_by(16).map(|at| (at, self.positions(lane(bytes, at))));
        let (at, found) = lanes.find(|(_, found)| *found != 0)?;
        Some(at + found.trailing_zeros() as usize).filter(|at| *at < bytes.len())
    }

    /// Whether `least` bytes in a row belong to the set. The longer they are, the less of the text is looked at.
    #[inline(never)]
    pub fn has_run(&self, text: &[u8], least: usize) -> bool {
        // Such a run covers one of the samples whole.
        let width = least.div_ceil(2).min(16);
        let (stride, sample) = (least - width + 1, (1 << width) - 1);
        let mut at = stride - 1;
        loop {
            // A loop with no call in it keeps the grids in registers.
            while let Some(whole) = text.get(at..).and_then(<[u8]>::first_chunk)
                && self.positions(Lane::from_array(*whole)) & sample != sample
            {
                at += stride;
            }
            let Some((before, after)) = text.split_at_checked(at) else { return false };
            let ahead = self.leading(after);
            if ahead >= width && self.trailing(before) + ahead >= least {
                return true;
            }
            at += if ahead >= width { ahead + stride } else { stride };
        }
    }

    /// Whether all of the bytes belong to the set.
    #[inline]
    pub fn all(&self, bytes: &[u8]) -> bool {
        if bytes.len() <= 16 {
            self.in_first_lane(bytes).count_ones() as usize == bytes.len()
        } else {
            self.leading(bytes) == bytes.len()
        }
    }

    /// Whether any does.
    #[inline]
    pub fn any(&self, bytes: &[u8]) -> bool {
        if bytes.len() <= 16 { self.in_first_lane(bytes) != 0 } else { self.find(bytes).is_some() }
    }

    /// How many do.
    pub fn count(&self, bytes: &[u8]) -> usize {
        bytes.iter().filter(|&&byte| self.has(byte)).count()
    }
}
