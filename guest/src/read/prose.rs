//! Finds what a sentence quotes: an error object, a status or a code.

use bumpalo::Bump;
use bumpalo::collections::String;

use super::evidence::{Candidate, Evidence, Form};
use super::headers::GRPC_CODES;
use super::keys::{Role, role};
use super::reply::Reply;
use super::{problem, status_phrase};
use crate::json::{Document, Json};
use crate::types::Source;
use crate::words::{self, Word, is_one_of};

/// A long message says what happened at its start or, like a traceback, at its end.
const HEAD_BYTES: usize = 1024;
const TAIL_BYTES: usize = 384;
const MOST_MESSAGES: usize = 4;

pub fn gather<'a>(reply: &Reply<'a>, found: &mut Evidence<'a>) {
    let has_own_code = found.codes.len() > usize::from(found.rpc_code.is_some()) || found.stated.code.is_some();
    let before = (found.codes.len(), found.status);
    let may_quote = !found.stated.is_verdict && (!has_own_code || found.form == Form::Exception);

    // A quoted error's message joins the list, and is read in its turn.
    for place in 0..MOST_MESSAGES {
        let Some(message) = found.messages.get(place).map(|message| message.text) else { break };
        let (head, tail) = ends(message);
        for part in [head, tail].into_iter().filter(|part| !part.is_empty()) {
            let part = without_echo(part, reply);
            read_words(part, message, may_quote, found);
            if let Some(quoted) = quoted_error(part, found.arena).filter(|_| may_quote) {
                problem::gather_quoted(quoted, found);
            }
        }
    }
    if let Some(exception) = &reply.call.failure.exception {
        // Its causes stand between the frames.
        let (head, tail) = ends(&exception.stack);
        [head, tail].into_iter().for_each(|part| read_words(part, &exception.stack, true, found));
    }

    let is_relayed = before != (found.codes.len(), found.status) || found.form == Form::ToolResult && !has_own_code;
    found.first_hand = match found.stated.source {
        Some(Source::Gateway) => found.form != Form::Event,
        Some(Source::Target) => false,
        _ => found.first_hand && !is_relayed,
    };
}

fn ends(text: &str) -> (&str, &str) {
    if text.len() <= HEAD_BYTES + TAIL_BYTES {
        return (text, "");
    }
    let tail = &text[text.ceil_char_boundary(text.len() - TAIL_BYTES)..];
    (&text[..text.floor_char_boundary(HEAD_BYTES)], tail.split_once('\n').map_or(tail, |(_, lines)| lines))
}

/// What the caller sent and the tool repeats says nothing about the failure.
fn without_echo<'a>(text: &'a str, reply: &Reply<'a>) -> &'a str {
    let Some(arguments) = &reply.call.context.arguments else { return text };
    let arguments = &arguments[..arguments.floor_char_boundary(4096)];
    let sentences =
        crate::json::strings_in(arguments, reply.arena).filter(|sent| sent.len() >= 8 && sent.contains(' '));
    sentences.fold(text, |text, sent| match text.contains(sent) {
        true => reply.arena.alloc_str(&text.replace(sent, "/")),
        false => text,
    })
}

/// `text` is a part of `message`.
fn read_words<'a>(text: &'a str, message: &'a str, may_quote: bool, found: &mut Evidence<'a>) {
    let start = found.words.len();
    found.words.reserve(text.len() / 4 + 1);
    words::split(text, &mut found.words);
    for place in (start..found.words.len()).filter(|_| may_quote) {
        let word = found.words[place];
        // gRPC's Go client writes `code = Unavailable desc = …`.
        let is_described = found.words.get(place + 1).is_some_and(|after| is_one_of!(after, "desc"));
        if word.is_plain && !is_described {
            continue;
        }
        let near = |place: usize| found.words.get(place).copied().filter(|_| place >= start).unwrap_or(Word::BREAK);
        let (before, after) = (near(place.wrapping_sub(1)), near(place + 1));
        let rest = text.get(word.at + word.text.len()..).unwrap_or_default();
        if let Some(status) = quoted_status(before, word, after, rest) {
            found.note_quoted_status(status);
        } else if let Some(code) = quoted_code(before, word, after, rest) {
            found.note_code(Candidate::part(code, message, 6));
        }
    }
}

/// Three digits are a status only where the words beside them say so: `503 ms` and `order 404` are none.
fn quoted_status(before: Word, word: Word, after: Word, rest: &str) -> Option<u16> {
    let [b'4' | b'5', b'0'..=b'9', b'0'..=b'9'] = word.text.as_bytes() else { return None };
    let status = word.text.parse().ok()?;
    let first_of_phrase = status_phrase(status).and_then(|phrase| phrase.split(' ').next());
    let is_named = first_of_phrase.is_some_and(|it| it.eq_ignore_ascii_case(after.text))
        && (before.hash <= words::BREAK || !rest.starts_with(" not") && !rest.starts_with(" gone"));
    let is_counted =
        is_one_of!(after, "ms" | "s" | "seconds" | "milliseconds" | "rows" | "items" | "bytes" | "results");
    let is_introduced = is_one_of!(before, "http" | "status" | "status_code" | "statuscode" | "code" | "error")
        || is_one_of!(before, "returned" | "answered" | "responded" | "response" | "got" | "received" | "with")
        || before.text.ends_with("Error")
        || before.text.starts_with("HTTP/")
        || before.hash <= words::BREAK && first_of_phrase.is_some() && !rest.starts_with(['.', ',']);
    let is_followed = is_one_of!(after, "client" | "server" | "error" | "status" | "response");
    (is_named || is_followed || is_introduced && !is_counted && first_of_phrase.is_some()).then_some(status)
}

/// An identifier is a code only where one would stand: `timeout_ms` in a sentence is a parameter.
fn quoted_code<'a>(before: Word, word: Word<'a>, after: Word, rest: &str) -> Option<&'a str> {
    let name = &word.text[word.text.bytes().rposition(|byte| byte == b'.').map_or(0, |dot| dot + 1)..];
    let is_class = ["Error", "Exception", "Timeout"].iter().any(|end| name.len() > end.len() && name.ends_with(end));
    if is_class && rest.starts_with([':', '(', ')', ']']) {
        return Some(name);
    }
    let is_introduced =
        is_one_of!(before, "error" | "code" | "status" | "reason" | "occurred" | "errorcode" | "error_code");
    let is_bracketed = name.contains('_')
        && name.bytes().all(|it| !it.is_ascii_lowercase())
        && before.hash == words::BREAK
        && rest.starts_with([')', ']']);
    let is_grpc = || before.text.parse().is_ok_and(|number: usize| GRPC_CODES.get(number) == Some(&name));
    let is_rpc = is_introduced && word.text.starts_with("-32");
    let has_hump = || name.as_bytes().windows(2).any(|it| it[0].is_ascii_lowercase() && it[1].is_ascii_uppercase());
    let stands_alone =
        rest.is_empty() || rest.starts_with([':', ')', ']', ',', '.', '\n']) || is_one_of!(after, "desc");
    let is_identifier = || name.contains('_') || has_hump() || is_one_of!(after, "desc") || GRPC_CODES.contains(&name);
    let is_placed = (is_introduced || before.hash == words::BREAK && word.at < 2) && stands_alone;
    (is_rpc || is_bracketed || is_one_of!(before, "sqlstate") || is_placed && is_identifier() || is_grpc())
        .then_some(name)
}

/// The first object in `text`, if it looks like an error and not like the caller's input.
fn quoted_error<'a>(text: &'a str, arena: &'a Bump) -> Option<Json<'a>> {
    let from = &text[memchr::memchr(b'{', text.as_bytes())?..];
    let json = if from.starts_with("{'") { requote(from, arena) } else { from };
    let object = Document::parse_container(json, arena)?.root;
    let speaks = |key| matches!(role(key), Some(Role::Error | Role::Errors | Role::Message(0..=1) | Role::Code(_)));
    object.members().iter().any(|member| speaks(member.key)).then_some(object)
}

/// Python prints a dictionary with single quotes.
fn requote<'a>(text: &str, arena: &'a Bump) -> &'a str {
    let mut out = String::with_capacity_in(text.len(), arena);
    let (mut open, mut is_escaped) = (None, false);
    for letter in text.chars() {
        match letter {
            '\'' | '"' if !is_escaped && open.is_none_or(|quote| quote == letter) => {
                open = open.xor(Some(letter));
                out.push('"');
            }
            '"' if !is_escaped => out.push_str("\\\""),
            _ => out.push(letter),
        }
        is_escaped = letter == '\\' && !is_escaped;
    }
    out.into_bump_str()
}
