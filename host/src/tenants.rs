//! A policy for each tenant.

use std::collections::BTreeMap;
use std::fmt;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use arc_swap::ArcSwap;

use crate::{Call, Policy, Verdict, observe};

/// A change copies one shard, so that readers need no lock and a large registry stays cheap to change.
const SHARDS: usize = 256;

type Shard = ArcSwap<BTreeMap<Arc<str>, Policy>>;

/// A registry from tenant to policy, with a default for the rest. Clones share it.
///
/// Looking up takes no lock, and a swap is atomic: calls under way finish on the old policy, which is freed after the
/// last of them.
#[derive(Clone)]
pub struct Tenants(Arc<Registry>);

struct Registry {
    default: ArcSwap<Policy>,
    shards: [Shard; SHARDS],
    hasher: RandomState,
}

impl Tenants {
    /// A registry in which every tenant has the default.
    pub fn new(default: Policy) -> Self {
        let default = ArcSwap::from_pointee(default.serving(None));
        let shards = std::array::from_fn(|_| Shard::default());
        Self(Arc::new(Registry { default, shards, hasher: RandomState::new() }))
    }

    /// Judges one call by the tenant's policy.
    pub fn decide(&self, tenant: &str, call: &Call) -> Verdict {
        self.with(tenant, |policy| policy.decide(call))
    }

    /// The tenant's policy, or else the default. Keep it for the whole of a request, so that the plan and the verdicts
    /// on all attempts come from one policy.
    pub fn get(&self, tenant: &str) -> Policy {
        self.with(tenant, Policy::clone)
    }

    /// The policy of tenants that have none of their own.
    pub fn default_policy(&self) -> Policy {
        Policy::clone(&self.0.default.load())
    }

    /// Gives a tenant a policy, and returns the one that it had.
    pub fn insert(&self, tenant: &str, policy: Policy) -> Option<Policy> {
        let name = Arc::<str>::from(tenant);
        let policy = policy.serving(Some(Arc::clone(&name)));
        let replaced = self.change(tenant, |shard| shard.insert(Arc::clone(&name), policy.clone()));
        observe::swapped(&policy);
        replaced
    }

    /// Puts a tenant back on the default, and returns the policy that it had.
    pub fn remove(&self, tenant: &str) -> Option<Policy> {
        self.change(tenant, |shard| shard.remove(tenant)).inspect(|_| observe::removed(tenant))
    }

    /// Swaps the default, and returns the old one.
    pub fn set_default(&self, policy: Policy) -> Policy {
        let policy = policy.serving(None);
        observe::swapped(&policy);
        Arc::unwrap_or_clone(self.0.default.swap(Arc::new(policy)))
    }

    /// The tenants that have a policy of their own, sorted.
    pub fn names(&self) -> Vec<String> {
        let mut names = Vec::new();
        for shard in &self.0.shards {
            names.extend(shard.load().keys().map(ToString::to_string));
        }
        names.sort_unstable();
        names
    }

    #[inline]
    fn with<R>(&self, tenant: &str, work: impl FnOnce(&Policy) -> R) -> R {
        match self.shard(tenant).load().get(tenant) {
            Some(policy) => work(policy),
            None => work(&self.0.default.load()),
        }
    }

    fn change(&self, tenant: &str, edit: impl Fn(&mut BTreeMap<Arc<str>, Policy>) -> Option<Policy>) -> Option<Policy> {
        let mut previous = None;
        self.shard(tenant).rcu(|shard| {
            let mut shard = BTreeMap::clone(shard);
            previous = edit(&mut shard);
            shard
        });
        previous
    }

    fn shard(&self, tenant: &str) -> &Shard {
        &self.0.shards[self.0.hasher.hash_one(tenant) as usize % SHARDS]
    }
}

impl fmt::Debug for Tenants {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tenants").field("default", &self.default_policy()).finish_non_exhaustive()
    }
}
