//! The functions and types of `wit/stock.wit`.

use wasmtime::component::{ComponentType, Lift, Lower, TypedFunc};

use crate::sandbox::Instance;
use crate::{Call, Handling, ShippedPolicy, Verdict};

const ENGINE: &str = "errwarden:policy/engine@1.0.0";
const JSON: &str = "errwarden:policy/json@1.0.0";

/// Where a policy comes from.
#[derive(ComponentType, Lower)]
#[component(variant)]
pub(crate) enum Origin {
    #[component(name = "shipped")]
    Shipped(String),
    #[component(name = "files")]
    Files(Vec<String>),
}

#[derive(ComponentType, Lift)]
#[component(record)]
pub(crate) struct Diagnostic {
    file: u32,
    line: u32,
    column: u32,
    width: u32,
    message: String,
    help: Option<String>,
    excerpt: String,
}

impl Diagnostic {
    /// Trades the file's number for its name.
    pub(crate) fn named(self, files: &[String]) -> crate::Diagnostic {
        let Self { file, line, column, width, message, help, excerpt } = self;
        let file = files.get(file as usize).cloned().unwrap_or_default();
        crate::Diagnostic { file, line, column, width, message, help, excerpt }
    }
}

#[derive(ComponentType, Lift)]
#[component(record)]
pub(crate) struct Refusal {
    pub(crate) diagnostics: Vec<Diagnostic>,
    #[component(name = "wanted-file")]
    pub(crate) wanted_file: Option<String>,
}

impl Refusal {
    pub(crate) fn named(self, files: &[String]) -> Vec<crate::Diagnostic> {
        self.diagnostics.into_iter().map(|diagnostic| diagnostic.named(files)).collect()
    }
}

#[derive(ComponentType, Lift)]
#[component(record)]
pub(super) struct Loaded {
    pub(super) handle: u32,
    pub(super) name: String,
    pub(super) digest: String,
}

#[derive(ComponentType, Lift)]
#[component(record)]
pub(crate) struct Review {
    pub(crate) warnings: Vec<Diagnostic>,
    pub(crate) facts: Vec<String>,
}

// Parameters are only copied from, so `TypedFunc` takes shorter borrows where it says `'static`.
type Bytes = &'static [u8];
type Text = &'static str;
type Function<Params, Answer> = TypedFunc<Params, (Answer,)>;
type Fallible<Params, Answer = String> = Function<Params, Result<Answer, String>>;

/// A function of the `json` interface that takes a policy, a call and a body.
pub(crate) type JsonFunction = Fallible<(u32, Bytes, Option<Bytes>)>;

pub(crate) struct Exports {
    pub(super) load: Function<(&'static Origin,), Result<Loaded, Refusal>>,
    pub(super) unload: TypedFunc<(u32,), ()>,
    pub(crate) check: Function<(&'static Origin,), Result<Review, Refusal>>,
    pub(crate) shipped: Function<(), Vec<ShippedPolicy>>,
    pub(crate) decide: Function<(u32, &'static Call), Verdict>,
    pub(crate) plan: Function<(u32, &'static Call), Handling>,
    pub(crate) closed: Function<(&'static Call, Text, Text), Verdict>,
    pub(crate) guard: Function<(u32, &'static Call, &'static Verdict, Text), Result<Verdict, Verdict>>,
    pub(crate) parse_call: Fallible<(Bytes, Option<Bytes>), Call>,
    pub(crate) print_verdict: Function<(&'static Verdict,), String>,
    pub(crate) decide_json: JsonFunction,
    pub(crate) decide_split: JsonFunction,
    pub(crate) plan_json: Fallible<(u32, Bytes)>,
    pub(crate) closed_json: Fallible<(Bytes, Option<Bytes>, Text, Text)>,
    pub(crate) explain_json: JsonFunction,
    pub(crate) record_json: JsonFunction,
}

impl Exports {
    pub(super) fn find(instance: &mut Instance) -> wasmtime::Result<Self> {
        Ok(Self {
            load: instance.function(ENGINE, "load")?,
            unload: instance.function(ENGINE, "unload")?,
            check: instance.function(ENGINE, "check")?,
            shipped: instance.function(ENGINE, "shipped")?,
            decide: instance.function(ENGINE, "decide")?,
            plan: instance.function(ENGINE, "plan")?,
            closed: instance.function(ENGINE, "closed")?,
            guard: instance.function(ENGINE, "guard")?,
            parse_call: instance.function(ENGINE, "parse-call")?,
            print_verdict: instance.function(ENGINE, "print-verdict")?,
            decide_json: instance.function(JSON, "decide")?,
            decide_split: instance.function(JSON, "decide-split")?,
            plan_json: instance.function(JSON, "plan")?,
            closed_json: instance.function(JSON, "closed")?,
            explain_json: instance.function(JSON, "explain")?,
            record_json: instance.function(JSON, "record")?,
        })
    }
}
