//! What stands between a name and its value.

use crate::text::class::{ALNUM, BLANK, Class, DOTTED, IDENTIFIER, LABEL, LETTER, QUOTE, SPACE};
use crate::text::looks::is_opaque;
use crate::text::{Cursor, Word, Words, words};

/// How a value is tied to its name. The looser the tie, the more the value must look like a secret.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tie {
    /// `?name=value`
    Query,
    /// `name=value`, `"name": "value"`, `<name>value`, `--name value`
    Assigned,
    /// `name: value`, which is also how a complaint about the field begins.
    Colon,
    /// "the name is value"
    Sentence,
}

/// What ties a value to this name, and where the value starts.
pub fn tie(name: Word<'_>) -> Option<(Tie, Cursor<'_>)> {
    const CLOSERS: &Class = &QUOTE.plus("])");
    let closed = name.end.skip_up_to(2, CLOSERS);
    let (next, is_quoted) = (closed.blanks(), name.end.sees(QUOTE));
    if let Some(start) = element_content(name) {
        Some((Tie::Assigned, start))
    } else if let Some(start) = next.any_of(&["=>", ":=", "==", "="]) {
        let is_query = matches!(name.start.before(), b'?' | b'&' | b'#');
        // In `password= user=bob` the value is empty.
        let is_spaced = next.at > closed.at || start.before() == b'>';
        Some((
            if is_query { Tie::Query } else { Tie::Assigned },
            if is_spaced { start.skip_up_to(32, SPACE) } else { start },
        ))
    } else if let Some(colon) = next.any_of(&[":", "："]) {
        let start =
            Some(colon.skip_up_to(32, SPACE)).filter(|it| is_quoted && it.sees(QUOTE)).unwrap_or(colon.blanks());
        let is_dump =
            is_quoted && start.sees(QUOTE) || start.at == colon.at && name.start.follows(const { &Class::of("{[") });
        colon
            .only_if(!colon.starts_with(":") && !colon.starts_with("//") && name.start.before() != b':' || is_quoted)?;
        Some((
            if is_dump { Tie::Assigned } else { Tie::Colon },
            start.any_of(&["|\n", "|-\n", ">-\n"]).map_or(start, Cursor::blanks),
        ))
    } else if name.start.before() == b'-' && !name.start.step_back(1).follows(ALNUM) {
        // `--password x`, or `['--password', 'x']` as Python prints a command.
        let start = closed.optional(",").some(BLANK)?;
        Some((Tie::Colon, start.only_if(!start.skip_up_to(1, QUOTE).starts_with("-"))?))
    } else if is_quoted && matches!(name.start.step_back(1).optional("b").back_up_to(1, LETTER).before(), b'(' | b'[') {
        // A pair, `('password', 'x')`, and not a list of names.
        let start = closed.literal(",")?.blanks();
        let value = start.optional("b").quoted(256)?;
        Some((
            Tie::Sentence,
            start.only_if(matches!(value.end.step(1).peek(), b')' | b']') && is_opaque(value.text()))?,
        ))
    } else {
        None
    }
}

/// The content of `<ns:Name attributes>`, if a closing tag or the end of the text follows it.
fn element_content(name: Word<'_>) -> Option<Cursor<'_>> {
    let open = if name.start.before() == b':' { name.start.step_back(1).back_up_to(16, LABEL) } else { name.start };
    open.only_if(open.before() == b'<')?;
    let start = name.end.until(256, |it| matches!(it.peek(), b'>' | b'<')).literal(">")?.optional("<![CDATA[");
    let end = start.until(256, |it| matches!(it.peek(), b'<' | b' '));
    start.only_if(end.peek() != b' ' || end.until(256, |it| it.peek() == b'<').starts_with("</"))
}

/// Where the name is itself a value, and the secret follows under a label: `name="password" value="x"`, Spring's
/// `field 'password': rejected value [x]`, pydantic's `password ... input_value='x'`, a multipart form's field,
/// PHP's `serialize`, and the password of `auth=('user', 'x')`.
pub fn value_of_pair(name: Word<'_>) -> Option<Cursor<'_>> {
    const BETWEEN: &Class = &SPACE.plus("\"',:<");
    static LABELS: Words = words!("value rejectedValue rejected_value attemptedValue input content");
    if let Some(line) = name.end.newline().filter(|_| name.start.starts_line()) {
        let label = line.until(200, |it| it.ends_line() || it.starts_with("input_value="));
        return label.literal("input_value=").filter(|start| start.sees(QUOTE));
    }
    if name.start.comes_after("; name=\"") {
        return name.end.literal("\"")?.newline()?.newline();
    }
    if let Some(length) = name.end.literal("\";s:") {
        return length.number()?.literal(":");
    }
    if name.end.step_back(4).keyword("auth").is_some() {
        let user = name.end.optional("=").literal("(")?.quoted(64)?;
        return Some(user.end.step(1).literal(",")?.blanks());
    }
    let closing_tag = name.end.literal("</").and_then(|tag| tag.run(1, 32, LETTER)?.literal(">"));
    let name_end = closing_tag.or(name.end.only_if(name.end.sees(QUOTE) || name.end.newline().is_some()))?;
    let label = name_end.skip_up_to(24, BETWEEN).optional("rejected ").word(IDENTIFIER);
    label.end.only_if(LABELS.has(label.text()))?;
    let next = label.end.skip_up_to(1, QUOTE).blanks();
    next.any_of(&[":", "=", ">"]).map(Cursor::blanks).or(next.only_if(next.peek() == b'['))
}

/// Past the words that can stand between a noun and its value: "key provided: ", "password is ".
pub fn after_fillers(noun_end: Cursor<'_>) -> Option<Cursor<'_>> {
    const BETWEEN: &Class = &BLANK.plus(":=(#");
    static FILLERS: Words<128> = words!(
        "is was provided supplied given value of used received got sent passed invalid expired revoked not valid found
         rejected incorrect wrong has been set to name number no on ending in failed mismatch expected ist est es"
    );
    let mut next =
        noun_end.any_of(&["は", "为", "是", "「"]).or_else(|| noun_end.some(BLANK).or(noun_end.literal(": ")))?;
    for _ in 0..5 {
        next = next.skip_up_to(4, BETWEEN);
        let word = next.word(LABEL);
        if let Some(owner) = next.literal("for ") {
            let owner_end = owner.optional("user ").skip_up_to(64, const { &DOTTED.plus("@'\"") });
            return owner_end.any_of(&[": ", " is ", " was "]);
        }
        if !FILLERS.has(word.text()) {
            break;
        }
        next = word.end;
    }
    Some(next)
}
