//! Personal data that has a form of its own: mail addresses, phone numbers, cards, IBANs and national ids.

use crate::scan::Scan;
use crate::text::class::{ALNUM, Class, DIGIT, DOTTED, LABEL, LETTER, UPPER};
use crate::text::looks::is_example;
use crate::text::{Cursor, Word, Words, words};
use crate::{Kind, path};

/// The mail address around an `@`.
pub fn email(scan: &mut Scan, at_sign: Cursor) -> Option<()> {
    const LOCAL: &Class = &DOTTED.plus("+'");
    /// Mailboxes that an error sends the reader to, and git's login.
    static ROLES: Words = words!("support help helpdesk sales abuse security noreply no-reply postmaster git");
    let mut start = at_sign;
    while at_sign.at - start.at < 64 {
        start = match start.passed() {
            [.., b'.', b'.'] => break,
            _ if start.follows(LOCAL) => start.step_back(1),
            [.., _, _] if is_letter(start.step_back(2)) => start.step_back(2),
            _ => break,
        };
    }
    start = start.skip_up_to(at_sign.at - start.at, const { &Class::of(".'-+") });

    let domain = at_sign.step(1);
    let mut end = domain;
    while end.at - domain.at < 255 && (end.sees(DOTTED) && !end.starts_with("..") || is_letter(end)) {
        end = end.step(if end.sees(DOTTED) { 1 } else { 2 });
    }
    end = end.trim(domain, const { &Class::of(".-") });
    let mut labels = domain.to(end).split(|&byte| byte == b'.');
    let (first, zone) = (labels.next()?, labels.next_back()?);
    let is_version =
        DIGIT.all(first.strip_prefix(b"v").unwrap_or(first)) && (first.len() < 3 || labels.next().is_some());
    let is_zone =
        zone.len() >= 2 && !DIGIT.any(zone) && (zone.len() == 2 && first != b"2x" || !path::is_extension(zone));
    end.only_if(is_zone && !is_version && !ROLES.has(start.to(at_sign)) && !is_example(start))?;
    scan.hide(start.only_if(start.at < at_sign.at)?, end, Kind::Personal, "email")
}

/// A letter of two bytes: accented Latin, Greek or Cyrillic. Scripts with longer ones put no space before an address.
fn is_letter(start: Cursor) -> bool {
    matches!(start.rest(), [0xc3..=0xd4, 0x80..=0xbf, ..])
}

/// A phone number that starts with `+` and its country, or with an area code in brackets.
pub fn phone(scan: &mut Scan, start: Cursor) -> Option<()> {
    const SEPARATOR: &Class = &Class::of(" -.()");
    let mut end = start.step(1).only_if(start.step(1).sees(DIGIT) && !start.follows(ALNUM))?;
    if start.peek() == b'(' {
        end = end.run(2, 4, DIGIT)?.literal(")")?.optional(" ").run(3, 5, DIGIT)?.one(SEPARATOR)?.run(4, 4, DIGIT)?;
    } else {
        let mut digits = 0;
        while let group = end.skip_up_to(2, SEPARATOR).word(DIGIT)
            && group.len() > 0
            && digits + group.len() <= 15
            && (digits < 11 || group.start.at == end.at + 1 && group.len() > 1)
        {
            (end, digits) = (group.end, digits + group.len());
        }
        let is_decimal = start.to(end).iter().filter(|&&byte| !DIGIT.has(byte)).eq(b"+.");
        end.only_if(digits >= 9 && !is_decimal && !start.starts_with("+0"))?;
    }
    end.only_if(!end.sees(ALNUM) && !is_example(start))?;
    scan.hide(start, end, Kind::Personal, "phone")
}

/// Numbers that are personal by their grouping alone. `0` stands for a digit.
const FORMATS: [(&str, &str); 7] = [
    ("000-00-0000", "national_id"),
    ("000.000.000-00", "national_id"),
    ("000-000-0000", "phone"),
    ("000.000.0000", "phone"),
    ("0-000-000-0000", "phone"),
    ("000-0000-0000", "phone"),
    ("00 00 00 00 00", "phone"),
];

/// A word that starts with a digit.
pub fn number(scan: &mut Scan, word: Word) -> Option<()> {
    /// What else has numbers that can pass a checksum or fit a format.
    static IDS: Words =
        words!("order invoice tracking parcel shipment sku part ticket ref reference id imei isbn serial");
    let start = word.start.only_if(word.len() >= 9 || word.end.peek() == b' ' && word.end.step(1).sees(DIGIT))?;
    let (end, rule) = card(start).map(|end| (end, "card")).or_else(|| formatted(start))?;
    let noun = start.previous_words(2).find(|word| !word.eq_ignore_ascii_case(b"number")).unwrap_or_default();
    end.only_if(
        !end.sees(LABEL) && (!IDS.has(noun) || is_called_personal(start)) && (rule == "card" || !is_example(start)),
    )?;
    scan.hide(start, end, Kind::Personal, rule)
}

fn formatted(start: Cursor<'_>) -> Option<(Cursor<'_>, &'static str)> {
    let fits = |format: &str| {
        let text = start.to(start.step(format.len()));
        text.iter().map(|&byte| if DIGIT.has(byte) { b'0' } else { byte }).eq(format.bytes())
    };
    let &(format, rule) = FORMATS.iter().find(|(format, _)| fits(format))?;
    // No such number starts with zeros, only French ones come in pairs, and toll-free lines belong to companies.
    let is_impersonal = start.optional("1-").any_of(&["00", "800-", "888-", "877-", "866-"]).is_some()
        && rule == "phone"
        || format.contains(' ') && start.peek() != b'0';
    (!is_impersonal).then_some((start.step(format.len()), rule))
}

/// A number that an issuer could have given out, by its first digits, length and Luhn checksum.
fn card(start: Cursor<'_>) -> Option<Cursor<'_>> {
    const SEPARATOR: &Class = &Class::of(" -");
    let (mut digits, mut count, mut next) = ([0; 19], 0, start);
    loop {
        let group = next.word(DIGIT);
        digits.get_mut(count..count + group.len()).filter(|_| group.len() >= 3)?.copy_from_slice(group.text());
        count += group.len();
        let is_issued = match digits[..count] {
            [b'3', b'4' | b'7', ..] => count == 15,
            [b'3', b'0' | b'6' | b'8', ..] => count == 14,
            [b'4', ..] | [b'6', b'2', ..] => count == 16 || matches!(count, 13 | 19) && is_called_personal(start),
            [b'5', b'0'..=b'8', ..] | [b'2', b'2'..=b'7', ..] | [b'3', b'5', ..] | [b'6', ..] => count == 16,
            _ => false,
        };
        if is_issued && passes_luhn(&digits[..count]) {
            return Some(group.end);
        }
        next = group.end.one(SEPARATOR)?;
    }
}

fn is_called_personal(start: Cursor) -> bool {
    static OWNERS: Words = words!("card visa pan tax national ssn");
    start.previous_words(2).any(|word| OWNERS.has(word))
}

fn passes_luhn(digits: &[u8]) -> bool {
    let weighted =
        digits.iter().rev().zip([1, 2].iter().cycle()).map(|(digit, weight)| u32::from(digit - b'0') * weight);
    weighted.map(|product| product / 10 + product % 10).sum::<u32>() % 10 == 0
}

/// An IBAN, compact or in groups of four, whose check digits are right.
pub fn iban(scan: &mut Scan, word: Word) -> Option<()> {
    const ACCOUNT: &Class = &UPPER.plus("0123456789");
    let account = word.start.one(UPPER)?.one(UPPER)?.one(DIGIT)?.one(DIGIT)?;
    let append = |remainder: u32, &byte: &u8| {
        let value = char::from(byte).to_digit(36).unwrap_or(0);
        (remainder * if LETTER.has(byte) { 100 } else { 10 } + value) % 97
    };
    let (mut end, mut length, mut remainder, mut longest) = (account, 4, 0, None);
    while let group = end.skip_up_to(1, const { &Class::of(" -") }).word(ACCOUNT)
        && group.len() > 0
        && length + group.len() <= 34
        && !group.end.sees(ALNUM)
    {
        (end, length, remainder) = (group.end, length + group.len(), group.text().iter().fold(remainder, append));
        if length >= 15 && word.start.to(account).iter().fold(remainder, append) == 1 {
            longest = Some(end);
        }
    }
    scan.hide(word.start, longest?, Kind::Personal, "iban")
}
