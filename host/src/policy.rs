//! Asks a loaded policy, and fails closed when it breaks.

use std::fmt;
use std::sync::Arc;

use crate::custom::Custom;
use crate::stock::{Exports, JsonFunction, Origin, Rules, Stock};
use crate::types::clip;
use crate::{BODY_LIMIT, Call, Diagnostic, Fault, Handling, InvalidCall, Limits, LoadError, Verdict, observe};

/// A loaded policy. It is cheap to clone, and any number of threads can ask it at once.
#[derive(Clone)]
pub struct Policy {
    program: Arc<Program>,
    /// Its label in logs and metrics.
    tenant: Option<Arc<str>>,
}

pub(crate) struct Program {
    pub(crate) stock: Arc<Stock>,
    pub(crate) limits: Limits,
    /// The policy itself, or the declared facts of `custom`.
    pub(crate) rules: Rules,
    /// What diagnostics call each text of `rules`.
    pub(crate) files: Vec<String>,
    pub(crate) custom: Option<Box<Custom>>,
}

/// What a policy's author should look at.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Review {
    /// Rules that can never match.
    pub warnings: Vec<Diagnostic>,
    /// The facts that it declares and the resends that it allows, a sentence each.
    pub facts: Vec<String>,
}

/// JSON text, or why the input was no call.
type JsonAnswer = Result<String, String>;

impl Policy {
    pub(crate) fn new(program: Program) -> Self {
        Self { program: Arc::new(program), tenant: None }
    }

    pub(crate) fn serving(self, tenant: Option<Arc<str>>) -> Self {
        Self { tenant, ..self }
    }

    /// The tenant that it was stored under in [`Tenants`](crate::Tenants), if any.
    pub fn tenant(&self) -> Option<&str> {
        self.tenant.as_deref()
    }

    /// Its name. A component has the name of its declared facts, or `custom` when it declares none.
    pub fn name(&self) -> &str {
        if self.is_component() && self.texts().is_empty() { "custom" } else { &self.program.rules.name }
    }

    /// The digest that its verdicts carry: of its meaning for TOML, and of its bytes for a component.
    pub fn digest(&self) -> &str {
        self.program.custom.as_ref().map_or(&self.program.rules.digest, |custom| &custom.digest)
    }

    /// Whether it is a component, rather than data for the stock engine.
    pub fn is_component(&self) -> bool {
        self.program.custom.is_some()
    }

    /// Its TOML, then that of the file that it extends, and so on. For a component, its declared facts. Empty for a
    /// shipped policy, whose text is in [`Engine::shipped_policies`](crate::Engine::shipped_policies).
    pub fn texts(&self) -> &[String] {
        match &self.program.rules.origin {
            Origin::Files(texts) => texts,
            Origin::Shipped(_) => &[],
        }
    }

    /// Checks it more closely than loading did. For a component, checks its declared facts.
    pub fn check(&self) -> Result<Review, LoadError> {
        let Program { stock, rules, files, .. } = &*self.program;
        let checked = stock.check(rules).map_err(|fault| LoadError::stopped(files, fault))?;
        let review = checked.map_err(|refusal| LoadError::Invalid(refusal.named(files)))?;
        let warnings = review.warnings.into_iter().map(|warning| warning.named(files)).collect();
        Ok(Review { warnings, facts: review.facts })
    }

    /// Judges one call. If the policy breaks, the verdict is the closed one: `internal`, no retry, and none of the
    /// upstream's text.
    pub fn decide(&self, call: &Call) -> Verdict {
        let Program { stock, limits, rules, custom, .. } = &*self.program;
        let call = &*call.clipped();
        let verdict = match custom {
            Some(custom) => self.ask_component(custom, call),
            None => stock.with_rules(rules, |instance, exports, handle| {
                instance.call(exports.decide, (handle, call), limits.for_size(call.size()))
            }),
        };
        let verdict = verdict.unwrap_or_else(|fault| {
            observe::fault(self, fault);
            stock.closed(call, self.name(), self.digest())
        });
        observe::verdict(self, &verdict);
        verdict
    }

    /// Says whether a body needs reading, from a call that has the status and headers. If the policy breaks, the answer
    /// is to buffer, so that nothing passes without a verdict.
    pub fn plan(&self, call: &Call) -> Handling {
        let Program { stock, limits, rules, .. } = &*self.program;
        let call = &*call.clipped();
        let handling = stock.with_rules(rules, |instance, exports, handle| {
            instance.call(exports.plan, (handle, call), limits.for_size(call.size()))
        });
        handling.inspect_err(|&fault| observe::fault(self, fault)).unwrap_or(Handling::Buffer(BODY_LIMIT as u32))
    }

    /// [`Policy::decide`] in the JSON form. `body`, when given, stands for the call's `failure.body`.
    pub fn decide_json(&self, call: &[u8], body: Option<&[u8]>) -> Result<String, InvalidCall> {
        let body = body.map(clip);
        let answer = match self.program.custom {
            Some(_) => self.through_types(call, body),
            None => self.ask_json(|exports| exports.decide_json, call, body),
        };
        answer.unwrap_or_else(|fault| self.closed_json(fault, call, body)).map_err(InvalidCall)
    }

    /// [`Policy::decide_json`] for a binding that parses the verdict. Where a second text comes with it, that is its
    /// `response.body`, which the JSON then leaves empty and need not escape.
    pub fn decide_split(&self, call: &[u8], body: Option<&[u8]>) -> Result<(String, Option<String>), InvalidCall> {
        if self.is_component() {
            return Ok((self.decide_json(call, body)?, None));
        }
        let body = body.map(clip);
        let answer = match self.ask_json(|exports| exports.decide_split, call, body) {
            Ok(answer) => answer.map(split_off_body),
            Err(fault) => self.closed_json(fault, call, body).map(|verdict| (verdict, None)),
        };
        answer.map_err(InvalidCall)
    }

    /// [`Policy::plan`] in the JSON form: `{"handling": "pass"}`, or `"buffer"` or `"events"` with a `"limit"`.
    pub fn plan_json(&self, call: &[u8]) -> Result<String, InvalidCall> {
        let Program { stock, limits, rules, .. } = &*self.program;
        let answer = stock.with_rules(rules, |instance, exports, handle| {
            instance.call(exports.plan_json, (handle, call), limits.for_size(call.len()))
        });
        let answer = answer.inspect_err(|&fault| observe::fault(self, fault));
        answer.unwrap_or_else(|_| Ok(format!(r#"{{"handling":"buffer","limit":{BODY_LIMIT}}}"#))).map_err(InvalidCall)
    }

    /// Shows how a verdict comes about: `{"evidence": {name: text}, "steps": [{"stage", "text"}], "verdict"}`. A
    /// component does not show its work, so it has one step and no evidence.
    pub fn explain_json(&self, call: &[u8], body: Option<&[u8]>) -> Result<String, InvalidCall> {
        let one_step = |text: &dyn fmt::Display, verdict: String| {
            format!(r#"{{"evidence":{{}},"steps":[{{"stage":"decide","text":"{text}"}}],"verdict":{verdict}}}"#)
        };
        if self.is_component() {
            let text = "a component decided, and its verdict was held to the rules";
            return self.decide_json(call, body).map(|verdict| one_step(&text, verdict));
        }
        let body = body.map(clip);
        self.ask_json(|exports| exports.explain_json, call, body)
            .unwrap_or_else(|fault| self.closed_json(fault, call, body).map(|verdict| one_step(&fault, verdict)))
            .map_err(InvalidCall)
    }

    /// Gives the call again with its credentials taken out, so that it can be stored and replayed. If the policy
    /// breaks, there is nothing safe to store, and the error says so.
    pub fn record_json(&self, call: &[u8], body: Option<&[u8]>) -> Result<String, InvalidCall> {
        self.ask_json(|exports| exports.record_json, call, body.map(clip))
            .inspect_err(|&fault| observe::fault(self, fault))
            .unwrap_or_else(|fault| Err(format!("cannot record the call: {fault}")))
            .map_err(InvalidCall)
    }

    fn ask_component(&self, custom: &Custom, call: &Call) -> Result<Verdict, Fault> {
        let Program { stock, rules, .. } = &*self.program;
        let claimed = custom.decide(call)?;
        let guarded = stock.with_rules(rules, |instance, exports, facts| {
            let limits = Limits::HOUSEKEEPING.for_size(call.size());
            instance.call(exports.guard, (facts, call, &claimed, &custom.digest), limits)
        })?;
        Ok(guarded.unwrap_or_else(|closed| {
            observe::fault(self, Fault::BrokenRule);
            closed
        }))
    }

    #[inline]
    fn ask_json(
        &self,
        function: impl FnOnce(&Exports) -> JsonFunction,
        call: &[u8],
        body: Option<&[u8]>,
    ) -> Result<JsonAnswer, Fault> {
        let Program { stock, limits, rules, .. } = &*self.program;
        let limits = limits.for_size(call.len() + body.map_or(0, <[u8]>::len));
        stock.with_rules(rules, |instance, exports, handle| {
            instance.call(function(exports), (handle, call, body), limits)
        })
    }

    /// A component speaks only the typed form, so the stock engine translates.
    fn through_types(&self, call: &[u8], body: Option<&[u8]>) -> Result<JsonAnswer, Fault> {
        let stock = &self.program.stock;
        let limits = Limits::HOUSEKEEPING.for_size(call.len() + body.map_or(0, <[u8]>::len));
        let verdict = match stock.with(|instance, exports| instance.call(exports.parse_call, (call, body), limits))? {
            Ok(call) => self.decide(&call),
            Err(invalid) => return Ok(Err(invalid)),
        };
        stock.with(|instance, exports| instance.call(exports.print_verdict, (&verdict,), limits)).map(Ok)
    }

    fn closed_json(&self, fault: Fault, call: &[u8], body: Option<&[u8]>) -> JsonAnswer {
        observe::fault(self, fault);
        self.program.stock.closed_json(call, body, self.name(), self.digest())
    }
}

fn split_off_body(mut verdict: String) -> (String, Option<String>) {
    let body = verdict.find('\n').map(|end| verdict.split_off(end + 1));
    (verdict, body.filter(|body| !body.is_empty()))
}

impl fmt::Debug for Policy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Policy").field("name", &self.name()).field("digest", &self.digest()).finish_non_exhaustive()
    }
}
