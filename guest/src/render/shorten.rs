//! Shortens a successful result that is over a policy's limit, and says so inside it.

use std::collections::BinaryHeap;

use bumpalo::Bump;

use crate::json::{self, Document, Json, Writer, range_in};
use crate::read::{Reply, ToolResult};

/// A result this many times over the limit is refused instead.
const REFUSED_AT: usize = 20;
/// A text is long when it takes more than this share of the limit.
const LONG_TEXT_SHARE: usize = 32;
const MOST_LISTS: usize = 32;
const HINT: &str =
    "The result was shortened to fit the size limit. Ask for less, with a filter, a smaller limit or the next page.";

pub enum Shortened {
    Fits,
    To(String),
    TooLarge,
}

/// Shortens `content`, which is the reply's JSON after scrubbing: a tool's result, or a plain body.
pub fn shorten<'a>(reply: &Reply<'a>, content: &'a str, limit: usize) -> Shortened {
    let document = Document::parse_container(content, reply.arena).filter(|it| content.len() > limit && it.is_whole());
    let Some(root) = document.map(|it| it.root).filter(|_| json::is_valid(content)) else { return Shortened::Fits };
    let result = root.get("result").filter(|result| reply.is_rpc && result.get("content").is_some()).map(ToolResult);
    let shortened = match result {
        Some(result) => tool_result(content, result, limit, reply.arena),
        None if reply.is_rpc || reply.call.context.delivered => return Shortened::Fits,
        None => fit(root, limit, reply.arena),
    };
    match shortened {
        Some(text) if text == content => Shortened::Fits,
        Some(text) => Shortened::To(text),
        None => Shortened::TooLarge,
    }
}

fn tool_result<'a>(message: &'a str, result: ToolResult<'a>, limit: usize, arena: &'a Bump) -> Option<String> {
    let quoted = |text: &str| {
        let mut out = Writer::default();
        out.string(text);
        out.finish()
    };
    let structured = result.structured().filter(|it| it.raw().len() > limit);
    let shared = structured.map(|it| fit(it, limit, arena)).map_or(Some(None), |fitted| fitted.map(Some))?;
    let edit = |old: Json, new: String| (range_in(message, old.raw()).start, range_in(message, old.raw()).end, new);
    let mut edits = BinaryHeap::from_iter(structured.zip(shared.clone()).map(|(old, new)| edit(old, new)));

    let blocks: Vec<_> = result.texts().filter_map(|block| Some((block, block.as_str()?))).collect();
    let total: usize = blocks.iter().map(|(_, text)| text.len()).sum();
    if total >= limit * REFUSED_AT && structured.is_none() {
        return None;
    }
    for (block, text) in blocks.into_iter().filter(|_| total > limit || shared.is_some()) {
        let share = (limit as u64 * text.len() as u64 / total.max(1) as u64).max(512) as usize;
        let inner = Document::parse_container(text, arena).filter(|it| it.is_whole() && json::is_valid(text));
        let new = match (inner, &shared, result.structured()) {
            (Some(_), Some(shared), _) => shared.clone(),
            (Some(_), None, Some(structured)) => structured.raw().to_owned(),
            _ if text.len() <= share => continue,
            (Some(inner), ..) => fit(inner.root, share, arena)?,
            (None, ..) => clipped(text, share - 64),
        };
        edits.push(edit(block, quoted(&new)));
    }
    // From the back, so that the earlier ranges stay true.
    let mut message = message.to_owned();
    while let Some((start, end, new)) = edits.pop() {
        message.replace_range(start..end, &new);
    }
    Some(message)
}

/// What was taken out of a list.
struct Cut {
    path: String,
    returned: usize,
    omitted: usize,
}

fn fit<'a>(payload: Json<'a>, limit: usize, arena: &'a Bump) -> Option<String> {
    let compact = |longest_text, clips: &mut usize| {
        let mut out = Writer::with_capacity(limit);
        copy(payload, longest_text, clips, &mut out);
        out.finish()
    };
    let mut clips = 0;
    let mut text = compact((limit / LONG_TEXT_SHARE).max(128), &mut clips);
    let unclipped = (clips > 0).then(|| compact(usize::MAX, &mut 0));
    let whole_length = unclipped.as_ref().unwrap_or(&text).len();
    if whole_length <= limit || whole_length >= limit * REFUSED_AT {
        return (whole_length <= limit).then(|| unclipped.unwrap_or(text));
    }
    if !payload.is_object() {
        text = format!(r#"{{"items":{text}}}"#);
    }
    let mut cuts = Vec::new();
    for _ in 0..=MOST_LISTS {
        let root = Document::parse(&text, arena)?.root;
        let noted = with_note(root, clips, &cuts);
        if noted.len() <= limit {
            return Some(noted);
        }
        let (path, list) = largest_list(root, "")?;
        // The list's own entry in the note needs room too.
        let room = list.raw().len().saturating_sub(noted.len() - limit + path.len() + 64);
        let kept = list.items().map(|item| range_in(list.raw(), item.raw()).end).take_while(|end| *end < room);
        let (returned, end) = kept.fold((0, 1), |(count, _), end| (count + 1, end));
        let (range, omitted) = (range_in(&text, list.raw()), list.items().count() - returned);
        match cuts.iter_mut().find(|cut: &&mut Cut| cut.path == path) {
            Some(cut) => (cut.returned, cut.omitted) = (returned, cut.omitted + omitted),
            None => cuts.push(Cut { path, returned, omitted }),
        }
        text.replace_range(range.start + end..range.end - 1, "");
    }
    None
}

fn copy(value: Json, longest_text: usize, clips: &mut usize, out: &mut Writer) {
    if value.is_object() {
        out.object(|out| {
            value.entries().for_each(|member| copy(member.value, longest_text, clips, out.key(member.key)))
        });
    } else if value.is_array() {
        out.array(value.items(), |out, item| copy(item, longest_text, clips, out));
    } else if let Some(text) = Some(value)
        .filter(|it| it.raw().len() > longest_text)
        .and_then(Json::as_str)
        .filter(|it| it.len() > longest_text.saturating_add(64))
    {
        *clips += 1;
        out.string(&clipped(text, longest_text));
    } else {
        out.raw(value.raw());
    }
}

fn clipped(text: &str, most: usize) -> String {
    let (kept, rest) = text.split_at(text.floor_char_boundary(most));
    format!("{kept}… [{} characters omitted]", rest.chars().count())
}

/// The list to cut, and its path. Where one item is most of a list, the largest list inside that item serves instead.
fn largest_list<'a>(value: Json<'a>, path: &str) -> Option<(String, Json<'a>)> {
    let join = |step: &str| if path.is_empty() { step.to_owned() } else { format!("{path}.{step}") };
    let is_container = |value: &Json| value.is_object() || value.is_array();
    if value.is_object() {
        let members = value.entries().filter(|member| is_container(&member.value));
        return members.filter_map(|it| largest_list(it.value, &join(it.key))).max_by_key(|(_, list)| list.raw().len());
    }
    let first = value.items().next()?;
    let inner = Some(first).filter(is_container).filter(|it| it.raw().len() * 2 > value.raw().len());
    let inner = inner
        .and_then(|item| largest_list(item, &join("0")))
        .filter(|(_, list)| list.raw().len() * 2 > value.raw().len());
    inner.or_else(|| Some((path.to_owned(), value)))
}

fn with_note(object: Json, clips: usize, cuts: &[Cut]) -> String {
    let mut out = Writer::with_capacity(object.raw().len() + 256);
    out.object(|out| {
        let data = object.entries().filter(|member| !matches!(member.key, "truncated" | "truncation"));
        data.for_each(|member| _ = out.key(member.key).raw(member.value.raw()));
        out.key("truncated").boolean(true).key("truncation").object(|out| {
            out.key("hint").string(HINT).key("strings_clipped").number(clips).key("arrays").array(cuts, |out, cut| {
                out.object(|out| {
                    _ = out
                        .key("path")
                        .string(&cut.path)
                        .key("returned")
                        .number(cut.returned)
                        .key("omitted")
                        .number(cut.omitted)
                });
            });
        });
    });
    out.finish()
}
