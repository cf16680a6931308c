//! The verdict for a call that went well.

use errwarden_sensitive::Kinds;

use crate::decide::Effect;
use crate::judge::Case;
use crate::policy::file::Mode;
use crate::read::{Evidence, Form, Site};
use crate::redact::{Place, Reach, Scrubber};
use crate::render::{self, Shortened};
use crate::types::{Outcome, Verdict};

impl Case<'_> {
    /// A success is forwarded untouched, unless it holds a secret or the policy asks for more.
    pub fn success(&self) -> Verdict {
        let (policy, reply, settings) = (self.policy, &self.reply, self.policy.settings());
        let untouched = Verdict { uninspected: reply.limit.is_some(), ..self.verdict(None) };
        let content = reply.event.map_or(reply.text, |event| event.data);
        let is_enforced = settings.mode == Mode::Enforce && reply.may_hide_failure();
        let is_listed = |key: &String| memchr::memmem::find(content.as_bytes(), key.as_bytes()).is_some();
        let has_listed = is_enforced && policy.all(|file| &file.redact.in_successes).any(is_listed);
        let limit = settings.result_bytes.filter(|limit| is_enforced && content.len() > *limit);
        if reply.limit.is_some() || reply.call.context.secrets.is_empty() && !has_listed && limit.is_none() {
            return untouched;
        }

        let mut scrubber = Scrubber::for_success(policy, &reply.call.context, reply.arena);
        let mut texts =
            reply.call.failure.headers.iter().flat_map(|(name, value)| [name.as_str(), value]).chain([reply.text]);
        let has_secret = texts.any(|text| scrubber.holds_secret(text));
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
