//! The interface `engine`.

use errwarden_engine::types::{Call, Verdict};
use errwarden_engine::{self as engine, SHIPPED};

use crate::bindings::exports::errwarden::policy::engine::{
    Diagnostic, Guest, Handle, Handling, Loaded, Origin, Refusal, Review, ShippedPolicy,
};
use crate::{Stock, loaded};

impl Guest for Stock {
    fn load(origin: Origin) -> Result<Loaded, Refusal> {
        let policy = engine::Origin::from(origin).load()?;
        Ok(Loaded {
            name: policy.name().to_owned(),
            digest: policy.digest().to_owned(),
            handle: loaded::insert(policy),
        })
    }

    fn unload(policy: Handle) {
        loaded::remove(policy);
    }

    fn check(origin: Origin) -> Result<Review, Refusal> {
        let engine::Review { warnings, facts } = engine::Origin::from(origin).review()?;
        Ok(Review { warnings: warnings.into_iter().map(Diagnostic::from).collect(), facts })
    }

    fn shipped() -> Vec<ShippedPolicy> {
        let described = |it: &'static engine::Shipped| ShippedPolicy {
            name: it.name.to_owned(),
            description: it.policy().map(|policy| policy.description().to_owned()).unwrap_or_default(),
            text: it.text.to_owned(),
        };
        SHIPPED.iter().map(described).collect()
    }

    fn decide(policy: Handle, call: Call) -> Verdict {
        loaded::get(policy).map_or_else(|| engine::closed(&call, "", ""), |policy| policy.decide(&call))
    }

    fn plan(policy: Handle, call: Call) -> Handling {
        match loaded::get(policy).unwrap_or_default().plan(&call) {
            engine::Handling::Pass => Handling::Pass,
            engine::Handling::Buffer(limit) => Handling::Buffer(limit),
            engine::Handling::Events(limit) => Handling::Events(limit),
        }
    }

    fn closed(call: Call, policy_name: String, digest: String) -> Verdict {
        engine::closed(&call, &policy_name, &digest)
    }

    fn guard(facts: Handle, call: Call, verdict: Verdict, digest: String) -> Result<Verdict, Verdict> {
        loaded::get(facts).unwrap_or_default().guard(&call, verdict, &digest)
    }

    fn parse_call(call: Vec<u8>, body: Option<Vec<u8>>) -> Result<Call, String> {
        engine::parse_call(&call, body).map_err(|error| error.to_string())
    }

    fn print_verdict(verdict: Verdict) -> String {
        engine::print_verdict(&verdict)
    }
}

impl From<Origin> for engine::Origin {
    fn from(origin: Origin) -> Self {
        match origin {
            Origin::Shipped(name) => Self::Shipped(name),
            Origin::Files(texts) => Self::Files(texts),
        }
    }
}

impl From<engine::Refusal> for Refusal {
    fn from(engine::Refusal { diagnostics, wanted_file }: engine::Refusal) -> Self {
        Self { diagnostics: diagnostics.into_iter().map(Diagnostic::from).collect(), wanted_file }
    }
}

impl From<engine::Diagnostic> for Diagnostic {
    fn from(engine::Diagnostic { file, line, column, width, message, help, excerpt }: engine::Diagnostic) -> Self {
        Self { file, line, column, width, message, help, excerpt }
    }
}
