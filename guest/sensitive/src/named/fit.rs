//! Whether a value is a secret, or a remark or placeholder that stands where one could.

use super::tie::Tie;
use crate::credential::header;
use crate::host;
use crate::names::Role;
use crate::text::Cursor;
use crate::text::class::{ALNUM, BASE64, DIGIT, INK, LABEL, LETTER, PADDING};
use crate::text::looks::{is_common_word, is_complaint, is_opaque, is_placeholder, is_uuid};

/// Whether a value is what its name promised.
pub fn fits(role: Role, tie: Tie, value: &[u8]) -> bool {
    let digits = DIGIT.count(value);
    let is_loose = matches!(tie, Tie::Colon | Tie::Sentence);
    let is_random =
        |least| value.len() >= least && INK.all(value.trim_ascii()) && is_opaque(value) && !is_locator(value);
    let is_mixed = value.len() >= 6 && digits > 0 && LETTER.any(value) && INK.all(value) && !is_locator(value);
    match role {
        // `password=password` is a real one.
        Role::Password if value == b"password" || value == b"secret" => !is_loose,
        _ if is_placeholder(header::without_scheme(value).unwrap_or(value)) => false,
        Role::Password => match tie {
            Tie::Sentence => is_random(6) || is_mixed && !value[0].is_ascii_digit(),
            Tie::Colon => {
                is_mixed || !is_complaint(value) && !is_common_word(value) && !is_locator(value) && value.len() > 3
            }
            Tie::Query | Tie::Assigned => !is_complaint(value) || is_mixed && value.is_ascii(),
        },
        Role::Token | Role::Authorization | Role::Cookie => match tie {
            Tie::Sentence => is_random(10) && !is_public_id(value),
            Tie::Colon => {
                (is_random(8) || is_mixed || value.len() >= 10 && digits == value.len()) && !is_public_id(value)
            }
            Tie::Query | Tie::Assigned => is_mixed || value.len() > 4 && !is_complaint(value) && !is_locator(value),
        },
        Role::Doubtful | Role::QueryOnly if tie == Tie::Query => is_random(12) && !is_public_id(value),
        Role::Doubtful => is_random(16) && is_one_token(value) && !is_uuid(value) && !is_public_id(value),
        Role::Pin => (3..=10).contains(&digits) && digits * 2 > value.len(),
        Role::Identity | Role::Contact => digits >= 6 && digits * 2 > value.len(),
        Role::Person => !is_loose && !is_complaint(value),
        Role::Host => host::is_internal(value) && host::looks_like_one(value),
        // A single word is the name of a cloud stack or a dialect.
        Role::Trace | Role::Sql => !LABEL.all(value),
        Role::QueryOnly => false,
    }
}

/// A URL, path or ARN says where a secret is kept, and has rules of its own.
fn is_locator(value: &[u8]) -> bool {
    let start = Cursor::new(&value, 0);
    let is_path =
        start.any_of(&["/", "~/", "./", "projects/"]).is_some() && (value.contains(&b'.') || !is_opaque(value));
    is_path || start.any_of(&["http://", "https://", "arn:"]).is_some()
}

/// The id of an object that is called a token or a key, or a blockchain address.
fn is_public_id(value: &[u8]) -> bool {
    let start = Cursor::new(&value, 0);
    start.any_of(&["tok_", "btok_", "ctok_", "cs_", "pm_", "pi_", "pk_", "cus_", "req_", "SHA256:"]).is_some()
        || value.len() == 42 && start.starts_with("0x")
}

/// Not a file name, and not a field with a value of its own.
fn is_one_token(value: &[u8]) -> bool {
    let end = Cursor::new(&value, value.len()).back_up_to(2, PADDING);
    const { &BASE64.plus(".~%:") }.all(end.passed()) && end.back_up_to(5, ALNUM).before() != b'.'
}
