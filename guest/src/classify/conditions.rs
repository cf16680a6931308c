//! Whether a rule's `when` holds.

use bumpalo::collections::Vec;

use super::Classifier;
use crate::policy::Layer;
use crate::policy::file::When;
use crate::policy::index::Terms;
use crate::policy::values::{Glob, HeaderName, List, Set, Statuses, any_glob};
use crate::read::{Evidence, Form};
use crate::words;

/// How much of a message a rule's pattern sees.
const PATTERN_BYTES: usize = 4096;

impl<'a> Classifier<'_, 'a> {
    /// For each of a layer's rules, zero if the conditions that its index knows hold.
    pub(super) fn unmet(&self, layer: &Layer, evidence: &Evidence<'a>) -> &'a [u8] {
        let arena = self.reply.arena;
        let (mut codes, mut code_words) =
            (Vec::with_capacity_in(evidence.codes.len(), arena), Vec::with_capacity_in(16, arena));
        for code in evidence.codes.iter().filter(|_| !layer.file.rule.is_empty()) {
            codes.push(words::hash::of_code(code.text));
            words::split_code(code.text, &mut code_words);
        }
        let status_around = self.reply.call.failure.status.filter(|status| *status < 400);
        let terms = Terms {
            form: evidence.form,
            status: evidence.status,
            status_around,
            codes: &codes,
            code_words: &code_words,
            message: &evidence.words,
        };
        layer.index.unmet(&layer.file.rule, &terms, arena)
    }

    /// The conditions that need no look at the body.
    pub(super) fn fits_call(&self, when: &When, upstream: Option<&str>) -> bool {
        let reply = self.reply;
        let has_header = |(HeaderName(name), values): &(HeaderName, List<Glob>)| {
            let mut sent = reply.headers.iter().filter(|header| header.0 == name);
            sent.any(|(_, value)| any_glob(values, Some(&value.to_ascii_lowercase())))
        };
        Set::allows(when.source, reply.call.failure.source)
            && Set::allows(when.effect, self.effect)
            && when.session.is_none_or(|wanted| wanted == reply.mcp.is_some_and(|mcp| mcp.has_session))
            && when
                .upstream
                .as_ref()
                .is_none_or(|names| names.iter().any(|it| upstream.is_some_and(|name| it.eq_ignore_ascii_case(name))))
            && when.tool.as_ref().is_none_or(|names| any_glob(names, reply.tool_name()))
            && when.header.0.iter().all(has_header)
    }

    pub(super) fn fits_evidence(&self, when: &When, evidence: &Evidence<'a>) -> bool {
        let failure = &self.reply.call.failure;
        let transport = failure.transport.filter(|_| evidence.form == Form::Transport);
        let head = |text: &'a str| &text[..text.floor_char_boundary(PATTERN_BYTES)];
        // Inside a 2xx, both that and the quoted status count, or `none` if it quotes none.
        let has_status = |statuses: &List<Statuses>| {
            statuses
                .iter()
                .any(|it| it.contains(evidence.status) || failure.status.is_some() && it.contains(failure.status))
        };
        Set::allows(when.form, evidence.form)
            && when.transport.is_none_or(|kinds| transport.is_some_and(|kind| kinds.contains(kind)))
            && when.status.as_ref().is_none_or(has_status)
            && when.fields.is_none_or(|wanted| wanted != evidence.fields.is_empty())
            && when.pointer.0.iter().all(|(pointer, values)| {
                pointer.leads(evidence.payload, values) || pointer.leads(self.reply.json(), values)
            })
            && when
                .pattern
                .as_ref()
                .is_none_or(|it| evidence.messages.iter().any(|message| it.0.is_match(head(message.text))))
    }
}
