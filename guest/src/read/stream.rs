//! Server-sent events.

use bumpalo::Bump;

#[derive(Clone, Copy)]
pub struct Event<'a> {
    /// The event as it stands in the body, with the blank line that ends it.
    pub raw: &'a str,
    pub name: Option<&'a str>,
    pub id: Option<&'a str>,
    pub data: &'a str,
}

pub fn looks_like_stream(text: &str) -> bool {
    let text = text.trim_ascii_start();
    text.starts_with("data:") || text.starts_with("event:")
}

pub fn events<'a>(mut text: &'a str, arena: &'a Bump) -> impl Iterator<Item = Event<'a>> {
    std::iter::from_fn(move || {
        let start = Some(text).filter(|text| !text.is_empty())?;
        let (mut name, mut id, mut lines) = (None, None, 0);
        let (mut data, mut joined) = ("", String::new());
        while let Some(line) = take_line(&mut text).filter(|line| !line.is_empty()) {
            let (field, value) = line.split_once(':').unwrap_or((line, ""));
            let value = value.strip_prefix(' ').unwrap_or(value);
            match field {
                "event" => name = Some(value),
                "id" => id = Some(value),
                "data" if lines == 0 => (data, lines) = (value, 1),
                "data" => joined.extend([std::mem::take(&mut data), "\n", value]),
                _ => {}
            }
        }
        let data = if joined.is_empty() { data } else { arena.alloc_str(&joined) };
        Some(Event { raw: &start[..start.len() - text.len()], name, id, data })
    })
}

/// Lines end in LF, CRLF or CR.
fn take_line<'a>(text: &mut &'a str) -> Option<&'a str> {
    let end = memchr::memchr2(b'\n', b'\r', text.as_bytes()).unwrap_or(text.len());
    let (line, rest) = Some(*text).filter(|text| !text.is_empty())?.split_at(end);
    *text = rest.strip_prefix("\r\n").or(rest.get(1..)).unwrap_or_default();
    Some(line)
}
