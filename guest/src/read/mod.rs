//! Stage 1: unwraps the layers of a reply and gathers evidence. It decides nothing.

mod envelope;
mod evidence;
mod fields;
mod headers;
mod keys;
mod locate;
mod markup;
mod problem;
mod prose;
mod reply;
mod site;
mod stream;
mod wait;

pub use self::evidence::{Candidate, Evidence, Form};
pub use self::fields::Field;
pub use self::keys::folded;
pub use self::locate::{Site, locate};
pub use self::reply::{MAX_BODY_BYTES, Message, Reply, ToolResult};
pub use self::stream::Event;
pub use self::wait::Wait;

/// The usual name of an HTTP status.
pub fn status_phrase(status: u16) -> Option<&'static str> {
    Some(match status {
        400 => "Bad Request",
        401 => "Unauthorized",
        402 => "Payment Required",
        403 => "Forbidden",
        404 => "Not Found",
        405 => "Method Not Allowed",
        406 => "Not Acceptable",
        407 => "Proxy Authentication Required",
        408 => "Request Timeout",
        409 => "Conflict",
        410 => "Gone",
        412 => "Precondition Failed",
        413 => "Content Too Large",
        415 => "Unsupported Media Type",
        421 => "Misdirected Request",
        422 => "Unprocessable Content",
        423 => "Locked",
        425 => "Too Early",
        428 => "Precondition Required",
        429 => "Too Many Requests",
        500 => "Internal Server Error",
        501 => "Not Implemented",
        502 => "Bad Gateway",
        503 => "Service Unavailable",
        504 => "Gateway Timeout",
        529 => "Overloaded",
        _ => return None,
    })
}
