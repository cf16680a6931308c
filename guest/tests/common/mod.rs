//! What the property tests and the fuzz targets share.
#![allow(dead_code, reason = "each test uses a part")]

pub mod promises;
pub mod secret;

use errwarden_engine::{Policy, SHIPPED};

/// The number of rounds: `quick`, times `ERRWARDEN_ROUNDS` for the long form.
pub fn rounds(quick: u64) -> u64 {
    quick * std::env::var("ERRWARDEN_ROUNDS").map_or(1, |factor| factor.parse().expect("a whole number"))
}

/// A policy from the lines that follow its `version`.
pub fn policy(lines: &str) -> Policy {
    Policy::parse(&[&format!("version = 1\n{lines}")]).unwrap_or_else(|refusal| panic!("{refusal}\n{lines}"))
}

pub fn shipped_policies() -> Vec<Policy> {
    SHIPPED.iter().map(|it| it.policy().unwrap()).collect()
}

/// The shipped policies, and those that show the most: monitor mode, and a role `operator` that sees all it can.
pub fn policies() -> Vec<Policy> {
    let operator = r#"
        [role.operator]
        show = "all"
        reveal = ["personal", "trace", "sql", "path", "account", "address", "host"]
        [headers]
        pass = "*"
        pass_from_target = "*"
        [redact]
        keep = "."
    "#;
    let others = [
        "name = 'monitor'\nmode = 'monitor'".to_owned(),
        format!("name = 'open'\n{operator}"),
        format!("name = 'open-transparent'\nextend = 'transparent'\n{operator}"),
        "name = 'tight'\nlimits = { message_bytes = 64, details_bytes = 128, result_bytes = 1024 }".to_owned(),
    ];
    shipped_policies().into_iter().chain(others.iter().map(|lines| policy(lines))).collect()
}

/// Whether one of [`policies`] forwards the upstream's own body, which need not be JSON.
pub fn keeps_shape(policy: &Policy) -> bool {
    matches!(policy.name(), "monitor" | "transparent" | "open-transparent")
}
