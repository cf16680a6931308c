//! What the server has said about its tools.

use std::collections::HashMap;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

/// A call's `context.tool`.
#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Tool {
    pub name: String,
    #[serde(flatten)]
    hints: Option<Hints>,
    #[serde(skip_serializing_if = "Option::is_none")]
    has_output_schema: Option<bool>,
}

impl Tool {
    pub fn named(name: String) -> Self {
        Self { name, hints: None, has_output_schema: None }
    }
}

#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct Hints {
    #[serde(skip_serializing_if = "Option::is_none")]
    read_only_hint: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    idempotent_hint: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    destructive_hint: Option<bool>,
}

/// One page of the result of `tools/list`.
#[derive(Deserialize)]
pub struct Listing {
    tools: Vec<Listed>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Listed {
    name: String,
    annotations: Option<Hints>,
    output_schema: Option<IgnoredAny>,
}

pub struct Tools {
    known: HashMap<String, Tool>,
    trusts_hints: bool,
}

impl Tools {
    pub fn new(trusts_hints: bool) -> Self {
        Self { known: HashMap::new(), trusts_hints }
    }

    pub fn learn(&mut self, listing: Listing) {
        for Listed { name, annotations, output_schema } in listing.tools {
            let hints = annotations.filter(|_| self.trusts_hints);
            self.known.insert(name.clone(), Tool { name, hints, has_output_schema: Some(output_schema.is_some()) });
        }
    }

    /// A tool that was a read may now be a write.
    pub fn forget(&mut self) {
        self.known.clear();
    }

    pub fn get(&self, name: &str) -> Tool {
        self.known.get(name).cloned().unwrap_or_else(|| Tool::named(name.into()))
    }
}
