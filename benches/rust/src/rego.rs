//! `peer.rego` on Regorus's VM.

use anyhow::Result;
use errwarden::{Call, Context, Failure};
use regorus::languages::rego::compiler::Compiler;
use regorus::rvm::vm::RegoVM;
use regorus::value::Object;
use regorus::{Engine, Value};

const ENTRY_POINT: &str = "data.errwarden.peer.verdict";

pub struct Regorus(RegoVM);

impl Regorus {
    pub fn new(policy: String) -> Result<Self> {
        let mut engine = Engine::new();
        engine.add_policy("peer.rego".into(), policy)?;
        let compiled = engine.compile_with_entrypoint(&ENTRY_POINT.into())?;
        let mut vm = RegoVM::new();
        vm.load_program(Compiler::compile_from_policy(&compiled, &[ENTRY_POINT])?);
        vm.set_strict_builtin_errors(false);
        Ok(Self(vm))
    }

    pub fn has_failed(&mut self, call: &Call) -> Result<bool> {
        let input = object([("failure", Some(failure(&call.failure)?)), ("context", Some(context(&call.context)))]);
        self.0.set_input(input);
        // It gives up on JSON that is nested too deep, which counts as a call that it misjudged.
        Ok(self.0.execute().is_ok_and(|verdict| verdict["failed"] == Value::Bool(true)))
    }
}

// The input is built without JSON text, and of only those fields that the policy reads.

fn failure(failure: &Failure) -> Result<Value> {
    let Failure { status, headers, body, transport, exception, .. } = failure;
    Ok(object([
        ("status", status.map(|status| u32::from(status).into())),
        ("headers", Some(object(headers.iter().map(|(name, value)| (name.as_str(), Some(value.as_str().into())))))),
        ("body", Some(str::from_utf8(body)?).filter(|body| !body.is_empty()).map(Into::into)),
        ("transport", transport.map(|transport| transport.as_str().into())),
        ("exception", exception.as_ref().map(|thrown| object([("message", Some(thrown.message.as_str().into()))]))),
    ]))
}

fn context(context: &Context) -> Value {
    let hints = context.tool.as_ref().map(|tool| {
        object([
            ("readOnlyHint", tool.read_only_hint.map(Into::into)),
            ("idempotentHint", tool.idempotent_hint.map(Into::into)),
        ])
    });
    object([
        ("tool", hints),
        ("method", context.method.as_deref().map(Into::into)),
        ("idempotency_key", context.idempotency_key.as_deref().map(Into::into)),
        ("attempt", context.attempt.map(Into::into)),
        ("earlier_outcome", context.earlier_outcome.map(|outcome| outcome.as_str().into())),
        ("request_id", context.request_id.as_deref().map(Into::into)),
    ])
}

fn object<'a>(members: impl IntoIterator<Item = (&'a str, Option<Value>)>) -> Value {
    members.into_iter().filter_map(|(key, value)| Some((key.into(), value?))).collect::<Object>().into()
}
