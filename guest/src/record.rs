//! A call without its credentials, fit to be stored and replayed.

use crate::arena;
use crate::json::{Document, Writer};
use crate::policy::Policy;
use crate::redact::{CREDENTIALS, Place, Reach, Scrubber};
use crate::wire::{InvalidCall, parse_call};

impl Policy {
    /// The JSON form of a call again, on one line. `body`, when given, stands for the failure's body.
    pub fn record(&self, text: &[u8], body: Option<Vec<u8>>) -> Result<String, InvalidCall> {
        let call = parse_call(text, body)?;
        let (text, body) = (String::from_utf8_lossy(text), String::from_utf8_lossy(&call.failure.body));
        Ok(arena::with(|arena| {
            let root =
                Document::parse_to_depth(text.trim_start_matches('\u{feff}'), arena, u32::MAX / 2).map(|it| it.root);
            let copy = |part: &str, out: &mut Writer| {
                let members = root.and_then(|root| root.get(part)).into_iter().flat_map(|part| part.entries());
                let kept = members.filter(|member| !matches!(member.key, "body" | "body_base64" | "secrets"));
                kept.for_each(|member| _ = out.key(member.key).raw(&member.value.raw().replace(['\n', '\r'], " ")));
            };
            let mut out = Writer::default();
            out.object(|out| {
                out.key("failure")
                    .object(|out| copy("failure", out.optional("body", Some(&*body).filter(|it| !it.is_empty()))));
                out.key("context").object(|out| copy("context", out));
            });
            let mut scrubber = Scrubber::for_failure(self, &call.context, arena);
            scrubber
                .document(Place::Root("call"), arena.alloc_str(&out.finish()), Reach::All, CREDENTIALS)
                .as_str()
                .to_owned()
        }))
    }
}
