//! What a person or a model could read out of a text, with the JSON inside it decoded.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

/// How often JSON inside a string is opened. Deeper text is left as it is.
const DEEPEST: usize = 8;

/// Whether the phrase is in the text, at any level of decoding.
pub fn contains(text: &str, phrase: &str) -> bool {
    let mut is_found = false;
    walk(text, 0, &mut |text, _| is_found |= text.contains(phrase));
    is_found
}

/// The values in a text, fully decoded, without the keys and punctuation around them.
pub fn values(text: &str) -> Vec<String> {
    let mut values = Vec::new();
    walk(text, 0, &mut |text, is_value| values.extend(is_value.then(|| text.to_owned())));
    values
}

/// The body of a call's `failure`, which is what the caller gets when a verdict has no response.
pub fn original_body(failure: &Value) -> String {
    match (&failure["body"], failure["body_base64"].as_str()) {
        (_, Some(encoded)) => String::from_utf8_lossy(&BASE64_STANDARD.decode(encoded).unwrap_or_default()).into(),
        (Value::Null, _) => String::new(),
        (Value::String(text), _) => text.clone(),
        (json, _) => json.to_string(),
    }
}

fn walk(text: &str, depth: usize, visit: &mut impl FnMut(&str, bool)) {
    let documents = if depth < DEEPEST { documents(text) } else { Vec::new() };
    visit(text, documents.is_empty());
    let mut rest: Vec<_> = documents.iter().rev().collect();
    while let Some(value) = rest.pop() {
        match value {
            Value::String(text) => walk(text, depth + 1, visit),
            Value::Number(number) => visit(&number.to_string(), true),
            Value::Array(items) => rest.extend(items.iter().rev()),
            Value::Object(members) => {
                members.keys().for_each(|key| visit(key, false));
                rest.extend(members.values().rev());
            }
            Value::Bool(_) | Value::Null => {}
        }
    }
}

/// The text as JSON, or the JSON in each of its server-sent events.
fn documents(text: &str) -> Vec<Value> {
    let parse = |text| serde_json::from_str::<Value>(text).ok().filter(|json| json.is_object() || json.is_array());
    let events = || {
        let data = text.lines().filter_map(|line| line.strip_prefix("data:"));
        data.map(|data| parse(data).unwrap_or_else(|| data.into())).collect()
    };
    let is_stream = ["data:", "event:", "id:"].iter().any(|field| text.starts_with(field));
    parse(text).map_or_else(|| if is_stream { events() } else { Vec::new() }, |json| vec![json])
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn json_inside_strings_and_events_is_opened() {
        let inner = json!({"message": "no \"café\"", "limit": 5}).to_string().replace('é', "\\u00e9");
        let event = format!("event: message\ndata: {}\n\n", json!({"text": inner}));
        assert!(contains(&event, "no \"café\"") && !contains(&event, "tea"));
        assert_eq!(values(&event), ["no \"café\"", "5"]);
    }
}
