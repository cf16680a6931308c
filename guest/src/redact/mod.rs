//! Stage 4: hides what must not reach a caller. Its [`Clean`] text is the only upstream text that rendering accepts.

mod details;
mod in_place;
mod keys;
mod place;
mod secrets;
mod shown;

use std::cell::OnceCell;

use bumpalo::Bump;
use errwarden_sensitive::{Kind, Kinds, Secrets, Span};

pub use self::in_place::Reach;
pub use self::place::Place;
pub use self::secrets::environment_secrets;
pub use self::shown::Shown;
use crate::policy::Policy;
use crate::types::{Context, Redaction};

pub const CREDENTIALS: Kinds = Kinds::NONE.with(Kind::Credential);
/// What even the operator's log does not get.
pub const PRIVATE: Kinds = CREDENTIALS.with(Kind::Personal);

/// Marks a secret as the caller's own line of cookies.
const COOKIES: &str = "Cookie: ";
const MOST_REDACTIONS: usize = 64;
/// How far past a cut secrets and a policy's patterns are looked for, so that a match across it is seen whole.
const LOOKAHEAD: usize = 8 * 1024;
/// How many times longer nested escapes can make a secret.
const MOST_SWELLING: usize = 64;
/// How many bytes of the arguments one call may search, over all spans. After that, spans are simply hidden.
const ECHO_BUDGET: usize = 64 << 20;

/// Text that has been scrubbed. Only this module can make it.
#[derive(Clone, Copy)]
pub struct Clean<'a>(&'a str);

impl<'a> Clean<'a> {
    pub fn as_str(self) -> &'a str {
        self.0
    }

    /// At most `most` bytes of it, and a mark if there was more.
    pub fn cut(self, most: usize, arena: &'a Bump) -> Self {
        if self.0.len() <= most {
            self
        } else {
            Self(arena.alloc_str(&[&self.0[..self.0.floor_char_boundary(most)], "…"].concat()))
        }
    }
}

/// A span, with a rule that may be a policy's own.
struct Found<'a> {
    range: std::ops::Range<usize>,
    kind: Kind,
    rule: &'a str,
}

impl From<Span> for Found<'_> {
    fn from(Span { range, kind, rule }: Span) -> Self {
        Self { range, kind, rule }
    }
}

impl<'a> Found<'a> {
    /// By start, the longest first. The rest only makes the order the same everywhere.
    fn order(&self) -> (usize, usize, Kind, &'a str) {
        (self.range.start, usize::MAX - self.range.end, self.kind, self.rule)
    }
}

pub struct Scrubber<'a> {
    policy: &'a Policy,
    arena: &'a Bump,
    /// Most calls have none.
    secrets: Option<Secrets<'a>>,
    lookahead: usize,
    arguments: Option<&'a str>,
    /// The strings of the arguments, unescaped.
    sent: OnceCell<String>,
    echo_budget: usize,
    redactions: Vec<Redaction>,
}

impl<'a> Scrubber<'a> {
    /// Knows the host's secrets, and the passwords among the arguments.
    pub fn for_failure(policy: &'a Policy, context: &'a Context, arena: &'a Bump) -> Self {
        let mut secrets = Vec::from_iter(context.secrets.iter().map(|it| it.strip_prefix(COOKIES).unwrap_or(it)));
        if let Some(arguments) = &context.arguments {
            secrets.extend(secrets::in_arguments(arguments, policy, arena));
        }
        Self::new(policy, context, secrets, arena)
    }

    /// Knows the host's secrets.
    pub fn for_success(policy: &'a Policy, context: &'a Context, arena: &'a Bump) -> Self {
        Self::new(policy, context, secrets_in_success(context), arena)
    }

    fn new(policy: &'a Policy, context: &'a Context, secrets: Vec<&'a str>, arena: &'a Bump) -> Self {
        let longest = secrets.iter().map(|it| it.len()).max();
        Self {
            policy,
            arena,
            secrets: longest.map(|_| Secrets::new(secrets)),
            lookahead: longest.unwrap_or(0).saturating_mul(MOST_SWELLING).max(LOOKAHEAD),
            arguments: context.arguments.as_deref(),
            sent: OnceCell::new(),
            echo_budget: ECHO_BUDGET,
            redactions: Vec::new(),
        }
    }

    pub fn has_hidden(&self) -> bool {
        !self.redactions.is_empty()
    }

    /// Where something was hidden since this was last asked.
    pub fn take_redactions(&mut self) -> Vec<Redaction> {
        std::mem::take(&mut self.redactions)
    }

    pub fn holds_secret(&self, text: &str) -> bool {
        self.secrets.as_ref().is_some_and(|secrets| secrets.are_in(text))
    }

    /// Hides the known secrets, and whatever is of a `hidden` kind.
    pub fn text(&mut self, at: Place, text: &'a str, hidden: Kinds) -> Clean<'a> {
        self.bounded(at, text, hidden, usize::MAX)
    }

    /// The same, cut to `most` bytes afterwards. Only as much of a long text is searched as can be shown.
    pub fn bounded(&mut self, at: Place, text: &'a str, hidden: Kinds, most: usize) -> Clean<'a> {
        let mut horizon = most.saturating_add(most / 2 + 1);
        loop {
            horizon = text.ceil_char_boundary(horizon);
            let found = self.find(text, horizon, hidden);
            if found.is_empty() {
                return Clean(text).cut(most, self.arena);
            }
            let (replaced, used) = replace(text, horizon, &found, most);
            if replaced.len() > most || horizon == text.len() {
                used.iter().for_each(|span| self.record(at, span.kind, span.rule));
                return Clean(self.arena.alloc_str(&replaced)).cut(most, self.arena);
            }
            // As much more as is missing, if the rest shrinks alike, but always enough for the total to stay linear.
            horizon = horizon.saturating_mul((most / replaced.len().max(1) + 1).clamp(2, 8));
        }
    }

    /// The spans that start before `horizon`, in order.
    fn find(&mut self, text: &str, horizon: usize, hidden: Kinds) -> Vec<Found<'a>> {
        let mut spans = Vec::new();
        let window = &text[..text.ceil_char_boundary(horizon.saturating_add(self.lookahead))];
        self.secrets.iter().for_each(|secrets| secrets.find(window, &mut spans));
        if hidden != Kinds::NONE {
            errwarden_sensitive::find(text, horizon, hidden, &mut spans);
        }
        let mut found: Vec<_> = spans.into_iter().map(Found::from).collect();
        for own in self.policy.files().flat_map(|file| &file.redact.pattern) {
            let kind = own.kind.unwrap_or(Kind::Credential);
            let Some(pattern) = own.regex.as_ref().filter(|_| hidden.contains(kind)) else { continue };
            let ranges =
                pattern.0.captures_iter(window).filter_map(|groups| Some(groups.get(1).or(groups.get(0))?.range()));
            found.extend(ranges.map(|range| Found { range, kind, rule: own.name.as_deref().unwrap_or("pattern") }));
        }
        if found.is_empty() {
            return found;
        }
        found.retain(|span| !span.range.is_empty() && span.range.start < horizon && !self.may_stay(span, text));
        found.sort_unstable_by_key(Found::order);
        found
    }

    /// What the caller sent is no news to it, and what the policy keeps is wanted. A credential never stays.
    fn may_stay(&mut self, span: &Found, text: &str) -> bool {
        let Some(text) = text.get(span.range.clone()).filter(|_| span.kind != Kind::Credential) else { return false };
        let strings = |arguments| crate::json::strings_in(arguments, self.arena).collect::<Vec<_>>().join("\0");
        let sent = self.sent.get_or_init(|| self.arguments.map(strings).unwrap_or_default());
        self.echo_budget = self.echo_budget.saturating_sub(sent.len());
        self.echo_budget > 0 && sent.contains(text)
            || self.policy.all(|file| &file.redact.keep).any(|it| it.0.is_match(text))
    }

    fn record(&mut self, at: Place, kind: Kind, rule: &str) {
        if self.redactions.len() < MOST_REDACTIONS {
            let redaction = Redaction { at: at.to_string(), kind: kind.name().to_owned(), rule: rule.to_owned() };
            if !self.redactions.contains(&redaction) {
                self.redactions.push(redaction);
            }
        }
    }
}

/// A success may rightly return the caller's own arguments and cookies.
fn secrets_in_success(context: &Context) -> Vec<&str> {
    context.secrets.iter().map(String::as_str).filter(|it| !it.starts_with(COOKIES)).collect()
}

/// Whether a success repeats one of the host's secrets.
pub fn repeats_secret(context: &Context, headers: &[(&str, &str)], body: &str) -> bool {
    let secrets = Secrets::new(secrets_in_success(context));
    secrets.are_in(body) || headers.iter().any(|(name, value)| secrets.are_in(name) || secrets.are_in(value))
}

/// What stands in the place of hidden text.
fn marker(kind: Kind) -> &'static str {
    match kind {
        Kind::Credential => "[credential]",
        Kind::Personal => "[personal]",
        Kind::Trace => "[trace]",
        Kind::Sql => "[sql]",
        Kind::Path => "[path]",
        Kind::Account => "[account]",
        Kind::Address => "[address]",
        Kind::Host => "[host]",
    }
}

/// `text` up to `horizon`, with a marker for each run of overlapping spans. It stops once it is longer than `most`, and
/// also gives the spans that it has used.
fn replace<'f, 'a>(text: &str, horizon: usize, sorted: &'f [Found<'a>], most: usize) -> (String, &'f [Found<'a>]) {
    let (mut out, mut done) = (String::with_capacity(horizon + 16), 0);
    for (place, span) in sorted.iter().enumerate() {
        if let Some(visible) = text.get(done..span.range.start) {
            out.push_str(visible);
            if out.len() > most {
                return (out, &sorted[..place]);
            }
            out.push_str(marker(span.kind));
        }
        done = done.max(span.range.end);
    }
    (out + text.get(done..horizon).unwrap_or_default(), sorted)
}

/// A user's text as a diagnostic may quote it: short, on one line, and without credentials.
pub fn quotable(text: &str) -> String {
    const MOST_BYTES: usize = 240;
    let (horizon, mut spans) = (text.floor_char_boundary(MOST_BYTES), Vec::new());
    errwarden_sensitive::find(text, horizon, CREDENTIALS, &mut spans);
    let mut found: Vec<_> = spans.into_iter().map(Found::from).collect();
    found.sort_unstable_by_key(Found::order);
    replace(text, horizon, &found, usize::MAX).0.replace(char::is_control, " ")
}
