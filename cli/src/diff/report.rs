//! Gathers changes by kind, so that a million calls make a report of one screen.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use anstyle::Style;

use super::{Change, NewRetry};
use crate::show::{CAUTION, FAINT, PLAIN, Page, STRONG, clipped, count};

const MOST_KINDS: usize = 15;
const MOST_LINES: usize = 8;
const LONGEST_PASSAGE: usize = 200;

#[derive(Default)]
pub struct Report {
    new_facts: Vec<String>,
    dropped_facts: Vec<String>,
    automatic: Section,
    advised: Section,
    visible: Section,
    other: Section,
    calls: usize,
    changed: usize,
}

/// Kinds of change, each with the lines of its calls.
#[derive(Default)]
struct Section(BTreeMap<String, Vec<u64>>);

/// What a section lists first.
#[derive(Clone, Copy)]
enum Order {
    Commonest,
    /// For text, where one leaked path matters more than a thousand of a harmless word.
    Longest,
}

impl Report {
    pub fn new(old_facts: &[String], new_facts: &[String]) -> Self {
        let only_in = |these: &[String], those: &[String]| {
            let those: HashSet<_> = those.iter().collect();
            these.iter().filter(|fact| !those.contains(fact)).cloned().collect()
        };
        Self {
            new_facts: only_in(new_facts, old_facts),
            dropped_facts: only_in(old_facts, new_facts),
            ..Self::default()
        }
    }

    pub fn add(&mut self, line: u64, change: Option<Change>) {
        self.calls += 1;
        let Some(Change { summary, retry, visible }) = change else { return };
        self.changed += 1;
        match retry {
            Some(NewRetry::Automatic) => self.automatic.add(summary, line),
            Some(NewRetry::Advised) => self.advised.add(summary, line),
            None => self.other.add(summary, line),
        }
        visible.iter().for_each(|passage| self.visible.add(clipped(passage, LONGEST_PASSAGE), line));
    }

    pub fn calls(&self) -> usize {
        self.calls
    }

    pub fn has_differences(&self) -> bool {
        self.changed + self.new_facts.len() + self.dropped_facts.len() > 0
    }

    pub fn page(&self, lists_all: bool) -> Page {
        let mut page = Page::default();
        facts(&mut page, CAUTION, "Newly declared facts", &self.new_facts);
        self.automatic.show(&mut page, CAUTION, "New automatic retries", Order::Commonest, lists_all);
        self.advised.show(&mut page, CAUTION, "Newly advised retries", Order::Commonest, lists_all);
        self.visible.show(&mut page, CAUTION, "Newly visible text", Order::Longest, lists_all);
        facts(&mut page, STRONG, "Facts no longer declared", &self.dropped_facts);
        self.other.show(&mut page, STRONG, "Other changes", Order::Commonest, lists_all);
        page.line(STRONG, format_args!("{} of {} changed", self.changed, count(self.calls, "verdict")));
        page
    }
}

fn facts(page: &mut Page, style: Style, title: &str, facts: &[String]) {
    if !facts.is_empty() {
        page.line(style, title);
        facts.iter().for_each(|fact| _ = page.field("-", 1, PLAIN, fact));
        page.end_line();
    }
}

impl Section {
    fn add(&mut self, kind: String, line: u64) {
        self.0.entry(kind).or_default().push(line);
    }

    fn show(&self, page: &mut Page, style: Style, title: &str, order: Order, lists_all: bool) {
        let [most_kinds, most_lines] = if lists_all { [usize::MAX; 2] } else { [MOST_KINDS, MOST_LINES] };
        let mut kinds: Vec<_> = self.0.iter().collect();
        kinds.sort_by_key(|(kind, lines)| match order {
            Order::Commonest => (Reverse(lines.len()), lines.first()),
            Order::Longest => (Reverse(kind.len()), lines.first()),
        });
        let Some(width) = kinds.iter().map(|(_, lines)| count(lines.len(), "call").len()).max() else {
            return;
        };
        page.line(style, title);
        for (kind, lines) in kinds.iter().take(most_kinds) {
            let listed: Vec<_> = lines.iter().take(most_lines).map(u64::to_string).collect();
            let (plural, more) =
                (if lines.len() > 1 { "s" } else { "" }, if lines.len() > most_lines { ", …" } else { "" });
            page.field(&count(lines.len(), "call"), width, PLAIN, kind);
            page.field("", width, FAINT, format_args!("line{plural} {}{more}", listed.join(", ")));
        }
        if kinds.len() > most_kinds {
            page.line(FAINT, format_args!("  and {} more, which --all lists", kinds.len() - most_kinds));
        }
        page.end_line();
    }
}
