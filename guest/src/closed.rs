//! The verdict for a call whose policy broke.

use crate::arena;
use crate::policy::Policy;
use crate::read::{MAX_BODY_BYTES, Message, Reply};
use crate::types::{Call, Context, DecidedBy, Exception, Failure, Rpc, Source, Verdict};

/// `internal`, `indeterminate` for all but a read, no retry, and none of the upstream's text.
pub fn closed(call: &Call, policy_name: &str, digest: &str) -> Verdict {
    let rpc = arena::with(|arena| {
        let id = Reply::new(call, Message::of(call, arena), MAX_BODY_BYTES, arena).mcp?.id.map(str::to_owned);
        Some(Rpc { id, ..call.context.rpc.clone().unwrap_or_default() })
    });
    // To the default policy, this is a gateway that threw and has nothing to say.
    let broken = Call {
        failure: Failure {
            exception: Some(Exception::default()),
            source: Source::Gateway,
            mock: call.failure.mock,
            ..Failure::default()
        },
        context: Context { rpc, upstream: None, audit: false, ..call.context.clone() },
        extensions: Vec::new(),
    };
    let decided_by =
        DecidedBy { policy: policy_name.to_owned(), digest: digest.to_owned(), rule: Some("closed".to_owned()) };
    Verdict { decided_by, ..Policy::default().decide(&broken) }
}
