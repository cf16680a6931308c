//! Tells what a machine made up from what a person wrote.

use super::class::{ALNUM, Class, DIGIT, HEX, LETTER, LOWER, UPPER};
use super::{Cursor, Words, words};

/// Words with which a validator complains about a field.
static COMPLAINTS: Words<256> = words!(
    "must required invalid missing cannot can't should too least blank empty expected incorrect not no wrong expired
     revoked characters character chars match mismatch failed error denied unknown unauthorized forbidden malformed
     unsupported needs requires weak short long field mandatory doesn't isn't already rejected unable please minimum
     maximum ensure only provide provided found valid allowed exceeds exceeded disabled deprecated unset taken
     doit requis obligatoire invalide trop muss erforderlich fehlt nicht zu debe obligatorio requerido deve non"
);

static FUNCTION_WORDS: Words<256> = words!(
    "a an the is are was were be been has have had does do did can could may will would and or but if then than to of
     in on at by for from with without into as it its this that these those you your we our because while when which
     after before use see try check contains exists returned instead here there
     le la les est et de des du der die das ist und el los es y para por com il che"
);

/// What stands where a value is absent, or says what type it has.
static NON_VALUES: Words<128> = words!(
    "null nil none undefined true false yes no on off string str int integer number bool boolean object array optional
     redacted filtered hidden masked removed omitted secret password token include omit same-origin n/a set bearer
     basic"
);

pub fn is_common_word(word: &[u8]) -> bool {
    FUNCTION_WORDS.has(word) || COMPLAINTS.has(word)
}

/// A word as prose has it: letters alone, with no capital but the first.
pub fn is_plain_word(text: &[u8]) -> bool {
    matches!(text, [first, rest @ ..] if LETTER.has(*first) && LOWER.all(rest))
}

/// A remark about a field, such as `is too short`, and not its value.
pub fn is_complaint(text: &[u8]) -> bool {
    const PROSE: &Class = &LETTER.plus("'");
    let text = &text[..text.len().min(256)];
    let words = || text.split(|byte| b" .,_".contains(byte)).filter(|word| !word.is_empty());
    let is_sentence = words().count() > 2 && (text.ends_with(b".") || !text.is_ascii()) && words().any(is_common_word);
    let is_unspaced_script = text.iter().filter(|&&byte| byte >= 0xe0).count() * 6 > text.len();
    is_unspaced_script || !is_opaque(text) && (is_sentence || words().any(|it| PROSE.all(it) && COMPLAINTS.has(it)))
}

/// Nothing, a mask, a marker, a type name, or a template such as `<token>`, `${KEY}` and `YOUR_API_KEY`.
pub fn is_placeholder(text: &[u8]) -> bool {
    const MASK: &Class = &Class::of("*xX.#?-_ ");
    const VARIABLE: &Class = &UPPER.plus("_");
    const TEMPLATE: &Class = &LETTER.plus("_-. {}");
    match text {
        _ if MASK.all(text) || NON_VALUES.has(text) || Cursor::new(&text, 0).marker().is_some() => true,
        [b'<', name @ .., b'>'] | [b'$', b'{', name @ .., b'}'] => TEMPLATE.all(name) && !is_opaque(name),
        // Go and ODBC put real values in these brackets.
        [b'[', name @ .., b']'] | [b'{', name @ .., b'}'] => {
            NON_VALUES.has(name) || TEMPLATE.all(name) && !is_opaque(name) && !is_plain_word(name)
        }
        [b'$', name @ ..] => VARIABLE.all(name) || name.len() < 3,
        _ => text.get(..5).is_some_and(|start| start.eq_ignore_ascii_case(b"your_") || start == b"your-"),
    }
}

/// Whether some part of the text was drawn at random: it is no word, number or camel-cased name.
pub fn is_opaque(text: &[u8]) -> bool {
    is_uuid(text) || text.split(|&byte| !ALNUM.has(byte)).any(|run| run.len() >= 6 && !is_name(run))
}

fn is_name(run: &[u8]) -> bool {
    let mut next = Cursor::new(&run, 0);
    if let Some(end) = next.run(2, 20, UPPER) {
        next = end;
    } else {
        while let Some(end) = next.skip_up_to(1, UPPER).run(2, 20, LOWER) {
            next = end;
        }
    }
    next.skip_up_to(if next.at == 0 { 20 } else { 4 }, DIGIT).is_end()
}

pub fn is_uuid(text: &[u8]) -> bool {
    let is_dash = |index| matches!(index, 8 | 13 | 18 | 23);
    text.len() == 36
        && text.iter().enumerate().all(|(at, &byte)| if is_dash(at) { byte == b'-' } else { HEX.has(byte) })
}

/// Whether what starts here is given as an example of a format.
pub fn is_example(start: Cursor) -> bool {
    static INTRODUCTIONS: Words = words!("eg like example format");
    let previous = start.previous_word();
    INTRODUCTIONS.has(previous.text()) || previous.end.comes_after("e.g") || previous.end.comes_after("such as")
}
