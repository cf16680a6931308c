//! A policy that is a component: the default policy, plus one rule that TOML cannot express.
//!
//! The upstream goes down for maintenance each night, and does not say for how long. Retrying into that is pointless,
//! so an outage within the window gets a wait that lasts until the window ends.

use std::ops::Range;
use std::sync::LazyLock;

use errwarden_engine::Policy;
use errwarden_engine::decider::Guest;
use errwarden_engine::types::{Call, Code, Verdict};

const FACTS: &str = include_str!("../facts.toml");

const MINUTE_MS: u64 = 60_000;
const DAY_MS: u64 = 24 * 60 * MINUTE_MS;

/// From 02:00 to 02:30 UTC.
const WINDOW_MS: Range<u64> = 120 * MINUTE_MS..150 * MINUTE_MS;

static POLICY: LazyLock<Policy> = LazyLock::new(|| Policy::parse(&[FACTS]).expect("facts.toml is a valid policy"));

struct Maintenance;

impl Guest for Maintenance {
    fn decide(mut call: Call) -> Verdict {
        let verdict = POLICY.decide(&call);
        let is_open_ended_outage = verdict
            .envelope
            .as_ref()
            .is_some_and(|envelope| envelope.code == Code::Unavailable && envelope.retry_after_ms.is_none());
        let Some(seconds) = call.context.now_ms.and_then(seconds_left).filter(|_| is_open_ended_outage) else {
            return verdict;
        };
        // Asking again, rather than editing the verdict, keeps the envelope, the retry and the reply in agreement.
        call.failure.headers.push(("retry-after".into(), seconds.to_string()));
        let mut verdict = POLICY.decide(&call);
        verdict.decided_by.rule = Some("maintenance-window".into());
        verdict
    }

    fn declared_facts() -> Vec<String> {
        vec![FACTS.into()]
    }
}

/// How long the window has left to run, if it is open.
fn seconds_left(now_ms: u64) -> Option<u64> {
    let time_of_day = now_ms % DAY_MS;
    WINDOW_MS.contains(&time_of_day).then(|| (WINDOW_MS.end - time_of_day).div_ceil(1000))
}

errwarden_engine::export_policy!(Maintenance);
