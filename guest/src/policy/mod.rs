//! Policies: the language, and a loaded one.

mod checks;
mod diagnostic;
pub(crate) mod file;
pub(crate) mod index;
mod load;
pub(crate) mod pointer;
mod reading;
mod review;
#[cfg(feature = "schema")]
pub(crate) mod schema;
mod shipped;
mod source;
pub(crate) mod template;
pub(crate) mod traits;
pub(crate) mod values;

use std::sync::Arc;

pub use self::diagnostic::{Diagnostic, Refusal};
use self::file::{File, Mode, Reply, Tool, Wording};
use self::index::Index;
pub use self::review::{Review, review};
#[cfg(feature = "schema")]
pub use self::schema::schema;
pub use self::shipped::{SHIPPED, Shipped};
use self::traits::Traits;
use self::values::{Glob, List, Set, items};
use crate::decide::{Automatic, Schedule};
use crate::read::MAX_BODY_BYTES;
use crate::types::Call;

/// A policy that is ready to decide. Cloning it is cheap.
#[derive(Clone)]
pub struct Policy(Arc<Layer>);

/// One file of a policy. It shares the layers that it extends with every other policy that does.
pub(crate) struct Layer {
    pub file: File,
    pub index: Index,
    /// For each of the file's wordings, and each of its replies.
    wording_traits: Box<[Traits]>,
    reply_traits: Box<[Traits]>,
    digest: String,
    settings: Settings,
    parent: Option<Policy>,
}

/// Each from the nearest layer that sets it.
#[derive(Clone, Copy)]
pub(crate) struct Settings {
    pub mode: Mode,
    pub schedule: Schedule,
    pub body_bytes: u32,
    pub message_bytes: usize,
    pub details_bytes: usize,
    pub result_bytes: Option<usize>,
}

impl Settings {
    /// What the root policy overrides: the most careful choice of each.
    const UNSET: Self = Self {
        mode: Mode::Enforce,
        schedule: Schedule {
            attempts: 1,
            backoff_ms: 0,
            max_backoff_ms: 0,
            max_wait_ms: 0,
            automatic: Automatic::Never,
        },
        body_bytes: MAX_BODY_BYTES,
        message_bytes: 0,
        details_bytes: 0,
        result_bytes: None,
    };

    fn under(self, File { mode, retry, limits, .. }: &File) -> Self {
        let Self { schedule, .. } = self;
        Self {
            mode: mode.unwrap_or(self.mode),
            schedule: Schedule {
                attempts: retry.attempts.map_or(schedule.attempts, |it| it.0),
                backoff_ms: retry.backoff_ms.map_or(schedule.backoff_ms, u64::from),
                max_backoff_ms: retry.max_backoff_ms.map_or(schedule.max_backoff_ms, u64::from),
                max_wait_ms: retry.max_wait_ms.map_or(schedule.max_wait_ms, u64::from),
                automatic: retry.automatic.unwrap_or(schedule.automatic),
            },
            body_bytes: limits.body_bytes.map_or(self.body_bytes, |it| it.0),
            message_bytes: limits.message_bytes.map_or(self.message_bytes, |it| it.0 as usize),
            details_bytes: limits.details_bytes.map_or(self.details_bytes, |it| it.0 as usize),
            result_bytes: limits.result_bytes.map(|it| it.0 as usize).or(self.result_bytes),
        }
    }
}

/// What a policy declares about the tool that was called.
#[derive(Clone, Copy, Default)]
pub(crate) struct ToolFacts<'p> {
    pub effect: Option<crate::decide::Effect>,
    pub verify_with: Option<&'p str>,
    pub idempotency_argument: Option<&'p str>,
    pub only_request: Option<bool>,
}

impl Policy {
    /// One of the [`SHIPPED`] policies.
    pub fn shipped(name: &str) -> Result<Self, Refusal> {
        Shipped::named(name).map_err(|mistake| Refusal::of(0, vec![mistake.into()]))?.policy()
    }

    /// Loads the text of a policy file, followed by that of the file that it extends, and so on.
    pub fn parse(texts: &[&str]) -> Result<Self, Refusal> {
        load::chain(texts, 0)
    }

    /// What verdicts call it.
    pub fn name(&self) -> &str {
        self.0.file.name.as_deref().unwrap_or("unnamed")
    }

    /// What it is for.
    pub fn description(&self) -> &str {
        self.0.file.description.as_deref().unwrap_or_default()
    }

    /// Follows its meaning: comments, spacing and line ends do not change it.
    pub fn digest(&self) -> &str {
        &self.0.digest
    }

    fn new(mut file: File, digest: String, parent: Option<Self>) -> Self {
        normalize(&mut file);
        let settings = parent.as_ref().map_or(Settings::UNSET, |parent| parent.0.settings).under(&file);
        let wording_traits = file.wording.iter().map(|it| Traits::allowed_by(&it.when)).collect();
        let reply_traits = file.reply.iter().map(|it| Traits::allowed_by(&it.when)).collect();
        Self(Arc::new(Layer {
            index: Index::new(&file.rule),
            wording_traits,
            reply_traits,
            file,
            digest,
            settings,
            parent,
        }))
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.0.settings
    }

    /// A failure's body may state a wait or a doubt, so no policy can keep it from being read.
    pub(crate) fn body_limit(&self, call: &Call) -> u32 {
        if call.failure.status.is_some_and(|status| status >= 400) {
            MAX_BODY_BYTES
        } else {
            self.settings().body_bytes
        }
    }

    /// This policy's own layer first, the root last.
    pub(crate) fn layers(&self) -> impl Iterator<Item = &Layer> + Clone {
        std::iter::successors(Some(&*self.0), |layer| layer.parent.as_ref().map(|parent| &*parent.0))
    }

    pub(crate) fn files(&self) -> impl Iterator<Item = &File> + Clone {
        self.layers().map(|layer| &layer.file)
    }

    /// The items of one list, from all layers.
    pub(crate) fn all<'p, T: 'p>(&'p self, list: impl Fn(&File) -> &Option<List<T>>) -> impl Iterator<Item = &'p T> {
        self.files().flat_map(move |file| items(list(file)))
    }

    pub(crate) fn wordings_for(&self, actual: Traits) -> impl Iterator<Item = &Wording> {
        self.layers().flat_map(move |layer| allowing(&layer.file.wording, &layer.wording_traits, actual))
    }

    pub(crate) fn replies_for(&self, actual: Traits) -> impl Iterator<Item = &Reply> {
        self.layers().flat_map(move |layer| allowing(&layer.file.reply, &layer.reply_traits, actual))
    }

    pub(crate) fn tool_facts(&self, name: Option<&str>) -> ToolFacts<'_> {
        let tools = self.files().flat_map(|file| &file.tool.0);
        let matching = tools.filter(|(pattern, _)| name.is_some_and(|name| pattern.matches(name)));
        matching.fold(ToolFacts::default(), |facts, (_, tool): &(Glob, Tool)| ToolFacts {
            effect: facts.effect.or(tool.effect),
            verify_with: facts.verify_with.or(tool.verify_with.as_deref()),
            idempotency_argument: facts.idempotency_argument.or(tool.idempotency_argument.as_deref()),
            only_request: facts.only_request.or(tool.only_request),
        })
    }
}

impl Layer {
    pub(crate) fn is_root(&self) -> bool {
        self.parent.is_none()
    }
}

fn allowing<'p, T>(entries: &'p [T], traits: &'p [Traits], actual: Traits) -> impl Iterator<Item = &'p T> {
    entries.iter().zip(traits).filter(move |(_, allowed)| allowed.allow(actual)).map(|(entry, _)| entry)
}

/// Does once what would otherwise be done on each call.
fn normalize(file: &mut File) {
    for (role, mut wording) in std::mem::take(&mut file.role.0) {
        wording.when.role = Some(List::of(role));
        file.wording.push(wording);
    }
    for (code, mut wording) in std::mem::take(&mut file.code.0) {
        wording.when.code = Some(Set::of(code));
        file.wording.push(wording);
    }
    for (number, rule) in (1..).zip(&mut file.rule) {
        rule.name.get_or_insert_with(|| format!("rule {number}"));
        rule.when.header.0.iter_mut().for_each(|(_, values)| values.lower());
    }
    [&mut file.headers.pass, &mut file.headers.pass_from_target, &mut file.redact.keys]
        .into_iter()
        .flatten()
        .for_each(List::lower);
    file.wording.shrink_to_fit();
}
