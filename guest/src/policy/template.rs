//! Templates: JSON and sentences with `{slots}`.

use toml::de::DeValue;

use super::reading::{FromText, FromToml, Mistake, Mistakes, Value, scalar};
use super::values::Table;
use crate::names::{Named, named};

/// A JSON value with slots in its strings.
pub enum Template {
    Text(Text),
    /// A number or a boolean, as JSON.
    Constant(String),
    List(Vec<Template>),
    Object(Table<String, Template>),
}

impl Template {
    /// The key whose value, an object, is spread into the object around it.
    pub const SPREAD: &str = "...";
}

/// Text with slots. Alone in its text, a slot keeps its JSON type.
pub struct Text(pub Vec<Part>);

pub enum Part {
    Literal(String),
    /// The first of these that has a value.
    Slot(Vec<Filler>),
}

pub enum Filler {
    Variable(Variable),
    Detail(String),
    Value(String),
    Literal(String),
}

#[derive(Clone, Copy)]
pub enum Variable {
    Envelope,
    Code,
    Name,
    Message,
    Sentence,
    Reason,
    Outcome,
    Action,
    Retryable,
    Source,
    RequestId,
    Challenge,
    UpstreamCode,
    RetryAfterMs,
    RetryAfterSeconds,
    NextSteps,
    Details,
    Status,
    Title,
    UpstreamStatus,
    RpcCode,
    RpcData,
    Tool,
    VerifyWith,
}

named!(Variable {
    Envelope = "envelope",
    Code = "code",
    Name = "name",
    Message = "message",
    Sentence = "sentence",
    Reason = "reason",
    Outcome = "outcome",
    Action = "action",
    Retryable = "retryable",
    Source = "source",
    RequestId = "request_id",
    Challenge = "challenge",
    UpstreamCode = "upstream_code",
    RetryAfterMs = "retry_after_ms",
    RetryAfterSeconds = "retry_after_seconds",
    NextSteps = "next_steps",
    Details = "details",
    Status = "status",
    Title = "title",
    UpstreamStatus = "upstream_status",
    RpcCode = "rpc_code",
    RpcData = "rpc_data",
    Tool = "tool",
    VerifyWith = "verify_with",
});

impl FromText for Text {
    fn parse(text: &str) -> Result<Self, Mistake> {
        let (mut parts, mut literal, mut rest) = (Vec::new(), String::new(), text);
        while let Some((before, after)) = rest.split_once('{') {
            literal.push_str(&before.replace("}}", "}"));
            if let Some(after) = after.strip_prefix('{') {
                literal.push('{');
                rest = after;
                continue;
            }
            let (slot, after) = after.split_once('}').ok_or("a slot is not closed; write `{{` for a brace")?;
            parts.extend((!literal.is_empty()).then(|| Part::Literal(std::mem::take(&mut literal))));
            parts.push(Part::Slot(slot.split('|').map(Filler::parse).collect::<Result<_, _>>()?));
            rest = after;
        }
        literal.push_str(&rest.replace("}}", "}"));
        parts.extend((!literal.is_empty()).then_some(Part::Literal(literal)));
        Ok(Self(parts))
    }
}

impl Filler {
    fn parse(text: &str) -> Result<Self, Mistake> {
        let text = text.trim_ascii();
        if let Some(key) = text.strip_prefix("details.") {
            Ok(Self::Detail(key.to_owned()))
        } else if let Some(name) = text.strip_prefix("values.") {
            Ok(Self::Value(name.to_owned()))
        } else if let Some(literal) = text.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')) {
            Ok(Self::Literal(literal.to_owned()))
        } else {
            Variable::from_name(text).map(Self::Variable).ok_or_else(|| Mistake::unknown("slot", text, Variable::NAMES))
        }
    }
}

impl FromToml for Template {
    fn read(value: &Value, mistakes: &mut Mistakes) -> Option<Self> {
        match (value.get_ref(), scalar(value)) {
            (DeValue::String(_), _) => Text::read(value, mistakes).map(Self::Text),
            (DeValue::Array(_), _) => Vec::read(value, mistakes).map(Self::List),
            (DeValue::Table(_), _) => Table::read(value, mistakes).map(Self::Object),
            (_, Some(constant)) => Some(Self::Constant(constant.into_owned())),
            _ => mistakes.expected("a string, a whole number, a boolean, a list or a table", value),
        }
    }
}
