//! Stage 5: fills the policy's templates. It names no dialect, and takes upstream text only as `Clean`.

mod headers;
mod original;
mod reply;
mod shorten;
mod slots;
mod wording;

pub use self::headers::{is_credential_header, is_header_name, is_header_value};
pub use self::original::{monitored, with_body};
pub use self::reply::Renderer;
pub use self::shorten::{Shortened, shorten};
pub use self::slots::Slots;
pub use self::wording::{Circumstances, Phrasing};
