//! From the texts of policy files to a policy that is ready to decide.

use std::fmt::Write;

use sha2::{Digest, Sha256};
use toml::Spanned;

use super::Policy;
use super::diagnostic::Refusal;
use super::file::File;
use super::reading::{FromToml, Mistake, Mistakes, Value};
use super::shipped::Shipped;
use super::source::{Source, write_meaning};
use crate::json::Writer;

const LONGEST_CHAIN: usize = 8;

/// Loads `texts[place]`, which may extend the text after it.
pub fn chain(texts: &[&str], place: usize) -> Result<Policy, Refusal> {
    load(texts, place, false)
}

/// Loads the policy that extends no other.
pub fn root(text: &str) -> Result<Policy, Refusal> {
    load(&[text], 0, true)
}

pub fn is_file_name(extended: &str) -> bool {
    extended.to_ascii_lowercase().ends_with(".toml")
}

fn load(texts: &[&str], place: usize, is_root: bool) -> Result<Policy, Refusal> {
    let refuse = |diagnostics| Refusal::of(place, diagnostics);
    let source = Source::new(texts.get(place).copied().unwrap_or_default()).map_err(refuse)?;
    let tree = source.tree().map_err(refuse)?;
    let mut mistakes = Mistakes::default();
    if tree.get_ref().get("version").is_none() {
        mistakes.add::<()>(0..0, Mistake::new("the policy has no `version`", "start it with `version = 1`"));
    }
    let file = File::read(&tree, &mut mistakes);

    let extend = tree.get_ref().get("extend");
    let at_extend = extend.map_or(0..0, Spanned::span);
    let mut wanted_file = None;
    let parent = match extend.and_then(|name| name.get_ref().as_str()).unwrap_or("default") {
        _ if is_root => None,
        name if !is_file_name(name) => match Shipped::named(name) {
            Ok(shipped) => Some(shipped.policy()?),
            Err(mistake) => mistakes.add(at_extend, mistake),
        },
        _ if place + 1 >= LONGEST_CHAIN => mistakes.add(at_extend, "too many policies extend one another"),
        _ if place + 1 < texts.len() => Some(chain(texts, place + 1)?),
        name => {
            wanted_file = Some(name.to_owned());
            let help = "extend a shipped policy, or load the two files together";
            mistakes.add(at_extend, Mistake::new(&format!("the file `{name}` is not available here"), help))
        }
    };
    match file.filter(|_| mistakes.0.is_empty()) {
        Some(file) => Ok(Policy::new(file, digest(&tree, parent.as_ref().map_or("", Policy::digest)), parent)),
        None => Err(Refusal { wanted_file, ..refuse(source.place_all(mistakes.0)) }),
    }
}

fn digest(tree: &Value, parent: &str) -> String {
    let mut meaning = Writer::default();
    tree.get_ref().as_table().into_iter().for_each(|table| write_meaning(table, &|key| key != "test", &mut meaning));
    let hash = Sha256::new().chain_update(meaning.finish()).chain_update(parent).finalize();
    hash.iter().fold("sha256:".to_owned(), |mut text, byte| {
        _ = write!(text, "{byte:02x}");
        text
    })
}
