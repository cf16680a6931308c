//! Logs and metrics. Both take names from the operator and the host, and no text from a verdict: a component could put
//! anything there.

use crate::{Fault, Policy, Verdict};

/// Adds to a counter, when there are metrics.
macro_rules! count {
    ($name:literal, $amount:expr, $tenant:expr $(, $label:literal => $value:expr)*) => {
        #[cfg(feature = "metrics")]
        metrics::counter!($name, "tenant" => $tenant.to_owned() $(, $label => $value)*).increment($amount);
    };
}

/// Tenants without a policy of their own share one label, so that callers cannot make up new ones.
fn tenant_of(policy: &Policy) -> &str {
    policy.tenant().unwrap_or("default")
}

#[inline]
pub(crate) fn verdict(policy: &Policy, verdict: &Verdict) {
    let tenant = tenant_of(policy);
    let code = verdict.envelope.as_ref().map_or("none", |envelope| envelope.code.as_str());
    let action = verdict.retry.as_ref().map_or("none", |retry| retry.action.as_str());
    let redactions = verdict.redactions.len() as u64;
    tracing::debug!(target: "errwarden", tenant, digest = policy.digest(), code, action, redactions, "verdict");
    count!("errwarden_verdicts_total", 1, tenant, "code" => code, "action" => action);
    if redactions > 0 {
        count!("errwarden_redactions_total", redactions, tenant);
    }
}

pub(crate) fn fault(policy: &Policy, fault: Fault) {
    let (tenant, fault) = (tenant_of(policy), fault.as_str());
    tracing::warn!(target: "errwarden", tenant, digest = policy.digest(), fault, "policy failed closed");
    count!("errwarden_faults_total", 1, tenant, "fault" => fault);
}

pub(crate) fn swapped(policy: &Policy) {
    let tenant = tenant_of(policy);
    tracing::info!(target: "errwarden", tenant, digest = policy.digest(), "policy loaded");
    count!("errwarden_swaps_total", 1, tenant, "result" => "loaded");
}

pub(crate) fn removed(tenant: &str) {
    tracing::info!(target: "errwarden", tenant, "policy removed");
    count!("errwarden_swaps_total", 1, tenant, "result" => "removed");
}

#[cfg(feature = "watch")]
pub(crate) fn refused(tenant: &str, error: &crate::LoadError) {
    tracing::warn!(target: "errwarden", tenant, %error, "policy refused");
    count!("errwarden_swaps_total", 1, tenant, "result" => "refused");
}
