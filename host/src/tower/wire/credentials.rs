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

static COOKIES: Endings = Endings::new(&["cookie"]);

const SWITCHES: &[&str] = &["true", "false", "null", "none"];

/// A name without case and punctuation.
fn bare(name: &str) -> impl DoubleEndedIterator<Item = u8> {
    name.bytes().filter(u8::is_ascii_alphanumeric).map(|byte| byte.to_ascii_lowercase())
}

/// Ways in which a bare name can end.
struct Endings {
    words: &'static [&'static str],
    /// For each last letter, a bit for each letter before it. That settles most headers of every request.
    last_two: [u32; 32],
}

impl Endings {
    const fn new(words: &'static [&'static str]) -> Self {
        let (mut last_two, mut rest) = ([0; 32], words);
        while let [word, others @ ..] = rest {
            let [.., before, last] = word.as_bytes() else { panic!("an ending has two letters at least") };
            last_two[*last as usize % 32] |= 1 << (*before % 32);
            rest = others;
        }
        Self { words, last_two }
    }

    fn end(&self, name: &str) -> bool {
        let mut letters = bare(name).rev();
        let may_end = |(last, before): (u8, u8)| self.last_two[usize::from(last % 32)] >> (before % 32) & 1 == 1;
        letters.next().zip(letters.next()).is_some_and(may_end)
            && self.words.iter().any(|word| bare(name).rev().take(word.len()).eq(word.bytes().rev()))
    }
}

fn guards_form(name: &str) -> bool {
    let letters: Vec<u8> = bare(name).collect();
    letters.windows(4).any(|word| matches!(word, b"csrf" | b"xsrf"))
}

fn looks_generated(value: &str) -> bool {
    let is_word = value.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'));
    let is_mixed = value.as_bytes().windows(2).any(|pair| pair[0].is_ascii_digit() && pair[1].is_ascii_alphabetic());
    is_word && value.len() >= if is_mixed { 16 } else { 32 }
}

/// The rule that docs/embedding.md states for every adapter.
pub(super) fn is_credential(name: &str, value: &str) -> bool {
    if bare(name).eq("key".bytes()) {
        return looks_generated(value);
    }
    CREDENTIALS.end(name)
        && !MARKERS.end(name)
        && !guards_form(name)
        && !SWITCHES.iter().any(|switch| value.eq_ignore_ascii_case(switch))
}

/// A credential as the engine takes it. Cookies are labelled, so that a success keeps them.
pub(crate) fn as_secret(name: &str, value: &str) -> String {
    if COOKIES.end(name) { format!("Cookie: {value}") } else { value.to_owned() }
}
