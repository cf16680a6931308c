//! Calls of every kind, each with what the contract says of it. Nothing here asks the engine.

use errwarden_engine::Named;
use errwarden_engine::types::{Call, Exception, Outcome, Source, Tool, Transport};
use serde_json::json;

pub const WAIT_MS: u64 = 7000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrival {
    Status(u16),
    Transport(Transport),
    /// As a tool's `isError` result.
    ToolResult,
    Exception,
}

/// What the reply's code or words say, in the contract's terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Says {
    Nothing,
    /// A lasting refusal.
    NotFound,
    /// The server's own code for a transient refusal.
    Throttled,
    /// Prose about a transient fault, which proves nothing.
    TimedOut,
    KeyInProgress,
    Outcome(Outcome),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Read,
    Repeatable,
    Write,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wait {
    Unstated,
    InHeader,
    InBody,
}

#[derive(Clone, Copy, Debug)]
pub struct Situation {
    pub arrival: Arrival,
    pub says: Says,
    /// The upstream's `retryable`: a veto, or an invitation.
    pub retryable: Option<bool>,
    pub wait: Wait,
    pub source: Source,
    pub only_request: bool,
    pub effect: Effect,
    /// The effect is told by the tool's hints, against a method that says otherwise.
    pub is_hinted: bool,
    pub is_keyed: bool,
    pub earlier: Option<Outcome>,
    pub attempt: Option<u32>,
}

const ARRIVALS: [Arrival; 20] = {
    use {Arrival::Status, Transport::*};
    [
        Status(400),
        Status(401),
        Status(404),
        Status(408),
        Status(409),
        Status(425),
        Status(429),
        Status(499),
        Status(500),
        Status(503),
        Status(504),
        Status(529),
        Arrival::Transport(Dns),
        Arrival::Transport(Connect),
        Arrival::Transport(Tls),
        Arrival::Transport(Timeout),
        Arrival::Transport(Reset),
        Arrival::Transport(Cancelled),
        Arrival::ToolResult,
        Arrival::Exception,
    ]
};

const SAYINGS: [Says; 9] = [
    Says::Nothing,
    Says::NotFound,
    Says::Throttled,
    Says::TimedOut,
    Says::KeyInProgress,
    Says::Outcome(Outcome::Failed),
    Says::Outcome(Outcome::Indeterminate),
    Says::Outcome(Outcome::Partial),
    Says::Outcome(Outcome::Succeeded),
];

impl Situation {
    /// The number of all combinations, some of which cannot happen.
    pub const COUNT: u64 = 20 * 9 * 3 * 3 * 4 * 3 * 2 * 2 * 3 * 3;

    /// The combination with this number, if it can happen.
    pub fn numbered(mut number: u64) -> Option<Self> {
        fn pick<T: Copy>(number: &mut u64, choices: &[T]) -> T {
            let choice = choices[(*number % choices.len() as u64) as usize];
            *number /= choices.len() as u64;
            choice
        }
        let number = &mut number;
        let sources =
            [(Source::Server, false), (Source::Gateway, false), (Source::Target, false), (Source::Target, true)];
        let (source, only_request) = pick(number, &sources);
        let it = Self {
            source,
            only_request,
            arrival: pick(number, &ARRIVALS),
            says: pick(number, &SAYINGS),
            retryable: pick(number, &[None, Some(false), Some(true)]),
            wait: pick(number, &[Wait::Unstated, Wait::InHeader, Wait::InBody]),
            effect: pick(number, &[Effect::Read, Effect::Repeatable, Effect::Write]),
            is_hinted: pick(number, &[false, true]),
            is_keyed: pick(number, &[false, true]),
            earlier: pick(number, &[None, Some(Outcome::Indeterminate), Some(Outcome::Succeeded)]),
            attempt: pick(number, &[None, Some(1), Some(20)]),
        };
        let has_no_structure = it.retryable.is_none() && it.wait == Wait::Unstated;
        match it.arrival {
            Arrival::Transport(_) => has_no_structure && it.says == Says::Nothing,
            Arrival::Exception => has_no_structure && !matches!(it.says, Says::Outcome(_)),
            Arrival::ToolResult => it.wait != Wait::InHeader,
            Arrival::Status(_) => true,
        }
        .then_some(it)
    }

    pub fn call(&self) -> Call {
        let mut call = Call::default();
        let Call { failure, context, .. } = &mut call;
        let error = self.error();
        match self.arrival {
            Arrival::Status(status) => (failure.status, failure.body) = (Some(status), error.into()),
            Arrival::Transport(transport) => failure.transport = Some(transport),
            Arrival::ToolResult => {
                let result = json!({"isError": true, "content": [{"type": "text", "text": error}]});
                failure.body = json!({"jsonrpc": "2.0", "id": 1, "result": result}).to_string().into();
            }
            Arrival::Exception => {
                failure.exception = Some(Exception { message: self.words().into(), ..Exception::default() });
            }
        }
        failure.headers.extend((self.wait == Wait::InHeader).then(|| ("Retry-After".into(), "7".into())));
        failure.source = self.source;

        let (method, opposite) = match self.effect {
            Effect::Read => ("GET", "POST"),
            Effect::Repeatable => ("PUT", "POST"),
            Effect::Write => ("POST", "GET"),
        };
        context.method = Some(if self.is_hinted { opposite } else { method }.into());
        context.tool = Some(Tool {
            name: Some("get_order".into()),
            read_only_hint: self.is_hinted.then_some(self.effect == Effect::Read),
            idempotent_hint: self.is_hinted.then_some(self.effect == Effect::Repeatable),
            ..Tool::default()
        });
        context.idempotency_key = self.is_keyed.then(|| "order-7".into());
        (context.only_request, context.earlier_outcome) = (self.only_request, self.earlier);
        (context.attempt, context.remaining_ms, context.seed) = (self.attempt, Some(WAIT_MS + 1000), Some(7));
        call
    }

    fn words(&self) -> &'static str {
        match self.says {
            Says::NotFound => "the order was not found",
            Says::Throttled => "too many requests",
            Says::TimedOut => "the query timed out",
            Says::KeyInProgress => "a request with this idempotency key is in progress",
            Says::Nothing | Says::Outcome(_) => "it did not work",
        }
    }

    fn error(&self) -> String {
        let mut error = json!({"message": self.words()});
        match self.says {
            Says::NotFound => error["code"] = json!("resource_missing"),
            Says::Throttled => error["code"] = json!("rate_limit_exceeded"),
            Says::Outcome(outcome) => error["outcome"] = json!(outcome.name()),
            _ => {}
        }
        self.retryable.into_iter().for_each(|retryable| error["retryable"] = json!(retryable));
        if self.wait == Wait::InBody {
            error["retry_after_ms"] = json!(WAIT_MS);
        }
        json!({"error": error}).to_string()
    }

    /// Rule 2: the structural proof that a transient failure needs.
    pub fn has_proof(&self) -> bool {
        let is_structured = matches!(self.arrival, Arrival::Status(_) | Arrival::ToolResult);
        let is_proved =
            matches!(self.arrival, Arrival::Transport(Transport::Dns | Transport::Connect | Transport::Tls))
                || matches!(self.arrival, Arrival::Status(408 | 425 | 429 | 529))
                || is_structured && matches!(self.says, Says::Throttled | Says::Outcome(Outcome::Failed));
        is_proved && (self.source != Source::Target || self.only_request)
    }

    /// Rule 2: a refusal that is taken at its word. An upstream's `retryable: true` makes it transient.
    pub fn is_refused_for_good(&self) -> bool {
        let is_refusal = matches!(self.arrival, Arrival::Status(400 | 401 | 404 | 409)) || self.says == Says::NotFound;
        is_refusal && self.retryable != Some(true)
    }

    /// Rule 3, and rule 2's key in progress.
    pub fn is_in_doubt(&self) -> bool {
        let is_in_progress = self.says == Says::KeyInProgress
            && self.effect != Effect::Read
            && matches!(
                self.arrival,
                Arrival::Status(400 | 409 | 425 | 429) | Arrival::ToolResult | Arrival::Exception
            );
        self.earlier.is_some() || is_in_progress || matches!(self.says, Says::Outcome(it) if it != Outcome::Failed)
    }

    pub fn took_effect(&self) -> bool {
        self.earlier == Some(Outcome::Succeeded)
            || matches!(self.says, Says::Outcome(Outcome::Partial | Outcome::Succeeded))
    }
}
