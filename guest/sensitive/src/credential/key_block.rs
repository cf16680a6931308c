//! Private keys in PEM armour, whole or cut off at either end.

use crate::Kind;
use crate::scan::Scan;
use crate::text::class::{ALNUM, Class, INLINE, SPACE, UPPER};
use crate::text::looks::is_opaque;
use crate::text::{Cursor, Word};

const BODY: &Class = &ALNUM.plus("+/=");
const DASH: &Class = &Class::of("-");

/// From `-----BEGIN PRIVATE KEY-----` on. With no body after it, the line is advice about a format.
pub fn begin(scan: &mut Scan, begin: Word) -> Option<()> {
    let mut header = armour(begin).filter(|_| begin.start.at >= scan.read.key_block)?;
    while let Some(field) = header.skip_up_to(8, SPACE).any_of(&["Proc-Type: ", "DEK-Info: ", "Version: ", "Comment: "])
    {
        header = field.skip_up_to(80, if header.newline().is_some() { INLINE } else { const { &BODY.plus(",-") } });
    }
    let body = lines(header);
    scan.read.key_block = body.at;
    body.only_if(body.at > header.at)?;
    let footer = body.skip_up_to(64, SPACE).skip_up_to(5, DASH).word(UPPER);
    let end = armour(footer).unwrap_or(body);
    scan.read.key_block = end.at;
    scan.hide(begin.start.back_up_to(5, DASH), end, Kind::Credential, "private_key")
}

/// Back from `-----END PRIVATE KEY-----`, when the start is missing.
pub fn end(scan: &mut Scan, word: Word) -> Option<()> {
    let end = armour(word).filter(|_| word.start.at >= scan.read.key_block)?;
    let footer = word.start.back_up_to(5, DASH);
    let mut start = footer;
    loop {
        let line_end = start.back_up_to(64, SPACE);
        let line = line_end.back_up_to(usize::MAX, BODY);
        if !is_body(line.to(line_end)) {
            break;
        }
        start = line;
    }
    scan.hide(start.only_if(start.at < footer.at)?, end, Kind::Credential, "private_key")
}

/// The end of the line of armour in which this is the `BEGIN` or `END`.
fn armour(edge: Word<'_>) -> Option<Cursor<'_>> {
    edge.start.only_if(edge.start.comes_after("--") || edge.start.comes_after("-- "))?;
    let label = edge.end.word(const { &UPPER.plus(" 2") });
    label.end.only_if(label.text().windows(7).any(|it| it == b"PRIVATE"))?.run(2, 5, DASH)
}

/// Past the lines of base64 that follow, however they are broken.
pub fn lines(start: Cursor<'_>) -> Cursor<'_> {
    let mut end = start;
    loop {
        let line = end.skip_up_to(64, SPACE);
        let line_end = line.skip(BODY);
        let is_last =
            line_end.at > line.at && line_end.skip_up_to(64, SPACE).starts_with("-----END") && end.at > start.at;
        if !is_body(line.to(line_end)) && !is_last {
            return end;
        }
        end = line_end;
    }
}

fn is_body(line: &[u8]) -> bool {
    line.len() >= 32 || is_opaque(line) || line.len() > 1 && line.ends_with(b"=")
}
