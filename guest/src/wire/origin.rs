//! The JSON form of a request to load a policy, and of its answer.

use crate::arena;
use crate::json::{Document, Json, Writer};
use crate::policy::{Policy, Refusal, Review, SHIPPED, review};

/// Where a policy comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    /// The name of a policy that ships inside the engine.
    Shipped(String),
    /// The text of a policy file, then that of the file that it extends, and so on.
    Files(Vec<String>),
}

impl Origin {
    /// Reads `{"shipped": name}` or `{"files": [text]}`.
    pub fn from_json(text: &[u8]) -> Option<Self> {
        arena::with(|arena| {
            let root = Document::parse(str::from_utf8(text).ok()?, arena).filter(|it| it.is_whole())?.root;
            let owned = |text: Json| text.as_str().map(str::to_owned);
            let files = || root.get("files").filter(|it| it.is_array())?.items().map(owned).collect::<Option<_>>();
            root.get("shipped").and_then(owned).map(Self::Shipped).or_else(|| files().map(Self::Files))
        })
    }

    /// Checks and compiles the policy.
    pub fn load(&self) -> Result<Policy, Refusal> {
        match self {
            Self::Shipped(name) => Policy::shipped(name),
            Self::Files(_) => Policy::parse(&self.texts()),
        }
    }

    /// Checks it more closely.
    pub fn review(&self) -> Result<Review, Refusal> {
        match self.load().map(|_| self.texts())?.as_slice() {
            [] => Ok(Review::default()),
            texts => review(texts),
        }
    }

    /// Its files. The default policy has none, since every other extends it.
    pub fn texts(&self) -> Vec<&str> {
        match self {
            Self::Shipped(name) => {
                SHIPPED[1..].iter().filter(|it| it.name.eq_ignore_ascii_case(name)).map(|it| it.text).collect()
            }
            Self::Files(texts) => texts.iter().map(String::as_str).collect(),
        }
    }
}

/// The JSON form of a policy that was loaded under `handle`.
pub fn print_loaded(policy: &Policy, handle: u32) -> String {
    let mut out = Writer::default();
    out.object(|out| {
        _ = out.key("handle").number(handle).key("name").string(policy.name()).key("digest").string(policy.digest())
    });
    out.finish()
}

/// The JSON form of a refusal.
pub fn print_refusal(refusal: &Refusal) -> String {
    let mut out = Writer::default();
    out.object(|out| {
        out.key("diagnostics").array(&refusal.diagnostics, |out, it| {
            out.object(|out| {
                out.key("file").number(it.file).key("line").number(it.line).key("column").number(it.column);
                out.key("width").number(it.width).key("message").string(&it.message);
                out.optional("help", it.help.as_deref()).key("excerpt").string(&it.excerpt);
            });
        });
        out.optional("wanted_file", refusal.wanted_file.as_deref());
    });
    out.finish()
}
