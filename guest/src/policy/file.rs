//! A policy file, as it is written. The comments here are also the JSON Schema's descriptions.

use errwarden_sensitive::Kind;

use super::checks;
use super::pointer::{Expected, Pointer};
use super::reading::{FromToml, Mistake, Mistakes, Value, tables};
use super::template::{Template, Text};
use super::values::{Bounded, Glob, HeaderName, List, Pattern, Phrase, Set, Status, Statuses, Table};
use crate::decide::{Automatic, Effect};
use crate::names::named;
use crate::read::{Form, MAX_BODY_BYTES};
use crate::types::{Action, Code, Outcome, Source, Transport};

tables! {
    /// An errwarden policy.
    pub struct File {
        /// The format version. Required.
        pub version: Option<Bounded<1, 1>>,
        /// What verdicts call this policy.
        pub name: Option<String>,
        /// What it is for, in a line.
        pub description: Option<String>,
        /// A shipped policy, or the path of a `.toml` file. It is `default` if absent.
        pub extend: Option<String>,
        /// Whether verdicts are enforced or only reported.
        pub mode: Option<Mode>,
        /// The dialect that the upstream speaks, where neither the host nor the reply says.
        pub upstream: Option<String>,
        /// Dialects whose servers report errors as ordinary results.
        pub unflagged: Option<List<String>>,
        pub retry: Retry,
        pub limits: Limits,
        pub redact: Redact,
        pub headers: Headers,
        /// Facts about tools, by name. `*` stands for any text.
        pub tool: Table<Glob, Tool>,
        /// Classification rules. The first that matches and has a `code` decides.
        pub rule: Vec<Rule>,
        /// What a caller is told, by situation. Each key comes from the first entry that matches and sets it.
        pub wording: Vec<Wording>,
        /// What a caller is told, by role.
        pub role: Table<String, Wording>,
        /// What a caller is told, by code.
        pub code: Table<Code, Wording>,
        /// Reply templates. The first that matches and suits the caller's protocol is sent.
        pub reply: Vec<Reply>,
        /// Cases for `errwarden test`.
        pub test: Tests,
    }

    /// How a gateway resends.
    pub struct Retry {
        /// Tries in all, the first included.
        pub attempts: Option<Bounded<1, 20>>,
        /// The wait before the second try. It doubles with each later one.
        pub backoff_ms: Option<u32>,
        /// The most that it grows to.
        pub max_backoff_ms: Option<u32>,
        /// A stated wait longer than this is left to the caller.
        pub max_wait_ms: Option<u32>,
        /// Which calls are resent without asking, among those that are safe to resend.
        pub automatic: Option<Automatic>,
    }

    /// Sizes.
    pub struct Limits {
        /// The largest body that is read when its status reports no failure.
        pub body_bytes: Option<Bounded<1024, MAX_BODY_BYTES>>,
        /// Where a message, or a text among the details, is cut.
        pub message_bytes: Option<Bounded<64, MAX_BODY_BYTES>>,
        /// Where the details are cut.
        pub details_bytes: Option<Bounded<64, MAX_BODY_BYTES>>,
        /// The most items of a list among the details, by its key. `*` stands for any text.
        pub list_items: Table<Glob, u32>,
        /// A successful result over this size is shortened, and one twenty times over it is refused.
        pub result_bytes: Option<Bounded<1024, MAX_BODY_BYTES>>,
    }

    /// What is hidden, beyond the built-in rules.
    pub struct Redact {
        /// Patterns to hide.
        pub pattern: Vec<OwnPattern>,
        /// JSON keys whose values are credentials, in any letter case. `*` stands for any text.
        pub keys: Option<List<Glob>>,
        /// Text that matches one of these patterns stays visible, unless it is a credential.
        pub keep: Option<List<Pattern>>,
        /// Keys of a successful result whose values are scrubbed like an error.
        pub in_successes: Option<List<String>>,
    }

    /// A pattern to hide.
    pub struct OwnPattern checked by checks::pattern {
        /// What `redactions` calls it.
        pub name: Option<String>,
        /// If it has a group, only the first group is hidden. Required.
        pub regex: Option<Pattern>,
        /// What it finds. It is `credential` if absent.
        #[cfg_attr(feature = "schema", schemars(schema_with = "super::schema::names::<Kind>"))]
        pub kind: Option<Kind>,
    }

    /// Which of a failure's headers reach the caller, beside those of the extended policy.
    pub struct Headers {
        /// From the server that the caller addressed, or from the gateway.
        pub pass: Option<List<Glob>>,
        /// From a target.
        pub pass_from_target: Option<List<Glob>>,
    }

    /// Facts about a tool. They outrank the host's hints, and are trusted.
    pub struct Tool {
        /// What a call does.
        pub effect: Option<Effect>,
        /// The tool that shows whether a write landed.
        pub verify_with: Option<String>,
        /// The argument that is an idempotency key which the upstream honours.
        pub idempotency_argument: Option<String>,
        /// The tool makes one request to its target, and no other.
        pub only_request: Option<bool>,
    }

    /// A classification rule.
    pub struct Rule checked by checks::rule {
        /// What `decided_by` calls it.
        pub name: Option<String>,
        pub when: When,
        /// What went wrong. Without it, the rule adds its other keys and the search goes on.
        pub code: Option<Code>,
        /// Whether the same call may work later. If absent, the code and the upstream say.
        pub transient: Option<bool>,
        /// A fact: what such a reply proves about a write.
        pub outcome: Option<Outcome>,
        /// `outcome` holds only when the server itself says so, not when a tool relays or quotes it.
        pub first_hand: bool,
        /// The advice for a call that failed for good.
        pub action: Option<Action>,
        /// The wait, where the upstream states none.
        pub wait_ms: Option<u32>,
        /// Fewer tries in all than the policy allows.
        pub attempts: Option<Bounded<1, 20>>,
        /// Forbids a retry, or overrules an upstream that forbids it as a matter of course.
        pub veto: Option<bool>,
        /// A reply that looks like a success is a failure if it matches.
        pub fails: bool,
        /// A reply that matches is in this dialect.
        pub upstream: Option<String>,
    }

    /// What a rule matches. Every key must hold, and of a list any item.
    pub struct When {
        /// The status, the reply's own or a quoted one: `404`, `"5xx"` or `"none"`.
        pub status: Option<List<Statuses>>,
        /// One of the upstream's codes. Letter case, `_` and `-` do not count.
        pub upstream_code: Option<List<String>>,
        /// A phrase among the words of one of those codes.
        pub code_words: Option<List<Phrase>>,
        /// A phrase in the message, outside its quoted values and paths. `*` stands for up to four words.
        pub message: Option<List<Phrase>>,
        /// A regular expression for the message.
        pub pattern: Option<Pattern>,
        /// Header values by name, in any letter case. `*` stands for any text.
        pub header: Table<HeaderName, List<Glob>>,
        /// Values by JSON pointer, into the body or the error inside it. `"*"` is anything but empty, zero or false.
        pub pointer: Table<Pointer, List<Expected>>,
        /// Whether the reply names invalid fields.
        pub fields: Option<bool>,
        /// Why no whole reply came.
        pub transport: Option<Set<Transport>>,
        /// How the failure arrived.
        pub form: Option<Set<Form>>,
        /// Who failed.
        pub source: Option<Set<Source>>,
        /// The upstream's dialect.
        pub upstream: Option<List<String>>,
        /// The tool's name. `*` stands for any text.
        pub tool: Option<List<Glob>>,
        /// What the call does.
        pub effect: Option<Set<Effect>>,
        /// Whether an MCP session id was sent.
        pub session: Option<bool>,
    }

    /// What a caller is told.
    pub struct Wording checked by checks::wording {
        pub when: Situation,
        /// The code's name in this dialect, for `{name}`.
        pub name: Option<Text>,
        /// The fixed sentence, for `{sentence}`.
        pub sentence: Option<Text>,
        /// The envelope's message.
        pub message: Option<Text>,
        /// Instructions for the caller. One whose slot is empty is left out.
        pub next_steps: Option<List<Text>>,
        /// The HTTP status, or `"upstream"` for the upstream's own where it has one.
        pub status: Option<Status>,
        /// The JSON-RPC error code, where the upstream gave none.
        pub rpc_code: Option<i64>,
        /// How much of what the upstream said is shown.
        pub show: Option<Show>,
        /// The details that `show = "evidence"` keeps.
        pub evidence: Option<List<String>>,
        /// Kinds of text that are not hidden. Credentials always are.
        pub reveal: Option<Set<Kind>>,
        /// Further values, for `{values.NAME}`.
        pub values: Table<String, Template>,
    }

    /// When a wording or a reply applies. Every key must hold, and of a list any item.
    pub struct Situation {
        /// What went wrong.
        pub code: Option<Set<Code>>,
        /// Whether the call took effect.
        pub outcome: Option<Set<Outcome>>,
        /// The advice.
        pub action: Option<Set<Action>>,
        /// Who failed.
        pub source: Option<Set<Source>>,
        /// How the failure arrived.
        pub form: Option<Set<Form>>,
        /// What the call does.
        pub effect: Option<Set<Effect>>,
        /// What the caller speaks.
        pub caller: Option<Set<Caller>>,
        /// The upstream's status: `404`, `"5xx"` or `"none"`.
        pub status: Option<List<Statuses>>,
        /// The upstream's code, exactly.
        pub upstream_code: Option<List<String>>,
        /// The tool's name. `*` stands for any text.
        pub tool: Option<List<Glob>>,
        /// The rule that chose the code.
        pub rule: Option<List<String>>,
        /// One of the caller's roles.
        pub role: Option<List<String>>,
        /// The caller's MCP method.
        pub method: Option<List<Glob>>,
        /// The caller's MCP revision.
        pub protocol_version: Option<List<Glob>>,
        /// Whether the upstream's text was written for the caller, as a 4xx is and an exception is not.
        pub for_caller: Option<bool>,
        /// Whether the upstream gave a code of its own.
        pub has_code: Option<bool>,
        /// Whether an MCP client acts on this reply's status, challenge or error code.
        pub steers: Option<bool>,
        /// Whether the tool has an output schema, which is assumed.
        pub has_output_schema: Option<bool>,
    }

    /// A reply template. It has one of `body`, `tool_result`, `rpc_error` and `keep`.
    pub struct Reply checked by checks::reply {
        pub when: Situation,
        /// The HTTP status. If absent, the wording's for `body`, and 200 for MCP.
        pub status: Option<Status>,
        /// Headers to set. One whose slot is empty is left out.
        pub headers: Table<HeaderName, Text>,
        /// A JSON body.
        pub body: Option<Template>,
        /// A result, for an MCP tool call.
        pub tool_result: Option<ToolResult>,
        /// A JSON-RPC error object, for an MCP caller.
        pub rpc_error: Option<Template>,
        /// The upstream's own status and shape, scrubbed in place.
        pub keep: bool,
        /// With `keep`: members that a JSON object gains if it lacks them.
        pub add: Table<String, Template>,
    }

    /// The result of an MCP tool call.
    pub struct ToolResult {
        /// The text block: a sentence, or a table that is written as JSON. If absent, `structured` is.
        pub text: Option<Template>,
        /// The `structuredContent`. It goes in a text block when the host says that the tool has an output schema.
        pub structured: Option<Template>,
        /// False leaves out `isError`.
        pub is_error: Option<bool>,
    }
}

/// They are for `errwarden test` to read.
#[derive(Default)]
pub struct Tests;

impl FromToml for Tests {
    fn read(_: &Value, _: &mut Mistakes) -> Option<Self> {
        Some(Self)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Enforce,
    Monitor,
}
named!(Mode { Enforce = "enforce", Monitor = "monitor" });

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Show {
    Nothing,
    Evidence,
    All,
}
named!(Show { Nothing = "nothing", Evidence = "evidence", All = "all" });

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Caller {
    Http,
    Mcp,
}
named!(Caller { Http = "http", Mcp = "mcp" });
