//! Rule 5: a secret at any place of any case comes out nowhere, under any policy and for any role.

mod cases;
#[path = "../common/mod.rs"]
mod common;
mod plant;

use std::collections::BTreeMap;

use errwarden_engine::types::{Call, Outcome, Verdict};
use errwarden_engine::{Policy, closed, parse_call, print_verdict};
use fastrand::Rng;
use serde_json::{Value, json};

use self::common::promises::{self, ensure, is_json};
use self::common::secret::{Encoding, Origin, Secret};
use self::plant::{Spot, plant};

struct Trial<'t> {
    policy: &'t Policy,
    secret: Secret,
    spot: Spot,
    json: Value,
    call: Call,
    verdict: Verdict,
}

/// Runs `check` on each case, `quick` times over with other secrets, spots, policies and roles.
/// It fails with the shortest example of each way in which `check` did.
fn for_each_trial(quick: u64, check: impl Fn(&Trial) -> Result<(), &'static str>) {
    let (calls, policies) = (cases::calls(), common::policies());
    let mut broken: BTreeMap<String, (usize, String)> = BTreeMap::new();
    let trials = common::rounds(quick) * calls.len() as u64;
    for (seed, mut json) in (0..trials).zip(calls.iter().cycle().cloned()) {
        let rng = &mut Rng::with_seed(seed);
        let (policy, spot) = (rng.choice(&policies).unwrap(), rng.choice(Spot::ALL).unwrap());
        let encoding = if rng.bool() { Encoding::Plain } else { rng.choice(Encoding::ALL).unwrap() };
        let secret = Secret::new(rng.choice(Origin::ALL).unwrap(), encoding, rng);
        let spot = plant(&mut json, &secret, spot, rng);
        json["context"]["roles"] = json!(&["operator", "execution-reader"][..rng.usize(..=2)]);
        json["context"]["audit"] = json!(true);
        let call = parse_call(json.to_string().as_bytes(), None).unwrap();
        let trial = Trial { policy, secret, spot, verdict: policy.decide(&call), json, call };
        if let Err(how) = check(&trial) {
            let example = format!("under {}: {}\n  {}", policy.name(), trial.json, print_verdict(&trial.verdict));
            let kind = format!("{how} ({:?}, {spot:?})", trial.secret.origin);
            let (count, shortest) = broken.entry(kind).or_insert((0, example.clone()));
            *count += 1;
            *shortest = std::cmp::min_by_key(shortest.clone(), example, String::len);
        }
    }
    println!("{trials} trials on {} cases", calls.len());
    let report: Vec<_> = broken.iter().map(|(kind, (count, example))| format!("{count} x {kind} {example}")).collect();
    assert!(report.is_empty(), "{}", report.join("\n\n"));
}

#[test]
fn a_secret_is_nowhere_in_the_verdict_or_its_explanation() {
    for_each_trial(12, |Trial { policy, secret, call, verdict, .. }| {
        // Data may rightly hold a token or what the caller sent. Only the host's own secrets are taken out of it,
        // and only within the limits.
        let is_partial = verdict.envelope.as_ref().is_some_and(|it| it.outcome == Outcome::Partial);
        if verdict.uninspected || !verdict.failed && secret.origin != Origin::Host {
            return Ok(());
        } else if is_partial && secret.origin == Origin::Vendor {
            let without_data = Verdict { response: None, ..verdict.clone() };
            return ensure(!secret.shows_in(&print_verdict(&without_data)), "it is beside the data");
        }
        let original = format!("{:?} {}", call.failure.headers, String::from_utf8_lossy(&call.failure.body));
        ensure(verdict.response.is_some() || !secret.shows_in(&original), "it is forwarded untouched")?;
        ensure(!secret.shows_in(verdict.audit.as_deref().unwrap_or_default()), "it is in the audit")?;
        ensure(!secret.shows_in(&print_verdict(verdict)), "it is in the verdict")?;
        ensure(!secret.shows_in(&policy.explain(call)), "it is in the explanation")?;
        ensure(!secret.shows_in(&print_verdict(&closed(call, "broken", ""))), "it is in the closed verdict")
    });
}

#[test]
fn a_secret_is_not_in_a_record() {
    for_each_trial(4, |Trial { policy, secret, json, .. }| {
        let record = policy.record(json.to_string().as_bytes(), None).unwrap();
        ensure(!secret.shows_in(&record), "it is in the record")?;
        ensure(is_json(record.as_bytes()), "the record is not JSON")?;
        ensure(parse_call(record.as_bytes(), None).is_ok(), "the record cannot be replayed")
    });
}

#[test]
fn a_secret_is_not_in_the_complaint_about_a_call() {
    for_each_trial(1, |Trial { secret, json, .. }| {
        let text = &secret.spelling;
        let slips = [
            ("failure", "source", json!(text)),
            ("failure", "status", json!(text)),
            ("failure", "headers", json!({text: {}})),
            ("context", text.as_str(), json!(1)),
            ("context", "roles", json!(text)),
        ];
        slips.into_iter().try_for_each(|(part, key, value)| {
            let mut json = json.clone();
            json[part][key] = value;
            let error = parse_call(json.to_string().as_bytes(), None).unwrap_err();
            ensure(!secret.shows_in(&error.to_string()), "it is in the error")
        })
    });
}

#[test]
fn the_reply_stays_sound() {
    for_each_trial(6, |Trial { policy, call, verdict, .. }| {
        promises::well_formed(call, verdict, common::keeps_shape(policy))?;
        promises::lending_agrees(policy, call, verdict)?;
        promises::no_duplicate(call, verdict)
    });
}

#[test]
fn scrubbing_twice_changes_nothing() {
    for_each_trial(6, |Trial { policy, spot, call, verdict, .. }| {
        // In the middle of a frame or a path, a marker can make what is left of it recognizable.
        let Some(response) = verdict.response.as_ref().filter(|_| *spot != Spot::Anywhere) else { return Ok(()) };
        let mut again = call.clone();
        again.failure.body = response.body.clone().into_bytes();
        again.failure.headers = response.headers.clone();
        let is_rewritten = verdict.failed && !common::keeps_shape(policy);
        if is_rewritten || call.failure.exception.is_some() || call.failure.transport.is_some() {
            return is_message_settled(policy, call, verdict);
        }
        let second = policy.decide(&again);
        // The second reply may also differ because it is judged anew, without what the first one hid.
        let hides_in_body = second.redactions.iter().any(|it| it.at.starts_with("body"));
        let own_part = response.body.strip_suffix('}').unwrap_or(&response.body);
        ensure(!hides_in_body || second.response.unwrap().body.starts_with(own_part), "the body changes again")
    });
}

/// Where the reply is written anew, its message is sent through once more.
fn is_message_settled(policy: &Policy, call: &Call, verdict: &Verdict) -> Result<(), &'static str> {
    // A cut can end in what looks like the start of something else.
    let Some(envelope) = verdict.envelope.as_ref().filter(|it| !it.message.ends_with('…')) else { return Ok(()) };
    let mut again = Call { context: call.context.clone(), ..Call::default() };
    (again.failure.status, again.failure.body) = (Some(400), json!({"message": envelope.message}).to_string().into());
    let hidden_again = policy.decide(&again).redactions.iter().any(|it| it.at.starts_with("message"));
    ensure(!hidden_again, "the message changes again")
}
