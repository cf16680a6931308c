//! Asks a policy, and tells it about the route's own retries.

use errwarden_engine::Policy;

use crate::properties;
use crate::types::{Call, Transport, Verdict};

pub struct Judge {
    pub policy: Policy,
    pub retries_only_unsent: bool,
}

impl Judge {
    pub fn decide(&self, call: &mut Call) -> Verdict {
        let verdict = self.policy.decide(call);
        let Some(attempts @ 2..) = verdict.failed.then(properties::attempts).flatten() else { return verdict };
        // Envoy keeps no record of how earlier tries ended, so assume the worst that the route would repeat.
        let mut earlier = Call { context: call.context.clone(), ..Call::default() };
        earlier.failure.transport = Some(if self.retries_only_unsent { Transport::Connect } else { Transport::Reset });
        call.context.earlier_outcome = self.policy.decide(&earlier).envelope.map(|envelope| envelope.outcome);
        call.context.attempt = Some(attempts);
        self.policy.decide(call)
    }
}
