//! Every combination of facts, against the rules as the manual states them.

use super::*;
use crate::names::Named;

const SCHEDULE: Schedule = Schedule {
    attempts: 3,
    backoff_ms: 200,
    max_backoff_ms: 10_000,
    max_wait_ms: 30_000,
    automatic: Automatic::Repeatable,
};

const READ: Facts = Facts {
    effect: Effect::Read,
    is_keyed: false,
    is_transient: true,
    is_vetoed: false,
    is_cancelled: false,
    proof: None,
    doubt: Outcome::Failed,
    is_mock: false,
    advice: Action::Stop,
    wait: None,
    attempt: Some(1),
    is_spent_upstream: false,
    remaining_ms: None,
    is_delivered: false,
    seed: None,
    schedule: SCHEDULE,
};

fn exactly(ms: u64) -> Option<Wait> {
    Some(Wait { ms, is_exact: true })
}

/// Treats `number` as a row of digits, each of which picks one of a fact's values.
fn combination(mut number: usize) -> Option<Facts> {
    fn pick<T: Copy>(number: &mut usize, values: &[T]) -> T {
        let value = values[*number % values.len()];
        *number /= values.len();
        value
    }
    let (digits, either) = (&mut number, [false, true]);
    let facts = Facts {
        effect: pick(digits, Effect::ALL),
        is_keyed: pick(digits, &either),
        is_transient: pick(digits, &either),
        is_vetoed: pick(digits, &either),
        is_cancelled: pick(digits, &either),
        proof: pick(digits, &[None, Some(Proof::NothingSent), Some(Proof::Refused), Some(Proof::Lasting)]),
        doubt: pick(digits, Outcome::ALL),
        is_mock: pick(digits, &either),
        advice: pick(digits, &[Action::Retry, Action::FixRequest]),
        wait: pick(digits, &[None, exactly(30_000), exactly(30_001), Some(Wait { ms: 500, is_exact: false })]),
        attempt: pick(digits, &[None, Some(2), Some(3), Some(u32::MAX)]),
        is_spent_upstream: pick(digits, &either),
        remaining_ms: pick(digits, &[None, Some(0), Some(29_999), Some(30_000)]),
        is_delivered: pick(digits, &either),
        seed: pick(digits, &[None, Some(u64::MAX)]),
        schedule: Schedule { automatic: pick(digits, Automatic::ALL), ..SCHEDULE },
    };
    (number == 0).then_some(facts)
}

#[test]
fn no_combination_breaks_a_rule() {
    let mut count = 0;
    for it in (0..).map_while(combination) {
        let Decision { outcome, action, automatic, after_ms, attempts_spent, .. } = decide(&it);
        let is_plain_write = it.effect == Effect::Write && !it.is_keyed;
        let stated_ms = it.wait.map_or(0, |wait| wait.ms);

        let has_no_effect = it.doubt == Outcome::Failed && (it.effect == Effect::Read || it.proof.is_some());
        assert_eq!(outcome == Outcome::Failed, has_no_effect, "only proof gives `failed`, and doubt sticks: {it:?}");
        assert_eq!(outcome == Outcome::Succeeded, it.doubt == Outcome::Succeeded && !it.is_mock, "{it:?}");

        let is_safe = outcome == Outcome::Failed || outcome == Outcome::Indeterminate && !is_plain_write;
        assert_eq!(action.is_resend(), is_safe && it.is_transient && !it.is_vetoed && !it.is_cancelled, "{it:?}");
        assert_eq!(action == Action::RetrySameKey, action.is_resend() && it.is_keyed, "{it:?}");
        assert_eq!(action == Action::VerifyFirst, !action.is_resend() && outcome == Outcome::Indeterminate, "{it:?}");
        assert_eq!(
            action == Action::FixRequest,
            !action.is_resend() && has_no_effect && it.advice == Action::FixRequest,
            "{it:?}"
        );
        assert_eq!(
            after_ms.is_some_and(|wait| wait >= stated_ms),
            action.is_resend(),
            "a wait is never undercut: {it:?}"
        );
        assert_eq!(attempts_spent, action.is_resend() && (it.is_spent_upstream || it.attempt >= Some(3)), "{it:?}");

        let is_allowed = match it.schedule.automatic {
            Automatic::Never => false,
            Automatic::Reads => it.effect == Effect::Read,
            Automatic::Repeatable => !is_plain_write || it.proof == Some(Proof::NothingSent),
            Automatic::RefusedWrites => true,
        };
        let has_time = stated_ms <= 30_000
            && it.wait.is_none_or(|wait| wait.is_exact)
            && it.remaining_ms.is_none_or(|left| left >= stated_ms.max(1));
        let may_go_on = it.attempt == Some(2) && !it.is_spent_upstream && !it.is_delivered;
        assert_eq!(automatic, action.is_resend() && is_allowed && has_time && may_go_on, "{it:?}");
        count += 1;
    }
    assert_eq!(count, 6_291_456);
}

#[test]
fn backoff_doubles_up_to_its_limit() {
    let waits = [1, 2, 3, 7, 90].map(|attempt| decide(&Facts { attempt: Some(attempt), ..READ }).after_ms.unwrap());
    assert_eq!(waits, [200, 400, 800, 10_000, 10_000]);
}

#[test]
fn backoff_leaves_time_for_the_next_try() {
    assert_eq!(decide(&Facts { remaining_ms: Some(100), ..READ }).after_ms, Some(50));
}

#[test]
fn jitter_adds_up_to_a_quarter() {
    let waits: Vec<_> = (0..2000)
        .map(|seed| decide(&Facts { wait: exactly(400), seed: Some(seed), ..READ }).after_ms.unwrap())
        .collect();
    assert_eq!((waits.iter().min(), waits.iter().max()), (Some(&400), Some(&500)));
}
