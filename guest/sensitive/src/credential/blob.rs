//! Base64 that holds a credential: a key without its armour, `user:password`, or any text in which the rules find one.

use base64::Engine;
use base64::alphabet::STANDARD;
use base64::engine::DecodePaddingMode;
use base64::engine::general_purpose::{GeneralPurpose, GeneralPurposeConfig};

use super::key_block;
use crate::Kind;
use crate::escapes::DEEPEST;
use crate::scan::{self, Scan};
use crate::text::class::{BASE64, Class, DOTTED, GRAPHIC, LETTER, LOWER, PADDING, UPPER};
use crate::text::looks::is_opaque;
use crate::text::{Cursor, Words, words};

/// Writes no padding, and reads blobs that were cut off.
pub const LENIENT: GeneralPurpose = GeneralPurpose::new(
    &STANDARD,
    GeneralPurposeConfig::new()
        .with_encode_padding(false)
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

const TEXT: &Class = &GRAPHIC.plus(" \t\r\n");

/// How DER and OpenSSH private keys begin.
const KEY_STARTS: &[&str] =
    &["MII", "MC4CAQAw", "MIGHAgEA", "MIGEAgEA", "MIGkAgEB", "MIG2AgEA", "MHcCAQEE", "MHQCAQEE", "b3BlbnNzaC1rZXk"];

/// Looks into the base64 that starts here.
pub fn base64(scan: &mut Scan, start: Cursor) -> Option<()> {
    let head = start.to(start.skip_up_to(16, BASE64));
    start.only_if(start.at >= scan.read.blob && head.len() == 16 && UPPER.any(head))?;
    if start.any_of(KEY_STARTS).is_some() && start.run(0, 39, BASE64).is_none() {
        let end = key_block::lines(start);
        scan.read.blob = end.at;
        return scan.hide(start, end, Kind::Credential, "private_key");
    }
    let mut first_bytes = [0; 12];
    let head: [u8; 16] = std::array::from_fn(|index| standard(head[index]));
    LENIENT.decode_slice(head, &mut first_bytes).ok()?;
    if !TEXT.all(&first_bytes) {
        return scan.hide(start, storage_key(start)?, Kind::Credential, "vendor_token");
    }

    let end = start.only_if(scan.depth < DEEPEST)?.skip(BASE64);
    scan.read.blob = end.at;
    let text = decode(start.to(end))?;
    let mut inside = Vec::new();
    scan::layers(&text, scan.depth + 1, &mut inside);
    end.only_if(is_login(&text) || inside.iter().any(|span| span.kind == Kind::Credential))?;
    scan.hide(start, end.skip_up_to(2, PADDING), Kind::Credential, "base64")
}

/// Decodes either alphabet, without its padding.
pub fn decode(blob: &[u8]) -> Option<Vec<u8>> {
    let whole = blob.len() - usize::from(blob.len() % 4 == 1);
    LENIENT.decode(blob[..whole].iter().copied().map(standard).collect::<Vec<u8>>()).ok()
}

fn standard(digit: u8) -> u8 {
    match digit {
        b'-' => b'+',
        b'_' => b'/',
        _ => digit,
    }
}

/// A digit of the standard alphabet in the URL-safe one.
pub fn url_safe(digit: u8) -> u8 {
    match digit {
        b'+' => b'-',
        b'/' => b'_',
        _ => digit,
    }
}

/// 64 random bytes are an Azure storage key, unless they are called a hash or an id.
fn storage_key(start: Cursor<'_>) -> Option<Cursor<'_>> {
    static OTHERS: Words = words!("sha hash digest checksum integrity etag id hostid cursor token");
    let end = start.step(86).literal("==").and(start.run(86, 86, BASE64))?.step(2);
    let is_other = start.step_back(24).to(start).split(|&byte| !LETTER.has(byte)).any(|word| OTHERS.has(word));
    end.only_if(!is_other && !start.follows(BASE64))
}

/// `user:password`, and not a cursor or a GraphQL id such as `User:42`.
fn is_login(text: &[u8]) -> bool {
    static NOT_USERS: Words = words!("cursor arrayconnection offset page id after before next gid urn http https");
    let user = Cursor::new(&text, 0).word(const { &DOTTED.plus("@/") });
    let Some(password) = user.end.literal(":").map(Cursor::rest) else { return false };
    let is_password = GRAPHIC.all(password) && !password.contains(&b':') && UPPER.any(password) && is_opaque(password);
    user.start.sees(LOWER) && !NOT_USERS.has(user.text()) && is_password && LOWER.any(password)
}
