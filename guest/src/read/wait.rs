//! How long the upstream asks to be left alone, in every spelling.

use std::time::{SystemTime, UNIX_EPOCH};

use errwarden_lanes::{contains, split_once};
use rustc_hash::FxHashMap;

use super::evidence::Evidence;
use super::reply::Reply;
use crate::words::{Word, is_one_of};

/// Longer waits are all alike, and this one is exact in every language's numbers.
const CENTURY_MS: f64 = 100.0 * 365.0 * 86_400_000.0;
/// A number of seconds past this is a point in Unix time.
const EPOCH_SECONDS: f64 = 1e9;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Wait {
    pub ms: u64,
    /// False when it also lasts until a date, and there is no clock to measure that by.
    pub is_exact: bool,
}

impl Wait {
    const UNMEASURED: Self = Self { ms: 0, is_exact: false };

    fn from_ms(ms: f64) -> Self {
        // Rounded up, but not for the error that 6.457 has in binary.
        Self { ms: (ms.clamp(0.0, CENTURY_MS) - 1e-6).ceil() as u64, is_exact: true }
    }

    /// The wait that undercuts neither.
    pub fn and(self, other: Self) -> Self {
        Self { ms: self.ms.max(other.ms), is_exact: self.is_exact && other.is_exact }
    }

    pub fn exact_ms(self) -> Option<u64> {
        self.is_exact.then_some(self.ms)
    }
}

pub fn gather(reply: &Reply, found: &mut Evidence) {
    let now = || reply.call.context.now_ms.map(|now| now as f64).or_else(|| date_ms(reply.headers.get("date")?));
    let until = |moment: f64| now().map_or(Wait::UNMEASURED, |now| Wait::from_ms(moment - now));
    let delay_or_date = |text: &str| duration(text, 1000).or_else(|| date_ms(text).map(until));

    for (name, value) in reply.headers.iter() {
        let wait = match name {
            // Repeats may have been joined with commas, which a date has too.
            "retry-after" | "x-retry-after" => {
                delay_or_date(value).or_else(|| value.split(',').filter_map(|it| duration(it, 1000)).max())
            }
            "retry-after-ms" | "x-ms-retry-after-ms" | "x-amz-retry-after" | "grpc-retry-pushback-ms" => {
                duration(value, 1)
            }
            _ => None,
        };
        wait.into_iter().for_each(|wait| found.note_wait(wait));
    }
    if let Some(wait) = in_words(&found.words) {
        found.note_wait(wait);
    }
    if found.wait.is_none() && reply.headers.iter().any(|(name, _)| is_of_a_limit(name)) {
        found.wait = window_reset(reply, found.status == Some(429), until);
    }
}

fn is_of_a_limit(header: &str) -> bool {
    contains(header, "ratelimit") || contains(header, "rate-limit")
}

/// When the rate limit that is used up starts afresh. These headers come with every reply, so the others say nothing.
fn window_reset(reply: &Reply, is_throttled: bool, until: impl Fn(f64) -> Wait) -> Option<Wait> {
    let of_limits = || reply.headers.iter().filter(|(name, _)| is_of_a_limit(name));
    let by_name: FxHashMap<_, _> = of_limits().collect();
    let reset = |(name, value): (&str, &str)| {
        if name == "ratelimit" {
            return structured_reset(value);
        }
        let (before, after) = split_once(name, "reset")?;
        let remaining = by_name.get([before, "remaining", after.trim_end_matches("-after")].concat().as_str());
        remaining.map_or(is_throttled, |left| number(left) == Some(0.0)).then_some(())?;
        match number(value) {
            Some(ms) if ms > EPOCH_SECONDS * 1000.0 => Some(until(ms)),
            Some(seconds) if seconds > EPOCH_SECONDS => Some(until(seconds * 1000.0)),
            _ => duration(value, 1000).or_else(|| date_ms(value).map(&until)),
        }
    };
    of_limits().filter_map(reset).reduce(Wait::and)
}

/// `"burst";r=0;t=40`, in the spellings of the several drafts.
fn structured_reset(value: &str) -> Option<Wait> {
    let (mut is_used_up, mut wait) = (false, None);
    for (name, value) in value.split([';', ',']).filter_map(|parameter| parameter.trim_ascii().split_once('=')) {
        match name {
            "r" | "a" | "remaining" => is_used_up = value == "0",
            "t" | "w" | "reset" if is_used_up => wait = wait.max(duration(value, 1000)),
            _ => {}
        }
    }
    wait
}

/// `30` in units of so many milliseconds, `1.5s`, `6m0s` or `00:00:30`.
pub fn duration(text: &str, unit: u16) -> Option<Wait> {
    let text = text.trim_ascii();
    let on_a_clock = || text.split(':').try_fold(0.0, |sum, part| Some(sum * 60.0 + number(part)? * 1000.0));
    number(text)
        .map(|count| count * f64::from(unit))
        .or_else(|| with_units(text))
        .or_else(on_a_clock)
        .map(Wait::from_ms)
}

fn with_units(mut text: &str) -> Option<f64> {
    let mut sum = None;
    while !text.is_empty() {
        let (count, rest) = text.split_at(text.find(|letter: char| letter.is_ascii_alphabetic())?);
        let (unit, rest) = rest.split_at(rest.find(|letter: char| letter.is_ascii_digit()).unwrap_or(rest.len()));
        (sum, text) = (Some(sum.unwrap_or(0.0) + number(count.trim_ascii())? * unit_ms(unit.trim_ascii())?), rest);
    }
    sum
}

fn unit_ms(unit: &str) -> Option<f64> {
    Some(match unit.to_ascii_lowercase().as_str() {
        "ms" | "millis" | "millisecond" | "milliseconds" => 1.0,
        "s" | "sec" | "secs" | "second" | "seconds" => 1000.0,
        "m" | "min" | "mins" | "minute" | "minutes" => 60_000.0,
        "h" | "hr" | "hrs" | "hour" | "hours" => 3_600_000.0,
        "d" | "day" | "days" => 86_400_000.0,
        _ => return None,
    })
}

/// A plain decimal. The standard parser reads much more, with a table that would add 4% to the engine's size.
fn number(text: &str) -> Option<f64> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let digits =
        |text: &str| text.chars().try_fold(0.0, |sum, digit| Some(sum * 10.0 + f64::from(digit.to_digit(10)?)));
    let fraction = fraction.get(..9).unwrap_or(fraction);
    let value = digits(whole)? + digits(fraction)? / f64::from(10_u32.pow(fraction.len().min(9) as u32));
    (!whole.is_empty() || !fraction.is_empty()).then_some(value)
}

fn date_ms(text: &str) -> Option<f64> {
    let in_utc = text.strip_suffix("+00:00").unwrap_or(text);
    let moment: SystemTime =
        httpdate::parse_http_date(text).ok().or_else(|| humantime::parse_rfc3339_weak(in_utc).ok())?;
    Some(moment.duration_since(UNIX_EPOCH).ok()?.as_millis() as f64)
}

/// "Retry in 21.4s", "wait 1 minute and 30 seconds", "try again in an hour".
fn in_words(words: &[Word]) -> Option<Wait> {
    let cues = words.iter().enumerate().filter(|(_, word)| {
        is_one_of!(word, "retry" | "again" | "wait" | "available" | "reset" | "resets" | "retry_after" | "back")
    });
    let after_cue = |(place, cue): (usize, &Word)| {
        let is_filler = |word: &&Word| {
            is_one_of!(word, "in" | "after" | "for" | "at" | "least" | "about" | "approximately" | "off" | "request")
                || is_one_of!(word, "the" | "your" | "this" | "another")
        };
        let fillers = words[place + 1..].iter().take(4).take_while(is_filler).count();
        let (introduction, mut rest) = words[place + 1..].split_at(fillers);
        let needs_no_unit = is_one_of!(cue, "retry_after") || introduction.iter().any(|word| is_one_of!(word, "after"));
        let mut sum = None;
        while let [first, second, ..] = rest {
            let count = number(first.text).or(is_one_of!(first, "a" | "an" | "one").then_some(1.0));
            let (ms, length) = match count.zip(unit_ms(second.text)) {
                Some((count, unit)) => (count * unit, 2),
                None if let Some(ms) = with_units(first.text) => (ms, 1),
                None if let Some(count) = number(first.text).filter(|_| needs_no_unit && sum.is_none()) => {
                    (count * 1000.0, 1)
                }
                None if is_one_of!(first, "and") && sum.is_some() => (0.0, 1),
                None => break,
            };
            (sum, rest) = (Some(sum.unwrap_or(0.0) + ms), &rest[length..]);
        }
        sum.map(Wait::from_ms)
    };
    cues.filter_map(after_cue).max()
}
