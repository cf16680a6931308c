//! The policies that ship inside the engine.

use std::sync::OnceLock;

use super::Policy;
use super::diagnostic::Refusal;
use super::load;
use super::reading::Mistake;

/// A policy that ships inside the engine.
pub struct Shipped {
    /// What `extend` calls it.
    pub name: &'static str,
    /// Its TOML.
    pub text: &'static str,
    /// Loaded on first use, and shared by all that extend it.
    loaded: OnceLock<Result<Policy, Refusal>>,
}

macro_rules! shipped {
    ($name:literal $(+ $table:literal)*) => {
        Shipped {
            name: $name,
            text: concat!(
                include_str!(concat!("../../../policies/", $name, ".toml")),
                $("\n", include_str!(concat!("../../../policies/tables/", $table, ".toml")),)*
            ),
            loaded: OnceLock::new(),
        }
    };
}

/// The first is the root, which every other policy extends in the end.
pub static SHIPPED: [Shipped; 7] = [
    shipped!("default" + "dialects" + "vendors" + "general"),
    shipped!("transparent"),
    shipped!("ekaya"),
    shipped!("nfl"),
    shipped!("storekit"),
    shipped!("cademi"),
    shipped!("api-gateway"),
];

impl Shipped {
    pub(super) fn named(name: &str) -> Result<&'static Self, Mistake> {
        let found = SHIPPED.iter().find(|it| it.name.eq_ignore_ascii_case(name));
        found.ok_or_else(|| Mistake::unknown("policy", name, &SHIPPED.each_ref().map(|it| it.name)))
    }

    /// The policy, ready to decide.
    pub fn policy(&'static self) -> Result<Policy, Refusal> {
        let is_root = std::ptr::eq(self, &SHIPPED[0]);
        self.loaded.get_or_init(|| if is_root { load::root(self.text) } else { load::chain(&[self.text], 0) }).clone()
    }
}

impl Default for Policy {
    /// The policy `default`.
    fn default() -> Self {
        SHIPPED[0].policy().unwrap_or_else(|refusal| unreachable!("the default policy is tested to load: {refusal}"))
    }
}
