//! Reads `[[test]]` tables, and reports every mistake in them with its place.

use std::ops::Range;

use errwarden::{Diagnostic, Policy};
use serde_json::{Value, json};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::expect::{self, Expectation};
use super::{Case, Cases};
use crate::policies::nearest;

const KEYS: [&str; 4] = ["name", "failure", "context", "expect"];

/// A wrong file can have a mistake on every line, and nobody reads them all.
const MOST_MISTAKES: usize = 100;

type Node<'a> = Spanned<DeValue<'a>>;

pub fn cases(file: &str, text: &str, judge: &Policy) -> Option<Cases> {
    // The engine takes any kind of line end.
    let text = &text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let document = DeTable::parse(text).ok()?;
    let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
    let mut reader = Reader { file, text, line_starts, judge, mistakes: Vec::new() };
    let cases = document.get_ref().get("test").map(|tests| reader.tests(tests)).unwrap_or_default();
    Some(Cases { cases, mistakes: reader.mistakes })
}

struct Reader<'a> {
    file: &'a str,
    text: &'a str,
    line_starts: Vec<usize>,
    judge: &'a Policy,
    mistakes: Vec<Diagnostic>,
}

impl Reader<'_> {
    fn tests(&mut self, tests: &Node) -> Vec<Case> {
        let Some(tests) = tests.get_ref().as_array() else {
            self.mistake(tests.span(), "`test` is a list of tables", Some("start each with `[[test]]`".into()));
            return Vec::new();
        };
        tests.iter().enumerate().map(|(index, test)| self.test(index + 1, test)).collect()
    }

    fn test(&mut self, number: usize, test: &Node) -> Case {
        let line = self.line_of(test.span().start) as u32;
        let mut case = Case { name: format!("test {number}"), line, call: json!({}), expectations: Vec::new() };
        let earlier_mistakes = self.mistakes.len();
        for (key, span, node) in self.members(test, &KEYS) {
            match (key, to_json(node)) {
                ("name", Value::String(name)) => case.name = name,
                ("name", _) => self.mistake(node.span(), "`name` takes a string", None),
                ("expect", _) => case.expectations = self.expectations(node),
                (_, part) => {
                    if let Err(error) = self.judge.plan_json(json!({ key: part }).to_string().as_bytes()) {
                        self.mistake(span, error.to_string(), None);
                    }
                    case.call[key] = part;
                }
            }
        }
        if case.expectations.is_empty() && self.mistakes.len() == earlier_mistakes {
            let help = format!("give it `expect`, with any of {}", expect::KEYS.join(", "));
            self.mistake(test.span(), "this test expects nothing", Some(help));
        }
        case
    }

    fn expectations(&mut self, table: &Node) -> Vec<Expectation> {
        let mut expectations = Vec::new();
        for (key, _, node) in self.members(table, &expect::KEYS) {
            match Expectation::new(key, &to_json(node)) {
                Ok(expectation) => expectations.push(expectation),
                Err(kind) => self.mistake(node.span(), format!("`{key}` takes {kind}"), None),
            }
        }
        expectations
    }

    /// Each known key of a table, with its place and its value.
    fn members<'n, 't>(&mut self, table: &'n Node<'t>, known: &[&str]) -> Vec<(&'n str, Range<usize>, &'n Node<'t>)> {
        let mut members = Vec::new();
        let Some(entries) = table.get_ref().as_table() else {
            self.mistake(table.span(), "expected a table", None);
            return members;
        };
        for (key, node) in entries {
            let name: &str = key.get_ref();
            if known.contains(&name) {
                members.push((name, key.span(), node));
            } else {
                let help = nearest(name, known.iter().copied()).map(|meant| format!("did you mean `{meant}`?"));
                self.mistake(key.span(), format!("unknown key `{}`", self.without_credentials(name)), help);
            }
        }
        members
    }

    fn mistake(&mut self, span: Range<usize>, message: impl Into<String>, help: Option<String>) {
        if self.mistakes.len() == MOST_MISTAKES {
            return;
        }
        let line = self.line_of(span.start);
        let start = self.line_starts[line - 1];
        let length =
            |range| self.text.get(range).and_then(|text: &str| text.lines().next()).unwrap_or("").chars().count();
        self.mistakes.push(Diagnostic {
            file: self.file.into(),
            line: line as u32,
            column: length(start..span.start) as u32 + 1,
            width: length(span) as u32,
            message: message.into(),
            help,
            excerpt: self.without_credentials(self.text[start..].lines().next().unwrap_or_default()),
        });
    }

    fn line_of(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset)
    }

    /// Tests of redaction hold credentials, and diagnostics end up in logs.
    fn without_credentials(&self, text: &str) -> String {
        let recorded = self.judge.record_json(b"{}", Some(text.as_bytes())).unwrap_or_default();
        let call: Value = serde_json::from_str(&recorded).unwrap_or_default();
        crate::reading::original_body(&call["failure"])
    }
}

fn to_json(node: &Node) -> Value {
    match node.get_ref() {
        DeValue::String(text) => json!(text),
        DeValue::Integer(it) => i128::from_str_radix(it.as_str(), it.radix())
            .ok()
            .and_then(serde_json::Number::from_i128)
            .map_or_else(|| json!(it.as_str()), Value::Number),
        DeValue::Float(it) => json!(it.as_str().parse::<f64>().ok()),
        DeValue::Boolean(it) => json!(it),
        DeValue::Datetime(it) => json!(it.to_string()),
        DeValue::Array(items) => items.iter().map(to_json).collect(),
        DeValue::Table(table) => table.iter().map(|(key, node)| (key.get_ref().as_ref(), to_json(node))).collect(),
    }
}
