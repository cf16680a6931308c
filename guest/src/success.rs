//! The verdict for a call that went well.

use errwarden_sensitive::Kinds;

use crate::decide::Effect;
use crate::judge::Case;
use crate::policy::file::Mode;
use crate::read::{Evidence, Form, Site};
use crate::redact::{Place, Reach, Scrubber, repeats_secret};
use crate::render::{self, Shortened};
use crate::types::{Outcome, Verdict};

/// Why a success may not go on as it came.
pub struct Changes {
    has_secret: bool,
    /// It has a key that the policy hides in successes too.
    has_listed: bool,
    /// The size that it is over.
    limit: Option<usize>,
}

impl Case<'_> {
    /// `None` unless a success holds a secret or the policy asks for more.
    pub fn changes(&self) -> Option<Changes> {
        let (policy, reply, settings) = (self.policy, &self.reply, self.policy.settings());
        let (content, context) = (reply.content(), &reply.call.context);
        let is_enforced = || settings.mode == Mode::Enforce && reply.may_hide_failure();
        let is_listed = |key: &String| memchr::memmem::find(content.as_bytes(), key.as_bytes()).is_some();
        let has_listed = policy.all(|file| &file.redact.in_successes).any(is_listed) && is_enforced();
        let limit = settings.result_bytes.filter(|limit| content.len() > *limit && is_enforced());
        let has_secret = !context.secrets.is_empty() && repeats_secret(context, reply.headers.as_sent, reply.text);
        let is_needed = reply.limit.is_none() && (has_secret || has_listed || limit.is_some());
        is_needed.then_some(Changes { has_secret, has_listed, limit })
    }

    pub fn success(&self) -> Verdict {
        let (policy, reply, content) = (self.policy, &self.reply, self.reply.content());
        let untouched = Verdict { uninspected: reply.limit.is_some(), ..self.verdict(None) };
        let Some(Changes { has_secret, has_listed, limit }) = self.changes() else { return untouched };

        let mut scrubber = Scrubber::for_success(policy, &reply.call.context, reply.arena);
        let reach = if has_listed { Some(Reach::Listed) } else { has_secret.then_some(Reach::Nothing) };
        let content =
            reach.map_or(content, |reach| scrubber.document(Place::Root("body"), content, reach, Kinds::ALL).as_str());
        let response = match limit.map_or(Shortened::Fits, |limit| render::shorten(reply, content, limit)) {
            Shortened::TooLarge => return self.too_large(),
            Shortened::To(shorter) => Some(render::with_body(reply, &shorter, &mut scrubber)),
            Shortened::Fits => {
                (has_secret || scrubber.has_hidden()).then(|| render::with_body(reply, content, &mut scrubber))
            }
        };
        Verdict { response, redactions: scrubber.take_redactions(), ..untouched }
    }

    /// The call went well, and its result cannot be returned.
    fn too_large(&self) -> Verdict {
        let mut evidence = Evidence::gather(&self.reply, Site { form: Form::TooLarge, json: None });
        evidence.stated.outcome = (self.effect != Effect::Read).then_some(Outcome::Succeeded);
        self.failure(&mut self.assess(evidence))
    }
}
