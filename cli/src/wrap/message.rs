//! Reads just enough of a JSON-RPC message to route it. The rest stays the text that it was.

use std::fmt;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_json::value::RawValue;

/// A request's id, spelt the same however its sender escaped it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(String);

impl Id {
    /// Nothing, for a value that cannot be an id.
    pub fn of(json: &RawValue) -> Option<Self> {
        match serde_json::from_str(json.get()).ok()? {
            Value::String(text) => Some(Self::text(&text)),
            Value::Number(_) => Some(Self(json.get().into())),
            _ => None,
        }
    }

    pub fn text(text: &str) -> Self {
        Self(Value::from(text).to_string())
    }

    pub fn as_json(&self) -> &str {
        &self.0
    }
}

/// The top-level members of a message. Of a broken one, those before the break, so that its call still gets an answer.
#[derive(Default)]
pub struct Message<'a> {
    pub text: &'a str,
    pub id: Option<&'a RawValue>,
    pub method: Option<String>,
    params: Option<&'a RawValue>,
    result: Option<&'a RawValue>,
    has_version: bool,
    has_outcome: bool,
    /// The text ends in the middle of the message.
    pub is_cut_off: bool,
}

/// The members of `params` that matter here.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Params<'a> {
    pub name: Option<String>,
    #[serde(borrow)]
    pub arguments: Option<&'a RawValue>,
    #[serde(borrow)]
    pub request_id: Option<&'a RawValue>,
    #[serde(rename = "_meta")]
    pub meta: Option<Meta>,
}

#[derive(Deserialize)]
pub struct Meta {
    #[serde(rename = "io.modelcontextprotocol/protocolVersion")]
    pub protocol_version: Option<String>,
}

impl<'a> Message<'a> {
    /// The message on a line, or each of a batch.
    pub fn all_in(line: &'a str) -> impl Iterator<Item = Self> {
        let batch = line.starts_with('[').then(|| serde_json::from_str::<Vec<&RawValue>>(line).ok()).flatten();
        let batch = batch.unwrap_or_default();
        let single = batch.is_empty().then_some(line);
        single.into_iter().chain(batch.into_iter().map(RawValue::get)).map(Self::parse)
    }

    pub fn parse(text: &'a str) -> Self {
        let mut message = Self { text, ..Self::default() };
        let read = serde_json::Deserializer::from_str(text).deserialize_map(&mut message);
        message.is_cut_off = read.is_err_and(|error| error.is_eof());
        message
    }

    pub fn is_reply(&self) -> bool {
        let has_id = self.id.is_some();
        (self.has_outcome && (self.has_version || has_id)) || (self.has_version && has_id && self.method.is_none())
    }

    /// The method of a request or a notification.
    pub fn calls(&self) -> Option<&str> {
        self.method.as_deref().filter(|_| !self.has_outcome)
    }

    /// Whether it is a request or a notification, and not a server's log line that happens to have a `method`.
    pub fn is_well_formed_call(&self) -> bool {
        self.has_version && self.calls().is_some()
    }

    pub fn raw_params(&self) -> Option<&'a RawValue> {
        self.params
    }

    pub fn params(&self) -> Params<'a> {
        self.params.and_then(|params| serde_json::from_str(params.get()).ok()).unwrap_or_default()
    }

    pub fn result<T: Deserialize<'a>>(&self) -> Option<T> {
        serde_json::from_str(self.result?.get()).ok()
    }

    /// The text, with other JSON in place of a value that was read from it.
    pub fn with(&self, value: &'a RawValue, json: &str) -> String {
        let start = value.get().as_ptr().addr() - self.text.as_ptr().addr();
        [&self.text[..start], json, &self.text[start + value.get().len()..]].concat()
    }
}

impl<'a> Visitor<'a> for &mut Message<'a> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON-RPC message")
    }

    fn visit_map<M: MapAccess<'a>>(self, mut members: M) -> Result<(), M::Error> {
        while let Some(key) = members.next_key::<String>()? {
            self.has_outcome |= matches!(key.as_str(), "result" | "error");
            let value: &RawValue = members.next_value()?;
            match key.as_str() {
                "jsonrpc" => self.has_version = true,
                "id" => self.id = Some(value),
                "method" => self.method = serde_json::from_str(value.get()).ok(),
                "params" => self.params = Some(value),
                "result" => self.result = Some(value),
                _ => {}
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn changing_the_id_leaves_every_other_byte() {
        let message = Message::parse(r#"{"result": {"id": 1, "n": 1.10, "s": "\ud800"}, "id" : 1 }"#);
        let changed = message.with(message.id.unwrap(), r#""x""#);
        assert_eq!(changed, r#"{"result": {"id": 1, "n": 1.10, "s": "\ud800"}, "id" : "x" }"#);
    }

    #[test]
    fn a_broken_reply_is_still_a_reply() {
        for (text, is_cut_off) in [(r#"{"id":4,"result":{"mean":NaN}}"#, false), (r#"{"id":4,"result":{"a"#, true)] {
            let message = Message::parse(text);
            assert!(message.is_reply());
            assert_eq!((message.id.unwrap().get(), message.is_cut_off), ("4", is_cut_off));
        }
    }

    #[test]
    fn log_lines_are_no_messages() {
        for line in ["[INFO] ready", r#"{"id":1,"msg":"hi"}"#, r#"{"error":"x"}"#, r#"{"method":"GET"}"#] {
            assert!(Message::all_in(line).all(|it| !it.is_reply() && !it.is_well_formed_call()), "{line}");
        }
    }
}
