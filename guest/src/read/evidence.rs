//! What a failing reply says, in one form.

use bumpalo::Bump;
use bumpalo::collections::Vec;
use errwarden_lanes::contains;

use super::keys::Rank;
use super::reply::Reply;
use super::{Field, Site, Wait, headers, prose, status_phrase, wait};
use crate::json::{Json, Member};
use crate::names::{Named, named};
use crate::types::{Action, Code, Outcome, Source};
use crate::words::Word;

/// How a failure arrived.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// No whole reply came.
    Transport,
    Exception,
    /// As an HTTP status or body, or raised by the server as `{"error": envelope}`.
    Body,
    /// As an HTML page, which a proxy or a framework wrote for browsers.
    Page,
    /// As an event in a stream that is not MCP.
    Event,
    RpcError,
    ToolResult,
    /// Together with data.
    Partial,
    /// As something other than the JSON-RPC reply that was due.
    Garbled,
    /// As a reply past a limit, which may be an error.
    TooLarge,
}

named!(Form {
    Transport = "transport",
    Exception = "exception",
    Body = "body",
    Page = "page",
    Event = "event",
    RpcError = "rpc_error",
    ToolResult = "tool_result",
    Partial = "partial",
    Garbled = "garbled",
    TooLarge = "too_large",
});

/// No list of evidence grows past this, whatever the body holds.
pub const MOST: usize = 64;

/// A code or a message, with the member that held it.
#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    pub text: &'a str,
    /// The text that it was cut from. Only in that can a credential be recognized.
    pub within: &'a str,
    pub rank: Rank,
    /// Where it goes among the details if another wins.
    pub member: Option<Member<'a>>,
}

impl<'a> Candidate<'a> {
    pub fn whole(text: &'a str, rank: Rank) -> Self {
        Self::part(text, text, rank)
    }

    pub fn part(text: &'a str, within: &'a str, rank: Rank) -> Self {
        Self { text, within, rank, member: None }
    }

    /// Whether a code belongs to the upstream's interface, as the name of an exception does not.
    pub fn is_public(self) -> bool {
        self.rank < 6 && !contains(self.text, " ")
    }
}

pub struct Evidence<'a> {
    pub arena: &'a Bump,
    pub form: Form,
    /// The innermost JSON that describes the failure.
    pub payload: Option<Json<'a>>,
    /// The reply's own failing status, or else one that it quotes.
    pub status: Option<u16>,
    /// The upstream's codes, best first.
    pub codes: Vec<'a, Candidate<'a>>,
    /// The upstream's messages, best first.
    pub messages: Vec<'a, Candidate<'a>>,
    /// The words of those messages.
    pub words: Vec<'a, Word<'a>>,
    pub details: Vec<'a, Member<'a>>,
    pub fields: Vec<'a, Field<'a>>,
    pub next_steps: Vec<'a, &'a str>,
    pub rpc_code: Option<i64>,
    pub rpc_data: Option<Json<'a>>,
    request_id: Option<(Rank, &'a str)>,
    pub wait: Option<Wait>,
    /// The server itself refused in so many words. It did not relay or quote another's refusal.
    pub first_hand: bool,
    pub stated: Stated,
}

/// What the upstream says in errwarden's own terms.
#[derive(Clone, Copy, Default)]
pub struct Stated {
    pub code: Option<Code>,
    pub outcome: Option<Outcome>,
    pub action: Option<Action>,
    pub source: Option<Source>,
    pub retryable: Option<bool>,
    pub attempts_spent: bool,
    /// All of this comes from an envelope that an earlier gateway wrote.
    pub is_verdict: bool,
}

impl<'a> Evidence<'a> {
    pub fn gather(reply: &Reply<'a>, site: Site<'a>) -> Self {
        let arena = reply.arena;
        let mut found = Self {
            arena,
            form: site.form,
            payload: None,
            status: reply.failing_status(),
            codes: Vec::with_capacity_in(4, arena),
            messages: Vec::with_capacity_in(4, arena),
            words: Vec::new_in(arena),
            details: Vec::new_in(arena),
            fields: Vec::new_in(arena),
            next_steps: Vec::new_in(arena),
            rpc_code: None,
            rpc_data: None,
            request_id: None,
            wait: None,
            first_hand: matches!(site.form, Form::Body | Form::Page | Form::RpcError | Form::ToolResult),
            stated: Stated::default(),
        };
        found.note_limit(reply);
        headers::gather(&reply.headers, &mut found);
        found.read_site(reply, site);
        prose::gather(reply, &mut found);
        wait::gather(reply, &mut found);
        found.keep_runners_up();
        found
    }

    pub fn note_code(&mut self, code: Candidate<'a>) {
        if code.text.len() <= 128 && self.stated.code.is_none_or(|stated| stated.name() != code.text) {
            note(&mut self.codes, code);
        }
    }

    pub fn note_message(&mut self, text: &'a str, rank: Rank, member: Option<Member<'a>>) {
        note(&mut self.messages, Candidate { member, ..Candidate::whole(text.trim_ascii(), rank) });
    }

    pub fn note_detail(&mut self, member: Member<'a>) {
        if self.details.len() < MOST && self.details.iter().all(|known| known.key != member.key) {
            self.details.push(member);
        }
    }

    /// A status inside a body is another hop's, unless a gateway reports its own.
    pub fn note_quoted_status(&mut self, status: u16) {
        if self.status.is_none() {
            self.status = Some(status);
            self.first_hand &= self.form == Form::Body;
        }
    }

    /// A veto outranks an invitation.
    pub fn note_retryable(&mut self, retryable: bool) {
        self.stated.retryable = Some(retryable && self.stated.retryable != Some(false));
    }

    pub fn note_outcome(&mut self, outcome: Outcome) {
        self.stated.outcome = Some(self.stated.outcome.map_or(outcome, |other| other.or_graver(outcome)));
    }

    /// Doubt counts wherever it is stated, also in an object that is not otherwise read.
    pub fn note_doubt(&mut self, object: Json) {
        let outcome = object.text("outcome").and_then(Outcome::from_any_case);
        outcome.filter(|outcome| *outcome != Outcome::Failed).into_iter().for_each(|doubt| self.note_outcome(doubt));
    }

    pub fn note_wait(&mut self, wait: Wait) {
        self.wait = Some(self.wait.map_or(wait, |known| known.and(wait)));
    }

    pub fn note_request_id(&mut self, id: &'a str, rank: Rank) {
        let is_plausible = (1..=200).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_graphic());
        if is_plausible && self.request_id.is_none_or(|(best, _)| rank < best) {
            self.request_id = Some((rank, id));
        }
    }

    /// A second code or message may be the one that helps, so it stays among the details.
    fn keep_runners_up(&mut self) {
        let phrase = self.status.and_then(status_phrase);
        let others = self.codes.iter().skip(1).chain(self.messages.iter().skip(1));
        let others = others.filter(|it| Some(it.text) != phrase && Some(it.text) != self.upstream_code());
        for member in Vec::from_iter_in(others.filter_map(|candidate| candidate.member), self.arena) {
            self.note_detail(member);
        }
    }

    /// Forgets every text that was cut from the body, for the text that they were cut from.
    pub fn keep_only(&mut self, text: &'a str) {
        self.codes.clear();
        self.messages.clear();
        self.details.clear();
        self.fields.clear();
        self.next_steps.clear();
        (self.rpc_data, self.request_id) = (None, self.request_id.filter(|(_, id)| !text.contains(id)));
        self.note_message(text, 0, None);
    }

    pub fn message(&self) -> Option<&'a str> {
        self.messages.first().map(|message| message.text)
    }

    pub fn upstream_code(&self) -> Option<&'a str> {
        self.codes.first().map(|code| code.text)
    }

    /// Whether the upstream's text was written for the caller, and not for its own operators.
    pub fn is_for_caller(&self, reply: &Reply) -> bool {
        match self.form {
            _ if self.stated.is_verdict => true,
            Form::RpcError | Form::ToolResult | Form::Partial | Form::Event => true,
            Form::Exception => reply.call.failure.exception.as_ref().is_some_and(|exception| exception.public),
            Form::Body => reply.failing_status().is_none_or(|status| status < 500),
            Form::Transport | Form::Page | Form::Garbled | Form::TooLarge => false,
        }
    }

    pub fn request_id(&self) -> Option<&'a str> {
        self.request_id.map(|(_, id)| id)
    }
}

/// Keeps `list` in order of rank, and of arrival within one.
fn note<'a>(list: &mut Vec<'a, Candidate<'a>>, candidate: Candidate<'a>) {
    let is_known = |known: &Candidate| known.text == candidate.text && known.rank <= candidate.rank;
    if !candidate.text.is_empty() && list.len() < MOST && !list.iter().any(is_known) {
        list.retain(|known| known.text != candidate.text);
        list.insert(list.partition_point(|known| known.rank <= candidate.rank), candidate);
    }
}
