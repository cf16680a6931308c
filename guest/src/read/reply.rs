//! A call's reply, with its outer layers taken off.

use bumpalo::Bump;

use super::envelope::is_failing_event;
use super::headers::{Headers, Pairs};
use super::stream::{self, Event};
use crate::json::{self, Document, Json};
use crate::types::{Call, Source};

/// The largest body that any policy reads.
pub const MAX_BODY_BYTES: u32 = 16 << 20;

/// The limit that a body is past.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Limit {
    Size(u32),
    Depth,
}

/// A caller that speaks MCP.
#[derive(Clone, Copy)]
pub struct Mcp<'a> {
    /// A string or a number, as JSON.
    pub id: Option<&'a str>,
    pub method: &'a str,
    pub version: Option<&'a str>,
    pub has_session: bool,
}

impl Mcp<'_> {
    /// Whether it speaks 2026-07-28 or later. Revisions are dates, so they sort as text.
    pub fn is_stateless(self) -> bool {
        self.version >= Some("2026-07-28")
    }
}

/// A reply's headers and body, borrowed from wherever the host keeps them.
#[derive(Clone, Copy)]
pub struct Message<'a> {
    /// Names and values, without pseudo-headers.
    pub headers: Pairs<'a>,
    /// Decompressed.
    pub body: &'a [u8],
}

impl<'a> Message<'a> {
    pub(crate) fn of(call: &'a Call, arena: &'a Bump) -> Self {
        let headers = call.failure.headers.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        Self { headers: arena.alloc_slice_fill_iter(headers), body: &call.failure.body }
    }
}

pub struct Reply<'a> {
    /// Its headers and body are not the ones to read, since the host may have lent others.
    pub call: &'a Call,
    pub arena: &'a Bump,
    pub headers: Headers<'a>,
    /// The body as text. Empty when it is too large.
    pub text: &'a str,
    /// The event that says how a stream went.
    pub event: Option<Event<'a>>,
    /// The body, or that event's data, where it is JSON.
    pub document: Option<Document<'a>>,
    pub limit: Option<Limit>,
    /// The body is a JSON-RPC message.
    pub is_rpc: bool,
    pub mcp: Option<Mcp<'a>>,
}

impl<'a> Reply<'a> {
    pub fn new(call: &'a Call, Message { headers, body }: Message<'a>, max_bytes: u32, arena: &'a Bump) -> Self {
        let headers = Headers::new(headers, arena);
        let too_large = body.len() > max_bytes as usize;
        // Of a body that is too large, the start still tells whether it is JSON-RPC, and often its id.
        let text = decode(if too_large { &body[..body.len().min(256)] } else { body }, arena);

        let mut document = Document::parse_container(text, arena).filter(|it| !it.has_trailing_text());
        let is_stream = document.is_none() && (headers.is_event_stream() || stream::looks_like_stream(text));
        let id = call.context.rpc.as_ref().and_then(|rpc| rpc.id.as_deref());
        let event = is_stream.then(|| deciding_event(text, id, arena)).flatten().map(|(event, data)| {
            document = data;
            event
        });
        let message = document.map(|it| first_message(it.root)).filter(|it| it.get("jsonrpc").is_some());
        let is_rpc = message.is_some() || too_large && call.failure.status.is_none();
        let mcp = mcp(call, message);

        let too_deep = document.is_some_and(Document::is_too_deep).then_some(Limit::Depth);
        match too_large.then_some(Limit::Size(max_bytes)).or(too_deep) {
            None => Self { call, arena, headers, text, event, document, limit: None, is_rpc, mcp },
            limit => Self { call, arena, headers, text: "", event: None, document: None, limit, is_rpc, mcp },
        }
    }

    pub fn json(&self) -> Option<Json<'a>> {
        self.document.map(|document| document.root)
    }

    /// The body, or the data of its deciding event.
    pub fn content(&self) -> &'a str {
        self.event.map_or(self.text, |event| event.data)
    }

    /// The status, when it reports a failure.
    pub fn failing_status(&self) -> Option<u16> {
        self.call.failure.status.filter(|status| *status >= 400)
    }

    /// Whether the body must be a JSON-RPC message, because the MCP server itself sent it.
    pub fn should_be_rpc(&self) -> bool {
        self.is_rpc || self.call.context.rpc.is_some() && self.call.failure.source == Source::Server
    }

    /// A file is data, whatever it holds. An MCP server's answer is never a file.
    pub fn is_download(&self) -> bool {
        self.headers.is_stored_file && !(self.call.context.rpc.is_some() && self.call.failure.source == Source::Server)
    }

    /// Whether this is a result, as a redirect, a file and a notification are not.
    pub fn may_hide_failure(&self) -> bool {
        let is_result = !self.is_rpc || self.tool_result().is_some();
        self.call.failure.status.is_none_or(|it| (200..300).contains(&it))
            && self.limit.is_none()
            && !self.is_download()
            && is_result
    }

    pub fn tool_name(&self) -> Option<&'a str> {
        self.call.context.tool.as_ref()?.name.as_deref()
    }

    pub fn tool_result(&self) -> Option<ToolResult<'a>> {
        let root = self.json()?;
        let result = if self.is_rpc { first_message(root).get("result")? } else { root };
        let is_result = result.get("content").is_some_and(Json::is_array) && self.is_rpc;
        (is_result || result.get("isError").is_some()).then_some(ToolResult(result))
    }

    /// Whether a client acts on this reply's status, challenge or error code, which must then reach it intact.
    pub fn steers(&self, rpc_code: Option<i64>) -> bool {
        let source = self.call.failure.source;
        self.mcp.is_some()
            && source != Source::Target
            && (matches!(self.failing_status(), Some(401 | 403))
                || source == Source::Server && matches!(self.failing_status(), Some(400 | 404 | 405))
                || matches!(rpc_code, Some(-32022..=-32020)))
    }
}

/// The `result` of an MCP tool call.
#[derive(Clone, Copy)]
pub struct ToolResult<'a>(pub Json<'a>);

impl<'a> ToolResult<'a> {
    pub fn is_error(self) -> bool {
        self.0.text("isError") == Some("true")
    }

    pub fn structured(self) -> Option<Json<'a>> {
        self.0.get("structuredContent").filter(|content| content.is_something())
    }

    /// The JSON strings of its text blocks.
    pub fn texts(self) -> impl Iterator<Item = Json<'a>> {
        let blocks = self.0.get("content").into_iter().flat_map(|content| content.items().opened(64));
        blocks.filter_map(|block| block.get("text").filter(|text| text.is_string()))
    }
}

fn decode<'a>(bytes: &'a [u8], arena: &'a Bump) -> &'a str {
    // The lossy conversion alone would do, but it is twenty times slower on valid text.
    let text = simdutf8::basic::from_utf8(bytes).unwrap_or_else(|_| arena.alloc_str(&String::from_utf8_lossy(bytes)));
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

/// The event that answers the request `id`, or else the first that answers any or reports a failure.
fn deciding_event<'a>(text: &'a str, id: Option<&str>, arena: &'a Bump) -> Option<(Event<'a>, Option<Document<'a>>)> {
    // Each event is tried in scratch memory, or a long stream would fill the arena.
    let (mut scratch, mut first) = (Bump::new(), None);
    let answer = stream::events(text, arena).find(|event| {
        scratch.reset();
        let data = Document::parse_container(event.data, &scratch).map(|it| it.root);
        let message = data.map(first_message).filter(|data| data.get("jsonrpc").is_some());
        let decides = message.map_or_else(|| is_failing_event(event.name, data), |it| it.get("method").is_none());
        first = first.or(decides.then_some(*event));
        decides && id.zip(message.and_then(|it| it.get("id"))).is_none_or(|(id, theirs)| id == theirs.raw())
    });
    answer.or(first).map(|event| (event, Document::parse_container(event.data, arena)))
}

/// A batch, or an error that an old API wraps in a list, is recognized by its first item.
pub fn first_message(root: Json) -> Json {
    if root.is_array() { root.items().next_opened().unwrap_or(root) } else { root }
}

fn mcp<'a>(call: &'a Call, message: Option<Json<'a>>) -> Option<Mcp<'a>> {
    let rpc = call.context.rpc.as_ref();
    let id = rpc.and_then(|rpc| rpc.id.as_deref()).or(message.and_then(|it| it.get("id")).map(Json::raw));
    let is_id = |id: &&str| id.starts_with(|first| matches!(first, '"' | '-' | '0'..='9')) && json::is_valid(id);
    (rpc.is_some() || message.is_some()).then(|| Mcp {
        id: id.map(str::trim_ascii).filter(is_id),
        method: rpc.and_then(|rpc| rpc.method.as_deref()).unwrap_or("tools/call"),
        version: rpc.and_then(|rpc| rpc.protocol_version.as_deref()),
        has_session: rpc.is_some_and(|rpc| rpc.session),
    })
}
