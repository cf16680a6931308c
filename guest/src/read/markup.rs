//! XML faults and HTML pages. Real ones are often malformed, so this only pairs each text with the tag before it.

use bumpalo::collections::String;
use errwarden_lanes::{find, split_once};

use super::evidence::{Candidate, Evidence, Form};
use super::keys::{Role, role};

pub fn is_page(text: &str) -> bool {
    let is_html = |name: &str| ["html", "head", "body", "title", "h1"].iter().any(|it| name.eq_ignore_ascii_case(it));
    text.trim_ascii_start().starts_with('<') && elements(text).next().is_some_and(|(name, _)| is_html(name))
}

/// Whether a 2xx body is an XML error, as S3 and SOAP services send them.
pub fn is_fault(text: &str) -> bool {
    if !text.trim_ascii_start().starts_with('<') {
        return false;
    }
    let mut names = elements(text).map(|(name, _)| name).take(32);
    match names.next() {
        Some("Envelope") => names.skip_while(|name| *name != "Body").nth(1) == Some("Fault"),
        root => matches!(root, Some("Error" | "ErrorResponse" | "error")),
    }
}

pub fn gather<'a>(markup: &'a str, found: &mut Evidence<'a>) {
    let mut visible = String::new_in(found.arena);
    for (name, text) in elements(markup).filter(|(_, text)| !text.is_empty()) {
        let role = role(name).filter(|_| found.form != Form::Page);
        match (name, role) {
            ("script" | "style", _) => {}
            // SOAP qualifies its codes, as in `soap:Client`.
            ("Value", _) | (_, Some(Role::Code(_))) => {
                found.note_code(Candidate::part(text.rsplit(':').next().unwrap_or(text), text, 1))
            }
            ("Text", _) | (_, Some(Role::Message(_) | Role::Error)) => {
                let mut message = String::new_in(found.arena);
                unescape(text, &mut message);
                found.note_message(message.into_bump_str(), 1, None);
            }
            (_, Some(Role::RequestId(rank))) => found.note_request_id(text, rank),
            _ if found.form == Form::Page || matches!(name, "p" | "b" | "pre" | "div" | "br") => {
                unescape(text, &mut visible);
                visible.push('\n');
            }
            _ => {}
        }
    }
    found.note_message(visible.into_bump_str(), 2, None);
}

/// Each opening tag's local name with the text that follows it. Text after a closing tag gets the name `p`.
fn elements(markup: &str) -> impl Iterator<Item = (&str, &str)> {
    let mut rest = markup;
    std::iter::from_fn(move || {
        loop {
            let (tag, after) = split_once(split_once(rest, "<")?.1, ">")?;
            let (text, next) = match after.trim_ascii_start().strip_prefix("<![CDATA[") {
                Some(inside) => split_once(inside, "]]>").unwrap_or((inside, "")),
                None => after.split_at(next_tag(after)),
            };
            rest = next;
            let name = tag.split([' ', '\t', '\r', '\n']).next()?.rsplit(':').next()?;
            match (tag.starts_with(['/', '?', '!']), text.trim_ascii()) {
                (false, text) => return Some((name, text)),
                (true, "") => {}
                (true, text) => return Some(("p", text)),
            }
        }
    })
}

/// A `<` that is followed by another before any `>` is text, which its writer forgot to escape.
fn next_tag(text: &str) -> usize {
    let close = find(text, "<").and_then(|open| Some(open + find(&text[open..], ">")?));
    close.and_then(|close| text[..close].rfind('<')).unwrap_or(text.len())
}

fn unescape(text: &str, out: &mut String) {
    let mut parts = text.split('&');
    out.push_str(parts.next().unwrap_or_default());
    for part in parts {
        let (letter, rest) =
            part.split_once(';').and_then(|(name, rest)| Some((entity(name)?, rest))).unwrap_or(('&', part));
        out.push(letter);
        out.push_str(rest);
    }
}

fn entity(name: &str) -> Option<char> {
    Some(match name {
        "lt" => '<',
        "gt" => '>',
        "amp" => '&',
        "quot" => '"',
        "apos" => '\'',
        "nbsp" => ' ',
        _ => char::from_u32(match name.strip_prefix("#x") {
            Some(hex) => u32::from_str_radix(hex, 16).ok()?,
            None => name.strip_prefix('#')?.parse().ok()?,
        })?,
    })
}
