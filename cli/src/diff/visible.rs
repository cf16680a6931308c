//! Finds upstream text that one reply shows and another does not.

use std::collections::HashSet;

use serde_json::Value;

use crate::reading;
use crate::verdict::Response;

/// A policy's own sentences share a word or two with any upstream's by chance, but hardly this many in a row.
const QUOTATION: usize = 3;

/// The passages of the call's failure that can be read in `new` and not in `old`. No response means the original.
pub fn newly_visible(call: &[u8], old: Option<&Response>, new: Option<&Response>) -> Vec<String> {
    let Some(old) = old.map(caller_reads) else { return Vec::new() };
    let upstream = upstream_wrote(call);
    let new = new.map_or_else(|| upstream.clone(), caller_reads);
    let [old, new] = [&old, &new].map(|texts| texts.iter().flat_map(|text| words(text)).collect::<HashSet<_>>());

    let mut seen = HashSet::new();
    let passages = upstream.iter().flat_map(|text| passages(text, &old, &new));
    passages.filter(|passage| seen.insert(passage.clone())).collect()
}

/// Each run of words that `new` has, from the first to the last of them that `old` lacks.
fn passages(text: &str, old: &HashSet<&str>, new: &HashSet<&str>) -> Vec<String> {
    let all: Vec<_> = words(text).collect();
    let is_fresh = |word: &&str| !old.contains(word);
    let is_distinctive = |word: &&str| is_fresh(word) && word.len() > 3 && !word.chars().all(char::is_alphabetic);
    let is_quoted = |run: &&[&str]| run.len() >= QUOTATION.min(all.len()) || run.iter().any(is_distinctive);
    let fresh_part = |run: &[&str]| {
        let (first, last) = (run.iter().position(is_fresh)?, run.iter().rposition(is_fresh)?);
        Some(run[first..=last].join(" "))
    };
    all.split(|word| !new.contains(word)).filter(is_quoted).filter_map(fresh_part).collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let pieces = text.split(|c: char| c.is_whitespace() || "\"'`<>".contains(c));
    pieces.map(|piece| piece.trim_matches(|c| ".,;:!?()[]{}".contains(c))).filter(|word| !word.is_empty())
}

fn caller_reads(response: &Response) -> Vec<String> {
    [reading::values(&response.body), reading::values(&serde_json::json!(response.headers).to_string())].concat()
}

fn upstream_wrote(call: &[u8]) -> Vec<String> {
    let Ok(call) = serde_json::from_slice::<Value>(call) else { return vec![String::from_utf8_lossy(call).into()] };
    let failure = &call["failure"];
    let headers = failure["headers"].as_object().into_iter().flatten();
    let headers: Vec<_> =
        headers.filter(|(name, _)| !name.eq_ignore_ascii_case("content-type")).map(|it| it.1).collect();
    let rest = serde_json::json!([headers, failure["exception"]]);
    [reading::values(&reading::original_body(failure)), reading::values(&rest.to_string())].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn visible(upstream: &str, old: &str, new: Option<&str>) -> Vec<String> {
        let response = |body: &str| Response { status: 400, headers: Default::default(), body: body.into() };
        let call = serde_json::json!({"failure": {"body": {"message": upstream}}}).to_string();
        newly_visible(call.as_bytes(), Some(&response(old)), new.map(response).as_ref())
    }

    #[test]
    fn a_span_that_is_no_longer_hidden_is_found() {
        let (text, hidden) = ("project Falcon is archived", "project [hidden] is archived");
        assert_eq!(visible(text, hidden, Some(&format!(r#"{{"detail":"{text}."}}"#))), ["Falcon"]);
        assert_eq!(visible(text, hidden, None), ["Falcon"]);
        assert_eq!(visible("at /srv/app.py line 3", "failed", Some("see /srv/app.py")), ["/srv/app.py"]);
    }

    #[test]
    fn new_wording_of_the_policy_is_not() {
        assert!(visible("the pool is empty", "failed", Some("Sorry, the service is down")).is_empty());
    }
}
