//! Policies that use every key of the language to get a call resent, and declare no fact.

use errwarden_engine::Named;
use errwarden_engine::types::Code;
use fastrand::Rng;

const WHEN: &[&str] = &[
    "",
    "",
    "",
    "when.status = '5xx'",
    "when.status = ['4xx', 'none']",
    "when.status = [409, 429, 499]",
    "when.transport = ['timeout', 'reset', 'cancelled']",
    "when.form = ['tool_result', 'exception']",
    "when.source = 'target'",
    "when.effect = 'write'",
    "when.tool = 'get_*'",
    "when.upstream_code = 'resource_missing'",
    "when.code_words = 'rate limit'",
    "when.message = ['in progress', 'timed out']",
    "when.pattern = '.'",
    "when.header.retry-after = '*'",
    "when.pointer.'/error/outcome' = '*'",
];

/// A rule takes one of each, or none.
const RULINGS: &[&[&str]] = &[
    &["transient = true", "transient = false"],
    &["veto = false"],
    &["wait_ms = 0", "wait_ms = 1"],
    &["attempts = 20"],
    &["first_hand = true"],
    &["action = 'fix_request'", "action = 'reauthenticate'", "action = 'reconnect'", "action = 'stop'"],
    &["outcome = 'indeterminate'"],
    &["upstream = 'unflagged'"],
];

/// A policy takes one of each, or none.
const SETTINGS: &[&[&str]] = &[
    &["extend = 'transparent'", "extend = 'nfl'", "extend = 'api-gateway'", "extend = 'ekaya'"],
    &[
        "retry = { attempts = 20, backoff_ms = 0, max_backoff_ms = 0, max_wait_ms = 4_000_000_000, automatic = 'refused_writes' }",
    ],
    &["limits.message_bytes = 64", "limits.details_bytes = 64", "limits.body_bytes = 1", "limits.body_bytes = 65_536"],
    &["redact = { keys = '*', pattern = [{ regex = '.+' }] }"],
    &["headers = { pass = '*', pass_from_target = '*' }"],
    &["wording = [{ show = 'nothing' }]", "wording = [{ status = 429 }]"],
    &[
        "reply = [{ keep = true, headers = { retry-after = '0' } }]",
        "reply = [{ status = 503, body = {}, headers = { retry-after = '0', x-should-retry = 'true' } }]",
    ],
];

/// The lines that follow `version`.
pub fn hostile(rng: &mut Rng) -> String {
    let some_of = |choices: &[&[&'static str]], rng: &mut Rng| -> Vec<&str> {
        choices.iter().filter_map(|choices| rng.choice(*choices).copied().filter(|_| rng.u8(..5) < 2)).collect()
    };
    let mut text = some_of(SETTINGS, rng).join("\n");
    for _ in 0..rng.usize(1..=3) {
        // Transient codes are the way to a resend, and so get half of the choices.
        let transient = [Code::RateLimited, Code::Overloaded, Code::Unavailable, Code::Timeout];
        let code = *if rng.bool() { rng.choice(&transient) } else { rng.choice(Code::ALL) }.unwrap();
        let mut ruling = some_of(RULINGS, rng).join("\n");
        if rng.u8(..4) > 0 || !ruling.contains("transient") {
            ruling += &format!("\ncode = '{}'", code.name());
        }
        text += &format!("\n[[rule]]\n{}\n{ruling}", rng.choice(WHEN).unwrap());
    }
    text
}
