//! Which of a request's headers and query parameters hold credentials.

/// How the names of credentials end, without case and punctuation.
#[rustfmt::skip]
static CREDENTIALS: Endings = Endings::new(&[
    "accesskey", "apikey", "applicationkey", "assertion", "auth", "authkey", "authorization", "cookie", "credential",
    "credentials", "functionskey", "jwt", "licensekey", "masterkey", "passwd", "password", "privatekey", "secret",
    "secretkey", "sig", "signature", "subscriptionkey", "token",
]);

/// Tokens that name a place or a request. A reply must be free to repeat them.
#[rustfmt::skip]
static MARKERS: Endings = Endings::new(&[
    "continuationtoken", "cursortoken", "deltatoken", "idempotencytoken", "nexttoken", "pagetoken", "paginationtoken",
    "resumetoken", "skiptoken", "synctoken",
]);

static KEYS: Endings = Endings::new(&["key"]);
static COOKIES: Endings = Endings::new(&["cookie"]);

const SWITCHES: &[&str] = &["true", "false", "null", "none"];

/// A name without case and punctuation.
fn bare(name: &str) -> impl DoubleEndedIterator<Item = u8> {
    name.bytes().filter(u8::is_ascii_alphanumeric).map(|byte| byte.to_ascii_lowercase())
}

#[derive(Clone, Copy)]
struct Name<'a> {
    text: &'a str,
    /// The last letter and the one before it.
    last_two: [u8; 2],
}

impl<'a> Name<'a> {
    fn new(text: &'a str) -> Self {
        let mut letters = bare(text).rev();
        Self { text, last_two: [letters.next().unwrap_or(0), letters.next().unwrap_or(0)] }
    }
}

/// Ways in which a bare name can end.
struct Endings {
    words: &'static [&'static str],
    /// For each letter, a bit for each word that ends in it. With the next table, that settles most names.
    by_last: [u32; 32],
    by_second_last: [u32; 32],
}

impl Endings {
    const fn new(words: &'static [&'static str]) -> Self {
        let (mut by_last, mut by_second_last, mut place) = ([0; 32], [0; 32], 0);
        while place < words.len() {
            let [.., second_last, last] = words[place].as_bytes() else { panic!("an ending has two letters at least") };
            by_last[*last as usize % 32] |= 1 << place;
            by_second_last[*second_last as usize % 32] |= 1 << place;
            place += 1;
        }
        Self { words, by_last, by_second_last }
    }

    #[inline]
    fn end(&self, name: Name) -> bool {
        let [last, second_last] = name.last_two.map(|letter| usize::from(letter % 32));
        let candidates = self.by_last[last] & self.by_second_last[second_last];
        candidates != 0 && self.one_of_these_ends(candidates, name.text)
    }

    #[inline(never)]
    fn one_of_these_ends(&self, mut candidates: u32, name: &str) -> bool {
        while let Some(word) = self.words.get(candidates.trailing_zeros() as usize) {
            let mut letters = bare(name).rev();
            if word.bytes().rev().all(|letter| letters.next() == Some(letter)) {
                return true;
            }
            candidates &= candidates - 1;
        }
        false
    }
}

fn guards_form(name: &str) -> bool {
    let mut last_four = 0;
    bare(name).any(|letter| {
        last_four = last_four << 8 | u32::from(letter);
        last_four == u32::from_be_bytes(*b"csrf") || last_four == u32::from_be_bytes(*b"xsrf")
    })
}

fn looks_generated(value: &str) -> bool {
    let is_word = value.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'));
    let is_mixed = value.as_bytes().windows(2).any(|pair| pair[0].is_ascii_digit() && pair[1].is_ascii_alphabetic());
    is_word && value.len() >= if is_mixed { 16 } else { 32 }
}

/// The rule that docs/embedding.md states for every adapter.
pub(super) fn is_credential(name: &str, value: &str) -> bool {
    let name = Name::new(name);
    if !CREDENTIALS.end(name) {
        return KEYS.end(name) && bare(name.text).eq("key".bytes()) && looks_generated(value);
    }
    !MARKERS.end(name) && !guards_form(name.text) && !SWITCHES.iter().any(|switch| value.eq_ignore_ascii_case(switch))
}

/// A credential as the engine takes it. Cookies are labelled, so that a success keeps them.
pub(crate) fn as_secret(name: &str, value: &str) -> String {
    if COOKIES.end(Name::new(name)) { format!("Cookie: {value}") } else { value.to_owned() }
}
