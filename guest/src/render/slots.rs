//! The envelope, and the other values that fill a template's slots.

use bumpalo::Bump;

use super::wording::{Circumstances, Phrasing};
use crate::json::{Document, Writer};
use crate::names::Named;
use crate::policy::template::{Filler, Part, Template, Text, Variable};
use crate::read::status_phrase;
use crate::redact::{Clean, Shown};
use crate::types::{Envelope, Outcome};
use crate::wire::write_envelope;

/// Values can hold earlier ones, so without a limit a few lines could double one out of all bounds.
const MAX_VALUE_BYTES: usize = 1 << 20;

#[derive(Clone, Copy)]
enum Value<'v> {
    Text(&'v str),
    Json(&'v str),
    Number(i64),
    Texts(&'v [String]),
    Envelope(&'v Envelope),
}

pub struct Slots<'a> {
    pub envelope: Envelope,
    pub status: u16,
    pub shown: Shown<'a>,
    arena: &'a Bump,
    name: Option<&'a str>,
    sentence: Option<&'a str>,
    upstream_status: Option<u16>,
    rpc_code: Option<i64>,
    verify_with: Option<&'a str>,
    /// As JSON.
    values: Vec<(&'a str, Option<&'a str>)>,
}

impl<'a> Slots<'a> {
    /// Fills the wording's own texts in a fixed order. Each sees only those before it, so none can refer to itself.
    pub fn new(
        it: &Circumstances<'_, 'a>,
        phrasing: &Phrasing<'a>,
        shown: Shown<'a>,
        wait_ms: Option<u64>,
        verify_with: Option<&'a str>,
    ) -> Self {
        let owned = |text: Option<Clean>| text.map(|text| text.as_str().to_owned());
        let mut slots = Self {
            envelope: Envelope {
                code: it.code,
                message: String::new(),
                outcome: it.decision.outcome,
                retryable: it.decision.action.is_resend(),
                action: it.decision.action,
                source: it.source,
                request_id: owned(shown.request_id),
                upstream_code: owned(shown.upstream_code),
                retry_after_ms: wait_ms,
                attempts_spent: it.decision.attempts_spent,
                next_steps: Vec::new(),
                details: owned(shown.details),
            },
            status: phrasing.status.unwrap_or(500),
            arena: it.reply.arena,
            name: None,
            sentence: None,
            upstream_status: it.status,
            rpc_code: it.rpc_code.or(phrasing.rpc_code),
            verify_with,
            values: Vec::new(),
            shown,
        };
        slots.name = phrasing.name.and_then(|text| slots.lasting_text(text));
        slots.sentence = phrasing.sentence.and_then(|text| slots.lasting_text(text));
        slots.envelope.message =
            phrasing.message.and_then(|text| slots.text(text)).or(slots.sentence).unwrap_or_default().to_owned();
        // An upstream's own advice may be to send again, which is not for a call that may have landed.
        slots.envelope.next_steps = match it.decision.outcome == Outcome::Failed && !slots.shown.next_steps.is_empty() {
            true => slots.shown.next_steps.iter().map(|step| step.as_str().to_owned()).collect(),
            false => phrasing
                .next_steps
                .unwrap_or_default()
                .iter()
                .filter_map(|text| slots.text(text))
                .map(str::to_owned)
                .collect(),
        };
        for (name, value) in &phrasing.values {
            if slots.values.iter().all(|(known, _)| known != name) {
                let json = slots.json(value).filter(|json| json.len() <= MAX_VALUE_BYTES);
                slots.values.push((name, json.map(|json| &*slots.arena.alloc_str(&json))));
            }
        }
        slots
    }

    /// `None` if one of its slots is empty.
    pub fn text<'s>(&'s self, text: &'s Text) -> Option<&'s str> {
        match text.0.as_slice() {
            [only] => self.part(only).map(|value| self.spelt(value)),
            parts => {
                let mut out = bumpalo::collections::String::with_capacity_in(128, self.arena);
                parts.iter().try_for_each(|part| self.part(part).map(|value| out.push_str(self.spelt(value))))?;
                Some(out.into_bump_str())
            }
        }
    }

    fn lasting_text(&self, text: &'a Text) -> Option<&'a str> {
        match text.0.as_slice() {
            [Part::Literal(literal)] => Some(literal),
            _ => Some(self.arena.alloc_str(self.text(text)?)),
        }
    }

    pub fn json(&self, template: &Template) -> Option<String> {
        let mut out = Writer::with_capacity(512);
        self.write(template, &mut out).then(|| out.finish())
    }

    /// False if it has no value, in which case the caller takes back what was written.
    pub fn write(&self, template: &Template, out: &mut Writer) -> bool {
        let start = out.len();
        match template {
            Template::Constant(json) => _ = out.raw(json),
            Template::Text(text) => match self.value(text) {
                Some(value) => write_value(value, out),
                None => return false,
            },
            Template::List(items) => _ = out.array(items, |out, item| _ = self.write(item, out)),
            Template::Object(members) => {
                let mut has_value = members.0.is_empty();
                out.object(|out| {
                    members
                        .0
                        .iter()
                        .for_each(|(key, value)| has_value |= self.write_member(key, value, &members.0, out))
                });
                if !has_value {
                    out.rewind(start);
                    return false;
                }
            }
        }
        true
    }

    pub fn write_member(&self, key: &str, value: &Template, siblings: &[(String, Template)], out: &mut Writer) -> bool {
        let start = out.len();
        if key == Template::SPREAD {
            let object = self.json(value).unwrap_or_default();
            let members = Document::parse(&object, self.arena).into_iter().flat_map(|it| it.root.entries());
            // An upstream's member must not stand in for one of the template's own.
            members
                .filter(|it| siblings.iter().all(|(own, _)| own != it.key))
                .for_each(|it| _ = out.key(it.key).raw(it.value.raw()));
        } else if !self.write(value, out.key(key)) {
            out.rewind(start);
        }
        out.len() > start
    }

    fn value<'s>(&'s self, text: &'s Text) -> Option<Value<'s>> {
        match text.0.as_slice() {
            [only] => self.part(only),
            _ => self.text(text).map(Value::Text),
        }
    }

    fn part<'s>(&'s self, part: &'s Part) -> Option<Value<'s>> {
        let json = |text| Some(Document::parse(text, self.arena)?.root);
        match part {
            Part::Literal(text) => Some(Value::Text(text)),
            Part::Slot(fillers) => fillers.iter().find_map(|filler| match filler {
                Filler::Variable(variable) => self.variable(*variable),
                Filler::Detail(key) => Some(Value::Json(json(self.envelope.details.as_deref()?)?.get(key)?.raw())),
                Filler::Value(name) => self.values.iter().find(|it| it.0 == name)?.1.map(Value::Json),
                Filler::Literal(text) => Some(Value::Text(text)),
            }),
        }
    }

    fn variable(&self, variable: Variable) -> Option<Value<'_>> {
        let envelope = &self.envelope;
        let number = |number: u64| Value::Number(number.cast_signed());
        Some(match variable {
            Variable::Envelope => Value::Envelope(envelope),
            Variable::Code => Value::Text(envelope.code.name()),
            Variable::Name => Value::Text(self.name.unwrap_or(envelope.code.name())),
            Variable::Message => Value::Text(&envelope.message),
            Variable::Sentence => Value::Text(self.sentence?),
            Variable::Reason => Value::Text(self.shown.message?.as_str()),
            Variable::Outcome => Value::Text(envelope.outcome.name()),
            Variable::Action => Value::Text(envelope.action.name()),
            Variable::Retryable => Value::Json(if envelope.retryable { "true" } else { "false" }),
            Variable::Source => Value::Text(envelope.source.name()),
            Variable::RequestId => Value::Text(envelope.request_id.as_deref()?),
            Variable::Challenge => Value::Text(self.shown.challenge?.as_str()),
            Variable::UpstreamCode => Value::Text(envelope.upstream_code.as_deref()?),
            Variable::RetryAfterMs => number(envelope.retry_after_ms?),
            Variable::RetryAfterSeconds => number(envelope.retry_after_ms?.div_ceil(1000)),
            Variable::NextSteps => Value::Texts(&envelope.next_steps),
            Variable::Details => Value::Json(envelope.details.as_deref()?),
            Variable::Status => number(self.status.into()),
            Variable::Title => Value::Text(status_phrase(self.status).unwrap_or("Error")),
            Variable::UpstreamStatus => number(self.upstream_status?.into()),
            Variable::RpcCode => Value::Number(self.rpc_code?),
            Variable::RpcData => Value::Json(self.shown.rpc_data?.as_str()),
            Variable::Tool => Value::Text(self.shown.tool?.as_str()),
            Variable::VerifyWith => Value::Text(self.verify_with?),
        })
    }

    /// A value as it reads inside a sentence.
    fn spelt<'s>(&'s self, value: Value<'s>) -> &'s str {
        match value {
            Value::Text(text) => text,
            Value::Json(json) => Document::parse(json, self.arena).and_then(|it| it.root.as_str()).unwrap_or(json),
            Value::Texts(texts) => self.arena.alloc_str(&texts.join(" ")),
            Value::Number(_) | Value::Envelope(_) => {
                let mut out = Writer::default();
                write_value(value, &mut out);
                self.arena.alloc_str(&out.finish())
            }
        }
    }
}

fn write_value(value: Value, out: &mut Writer) {
    match value {
        Value::Text(text) => _ = out.string(text),
        Value::Json(json) => _ = out.raw(json),
        Value::Number(number) => _ = out.number(number),
        Value::Texts(texts) => _ = out.strings(texts),
        Value::Envelope(envelope) => write_envelope(out, envelope),
    }
}
