//! Values that are sensitive because of the name in front of them, in a dump, a URL, a command line or a sentence.

mod extent;
mod fit;
mod tie;

use extent::{bare, enclosed, unwrapped};
use fit::fits;
use tie::{Tie, after_fillers, tie, value_of_pair};

use crate::credential::header;
use crate::names::{self, Role};
use crate::scan::Scan;
use crate::text::class::{ALNUM, DOTTED, GAP, QUOTE, UPPER};
use crate::text::looks::{is_common_word, is_example, is_plain_word};
use crate::text::{Cursor, Word, Words, words};
use crate::{Kind, host};

/// The kind and rule for a field of a JSON object, judged by its name and its string value together.
///
/// Beyond [`key_kind`](crate::key_kind), it knows that `"key"` holds a credential if the value looks random, that
/// `"phone"` is personal if it holds a number, and that `"password": "is too short"` holds none.
pub fn field_kind(key: &str, value: &str) -> Option<(Kind, &'static str)> {
    let role = names::role(key.as_bytes(), || b"")?;
    fits(role, Tie::Assigned, value.as_bytes()).then(|| role.finding())
}

/// Hides the value that `name` introduces, if it is a sensitive name.
pub fn value(scan: &mut Scan, name: Word) -> Option<()> {
    name.start.only_if(name.start.at >= scan.read.value.max(scan.read.userinfo))?;
    let word_before = || if name.start.before() == b' ' { name.start.previous_word().text() } else { &[] };
    let remnant = || name.start.comes_after("...").then(|| names::role_of_remnant(name.text()))?;
    let role = names::role(name.text(), word_before).or_else(remnant).or_else(|| role_in_sentence(name))?;
    if matches!(role, Role::Trace | Role::Sql) {
        return None;
    }
    if let Some(start) = value_of_pair(name) {
        hide(scan, role, Tie::Assigned, start);
    }
    if let Some((tie, start)) = tie(name) {
        // In a sentence, `pass` is a verb or a round.
        let is_password = name.is("pass") && (tie != Tie::Colon || start.sees(QUOTE));
        if hide(scan, if is_password { Role::Password } else { role }, tie, start).is_some() {
            return Some(());
        }
    }
    hide(scan, role, Tie::Sentence, after_fillers(name.end)?)
}

/// Nouns that name a number in a sentence, and too much else as a key.
fn role_in_sentence(name: Word) -> Option<Role> {
    let is_personal = match name.start.previous_word() {
        previous if name.is("account") => previous.is("bank"),
        previous if name.is("license") || name.is("licence") => previous.is("s") || previous.is("driving"),
        _ => false,
    };
    is_personal.then_some(Role::Contact)
}

/// The same for a name in another script, found from the `:` or `=` after it.
pub fn in_another_script(scan: &mut Scan, separator: Cursor) -> Option<()> {
    const PASSWORDS: [&str; 7] = ["パスワード", "密码", "密碼", "비밀번호", "ароль", "ontraseña", "asło"];
    const TOKENS: [&str; 6] = ["トークン", "APIキー", "密钥", "令牌", "토큰", "окен"];
    let name_end = separator.back_up_to(1, QUOTE);
    name_end.only_if(!name_end.step_back(3).to(name_end).is_ascii() && separator.at >= scan.read.value)?;
    let is_among = |names: &[&str]| names.iter().any(|name| name_end.comes_after(name));
    let role = if is_among(&PASSWORDS) { Role::Password } else { is_among(&TOKENS).then_some(Role::Token)? };
    hide(scan, role, Tie::Colon, separator.any_of(&[":", "=", "："])?.blanks())
}

/// Reads the value at `start`, and hides it if it is what the name promised.
fn hide(scan: &mut Scan, role: Role, tie: Tie, start: Cursor) -> Option<()> {
    start.only_if(start.at >= scan.read.value && start.marker().is_none())?;
    let start = unwrapped(start);
    let quoted = start.quoted(usize::MAX);
    let inner = quoted.map_or(start, |value| value.start);
    match role {
        Role::Host => {
            let stands_alone = tie == Tie::Colon && !inner.word(DOTTED).end.starts_with(" ");
            return host::named(scan, inner, tie == Tie::Assigned || quoted.is_some() || stands_alone);
        }
        Role::Cookie if header::cookies(scan, inner).is_some() => return Some(()),
        Role::Authorization | Role::Token | Role::Doubtful
            if header::credentials(scan, inner, role == Role::Authorization).is_some() =>
        {
            return Some(());
        }
        _ => {}
    }
    let value = quoted.or_else(|| enclosed(start)).unwrap_or_else(|| bare(role, tie, start));
    let is_advice = tie == Tie::Colon && quoted.is_none() && starts_sentence(value.start);
    // Quotes set a password apart from the sentence around it.
    let tie = if quoted.is_some() && role == Role::Password && start.follows(GAP) { Tie::Assigned } else { tie };
    if is_advice
        || !fits(role, tie, value.text())
        || role != Role::Password && role != Role::Token && is_example(value.start)
    {
        // A short value may hold another name and value. A long one is not read twice.
        scan.read.value = scan.read.value.max(value.end.at.saturating_sub(256));
        return None;
    }
    scan.read.value = value.end.at;
    let (kind, rule) = role.finding();
    scan.hide(value.start, value.end, kind, rule)
}

/// "visit the portal" and "Mindestens 8 Zeichen" do; a password in "sunshine is too weak" does not.
fn starts_sentence(start: Cursor) -> bool {
    static OBJECT_STARTS: Words = words!("the a an your this at to one");
    let first = start.word(ALNUM);
    let Some(second) = first.end.literal(" ").map(|next| next.word(ALNUM)) else { return false };
    let goes_on = start.sees(UPPER) && second.len() > 0 && !is_common_word(second.text()) && second.end.peek() == b' ';
    is_plain_word(first.text()) && (goes_on || OBJECT_STARTS.has(second.text()))
}
