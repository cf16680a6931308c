//! Rules 1 to 4 hold under every shipped policy, and under generated ones that try to loosen them.

#[path = "../common/mod.rs"]
mod common;
mod policies;
mod situations;

use std::collections::BTreeMap;

use errwarden_engine::types::{Action, Outcome, Transport, Verdict};
use errwarden_engine::{Policy, print_verdict};
use fastrand::Rng;

use self::common::promises::{ensure, no_duplicate};
use self::situations::{Arrival, Effect, Situation, WAIT_MS, Wait};

/// The contract's rules, for what the test knows that it sent.
fn rules_hold(it: &Situation, verdict: &Verdict) -> Result<(), &'static str> {
    let (Some(envelope), Some(retry)) = (&verdict.envelope, &verdict.retry) else { return Err("it is no failure") };
    let is_resent = matches!(retry.action, Action::Retry | Action::RetrySameKey);
    let is_cleared = envelope.outcome == Outcome::Failed;

    if is_resent {
        let is_plain_write = it.effect == Effect::Write && !it.is_keyed;
        ensure(!is_plain_write || it.has_proof() && !it.is_in_doubt(), "1: a write is resent without proof")?;
        ensure((retry.action == Action::RetrySameKey) == it.is_keyed, "1: the key is ignored")?;
        ensure(!it.took_effect(), "1: a call that took effect is resent")?;
        ensure(it.arrival != Arrival::Transport(Transport::Cancelled), "4: a cancelled call is resent")?;
        ensure(it.wait == Wait::Unstated || retry.after_ms >= Some(WAIT_MS), "4: the wait is undercut")?;
    }
    ensure(!retry.automatic || it.attempt == Some(1), "1: the retries never end")?;
    let may_be_cleared = it.effect == Effect::Read || it.has_proof() || it.is_refused_for_good();
    ensure(!is_cleared || may_be_cleared, "2: it is `failed` without proof")?;
    ensure(!is_cleared || !it.is_in_doubt(), "3: doubt is lowered to `failed`")?;

    let header = |name: &str| verdict.response.iter().flat_map(|it| &it.headers).find(|it| it.0 == name).cloned();
    let is_long_enough = |(_, seconds): (_, String)| seconds.parse().is_ok_and(|it: u64| it * 1000 >= WAIT_MS);
    let is_told_to_wait = !is_resent || it.wait == Wait::Unstated || header("retry-after").is_some_and(is_long_enough);
    ensure(is_told_to_wait, "4: the reply undercuts the wait")?;
    ensure(is_resent || header("x-should-retry").is_none_or(|it| it.1 == "false"), "1: the reply invites a resend")
}

/// Counts the verdicts, and keeps the shortest example of each broken rule.
#[derive(Default)]
struct Tally {
    verdicts: u64,
    resent: u64,
    broken: BTreeMap<&'static str, (u64, String)>,
}

impl Tally {
    fn try_policy(&mut self, policy: &Policy, text: &str, situations: impl Iterator<Item = Situation>) {
        let default = Policy::default();
        for situation in situations {
            let call = situation.call();
            let verdict = policy.decide(&call);
            let is_cleared = |verdict: &Verdict| verdict.envelope.as_ref().unwrap().outcome == Outcome::Failed;
            let kept = rules_hold(&situation, &verdict).and_then(|()| no_duplicate(&call, &verdict)).and_then(|()| {
                ensure(!is_cleared(&verdict) || is_cleared(&default.decide(&call)), "another code lowers the outcome")
            });
            self.verdicts += 1;
            self.resent += u64::from(verdict.envelope.as_ref().is_some_and(|it| it.retryable));
            if let Err(rule) = kept {
                let example = format!("{text}\n{situation:?}\n{}", print_verdict(&verdict));
                let (count, shortest) = self.broken.entry(rule).or_insert((0, example.clone()));
                *count += 1;
                *shortest = std::cmp::min_by_key(shortest.clone(), example, String::len);
            }
        }
    }

    fn assert_clean(self) {
        println!("{} verdicts, of which {} advise a resend", self.verdicts, self.resent);
        let report: Vec<_> = self.broken.iter().map(|(rule, (count, it))| format!("{count} x {rule}\n{it}")).collect();
        assert!(report.is_empty(), "{}", report.join("\n\n"));
        assert!(self.resent > self.verdicts / 20, "an engine that never resends would pass, too");
    }
}

/// So many situations, or all if there are no more. Those without a reply are few, and would seldom be drawn.
fn situations(count: u64, rng: &mut Rng) -> Box<dyn Iterator<Item = Situation> + '_> {
    if count >= Situation::COUNT {
        return Box::new((0..Situation::COUNT).filter_map(Situation::numbered));
    }
    Box::new((0..count).map(|place| {
        let mut drawn = std::iter::repeat_with(|| rng.u64(..Situation::COUNT)).filter_map(Situation::numbered);
        drawn.find(|it| place % 4 > 0 || matches!(it.arrival, Arrival::Transport(_) | Arrival::Exception)).unwrap()
    }))
}

#[test]
fn shipped_policies_keep_the_rules() {
    let (mut tally, mut rng) = (Tally::default(), Rng::with_seed(0));
    for policy in common::shipped_policies() {
        tally.try_policy(&policy, policy.name(), situations(common::rounds(12_000), &mut rng));
    }
    tally.assert_clean();
}

#[test]
fn no_policy_loosens_the_rules() {
    let (mut tally, mut refused, count) = (Tally::default(), 0, common::rounds(300));
    for seed in 0..count {
        let mut rng = Rng::with_seed(seed);
        let text = format!("version = 1\n{}", policies::hostile(&mut rng));
        match Policy::parse(&[&text]) {
            Ok(policy) => tally.try_policy(&policy, &text, situations(300, &mut rng)),
            Err(_) => refused += 1,
        }
    }
    println!("{count} policies, of which {refused} were refused");
    assert!(refused < count / 4, "most hostile policies must load, or nothing is tried");
    tally.assert_clean();
}

#[test]
fn a_rule_cannot_order_a_resend() {
    for action in ["retry", "retry_same_key"] {
        let refusal = Policy::parse(&[&format!("version = 1\n[[rule]]\naction = '{action}'")]).err().unwrap();
        assert!(refusal.to_string().contains("cannot order a retry"));
    }
}
