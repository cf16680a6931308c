//! SQL statements, their bound values, and the rows and fragments that databases echo.
//!
//! The verbs of SQL are English too, so a statement has to parse a little. In capitals, less of it has to.

use crate::Kind;
use crate::scan::Scan;
use crate::text::class::{BLANK, Class, DIGIT, IDENTIFIER, LETTER, QUOTE, SPACE, UPPER};
use crate::text::looks::{is_common_word, is_placeholder, is_plain_word};
use crate::text::{Cursor, Word, Words, words};

const NAME: &Class = &IDENTIFIER.plus(".\"`[]$#@\\");

/// Words with which a statement goes on in a new line.
static CLAUSES: Words<128> = words!(
    "select from where and or join left right inner outer full cross on group order having limit offset values set
     returning union case when then else end for with insert update delete"
);

/// Words with which the sentence around a statement resumes.
static PROSE: Words = words!(
    "failed fails because returned timed took violates violated was has caused exceeded raised could cannot due but"
);

/// The statement that starts with this verb.
pub fn statement(scan: &mut Scan, verb: Word) -> Option<()> {
    let next = verb.end.only_if(verb.start.at >= scan.read.sql)?.run(1, 64, SPACE)?;
    let is_shouted = UPPER.all(verb.text());
    match verb.text() {
        [b's' | b'S', ..] => select(next, is_shouted, verb.text() == b"Select"),
        [b'u' | b'U', ..] => update(next),
        [b'w' | b'W', ..] => with(next),
        _ if verb.is("delete") => delete(next, is_shouted),
        [b'i' | b'I' | b'm' | b'M' | b'r' | b'R', ..] => insert(next, is_shouted),
        _ => definition(next, is_shouted),
    }?;
    hide_statement(scan, verb)
}

/// `CALL refund(7)` or `EXEC dbo.charge @card = 1`.
pub fn procedure(scan: &mut Scan, verb: Word) -> Option<()> {
    let routine = verb.end.only_if(UPPER.all(verb.text()) && verb.start.at >= scan.read.sql)?.literal(" ")?;
    name(routine)?.any_of(&["(", "@"]).filter(|it| it.before() == b'@' || it.step_back(1).follows(NAME))?;
    hide_statement(scan, verb)
}

fn hide_statement(scan: &mut Scan, verb: Word) -> Option<()> {
    let end = statement_end(verb.start);
    scan.read.sql = end.at;
    scan.hide(verb.start, end, Kind::Sql, "statement")
}

fn keyword<'a>(at: Cursor<'a>, keyword: &str) -> Option<Cursor<'a>> {
    Some(at.keyword(keyword)?.skip_up_to(64, SPACE))
}

fn any_keyword<'a>(at: Cursor<'a>, keywords: &[&str]) -> Option<Cursor<'a>> {
    keywords.iter().find_map(|it| keyword(at, it))
}

/// Past the name of a table or column, which no article or verb is.
fn name(start: Cursor<'_>) -> Option<Cursor<'_>> {
    static NOUNS: Words = words!("statement statements clause clauses query queries command permission privilege");
    let name = start.word(NAME);
    let is_name = name.len() == 1 || LETTER.any(name.text()) && !is_common_word(name.text()) && !NOUNS.has(name.text());
    name.end.skip_up_to(64, SPACE).only_if(is_name && start.marker().is_none())
}

/// Past a table, its alias if it has one, and `clause`.
fn table_then<'a>(table: Cursor<'a>, clause: &str) -> Option<Cursor<'a>> {
    let next = name(table)?;
    keyword(next, clause).or_else(|| keyword(name(keyword(next, "as").unwrap_or(next))?, clause))
}

fn condition(start: Cursor<'_>) -> Option<Cursor<'_>> {
    let next = start.optional("(").word(NAME).end.blanks();
    next.any_of(&["=", "<", ">", "!=", "(", "in (", "is null", "is not null", "like '"])
}

fn select(list: Cursor<'_>, is_shouted: bool, opens_sentence: bool) -> Option<Cursor<'_>> {
    const EXPRESSION: &Class = &NAME.plus("*':");
    let mut next = keyword(list, "distinct").unwrap_or(list);
    next = keyword(next, "top").and_then(Cursor::number).map_or(next, Cursor::blanks);
    let (mut is_code, mut items) = (is_shouted, 0);
    let table = loop {
        let item = next.word(EXPRESSION);
        let end = item.end.only_if(item.end.peek() == b'(').and_then(|open| open.bracketed(256)).unwrap_or(item.end);
        end.only_if(end.at > next.at && (item.len() == 1 || !is_common_word(item.text())))?;
        is_code |=
            end.at > item.end.at || item.text().iter().any(|byte| b"*_.`".contains(byte)) && !item.end.comes_after(".");
        next = end.skip_up_to(64, SPACE);
        next = keyword(next, "as").and_then(name).unwrap_or(next);
        items += 1;
        if let Some(table) = keyword(next, "from").or_else(|| keyword(name(next).filter(|_| is_code)?, "from")) {
            break table;
        }
        // A list this long, or this far from English, needs no FROM.
        let is_computed = next.any_of(&["WHEN ", "+ ", "|| ", "OVER "]).is_some() || end.at > item.end.at;
        if is_shouted && (items > 1 || is_computed) || is_code && items > 4 && !opens_sentence {
            return Some(next);
        }
        next = next.literal(",").filter(|_| items < 16)?.skip_up_to(64, SPACE);
    };
    let is_quoted_or_snake = table.word(NAME).text().iter().any(|byte| b"_\"`".contains(byte));
    let filtered = || condition(table_then(table, "where")?).or_else(|| table_then(table, "limit")?.number());
    table
        .literal("(")
        .or_else(|| name(table))
        .filter(|_| (is_code || is_quoted_or_snake) && !opens_sentence)
        .or_else(filtered)
}

fn insert(next: Cursor<'_>, is_shouted: bool) -> Option<Cursor<'_>> {
    let next = any_keyword(next, &["ignore", "or replace", "or ignore"]).unwrap_or(next);
    let rest = name(keyword(next, "into")?)?;
    let columns = || name(rest.literal("(")?.skip_up_to(64, SPACE))?.any_of(&[",", ") values", ") select"]);
    rest.only_if(is_shouted)
        .or_else(columns)
        .or_else(|| keyword(rest, "values")?.literal("("))
        .or_else(|| keyword(rest, "select"))
}

fn update(table: Cursor<'_>) -> Option<Cursor<'_>> {
    table_then(table, "set")?.run(1, 128, NAME)?.blanks().literal("=")
}

fn delete(next: Cursor<'_>, is_shouted: bool) -> Option<Cursor<'_>> {
    let table = keyword(next, "from")?;
    name(table)
        .filter(|_| is_shouted || table.sees(QUOTE) && table.peek() != b'\'')
        .or_else(|| condition(table_then(table, "where")?))
}

fn with(next: Cursor<'_>) -> Option<Cursor<'_>> {
    let query = keyword(name(keyword(next, "recursive").unwrap_or(next))?, "as")?.literal("(")?;
    any_keyword(query.skip_up_to(64, SPACE), &["select", "insert", "update", "delete"])
}

fn definition(next: Cursor<'_>, is_shouted: bool) -> Option<Cursor<'_>> {
    const OBJECTS: &[&str] = &["table", "index", "unique index", "view", "user", "role", "schema", "database"];
    let object = any_keyword(keyword(next, "or replace").unwrap_or(next), OBJECTS)?;
    let guarded = any_keyword(object, &["if not exists", "if exists"]);
    let rest = name(guarded.unwrap_or(object))?;
    let has_columns = || name(name(rest.literal("(")?.skip_up_to(64, SPACE))?);
    rest.only_if(is_shouted || guarded.is_some())
        .or_else(|| any_keyword(rest, &["add column", "add constraint", "drop column"]))
        .or_else(|| next.keyword("table").and(has_columns()))
}

/// Where the statement stops and the message around it goes on.
fn statement_end(start: Cursor<'_>) -> Cursor<'_> {
    let opener = start.back_up_to(8, SPACE).before();
    // Laravel and SQLAlchemy put it in brackets, with values that may hold any words.
    let is_bracketed = opener == b'[' || start.comes_after("SQL: ");
    let (mut next, mut depth) = (start, 0);
    loop {
        match next.peek() {
            b'(' | b'[' => depth += 1,
            b')' | b']' if depth == 0 => break,
            b')' | b']' => depth -= 1,
            quote @ (b'\'' | b'"' | b'`') => {
                match closing_quote(next).filter(|_| quote != opener || opens_literal(next)) {
                    Some(close) => next = close,
                    None if quote == opener || next.step(1).any_of(&["}", ","]).is_some() => break,
                    None => {}
                }
            }
            _ if next.is_end() || next.ends_line() && !continues(next, depth) => break,
            b';' if depth == 0 => break,
            b':' | b'.' | b' ' | b'<' if depth == 0 && !is_bracketed && resumes_prose(next) => break,
            _ => {}
        }
        next = next.step(1);
    }
    next.trim(start, const { &SPACE.plus(",") })
}

fn closing_quote(open: Cursor<'_>) -> Option<Cursor<'_>> {
    let close = open.step(1).until(512, |it| it.peek() == open.peek() || it.peek() == b'\n');
    close.only_if(close.peek() == open.peek() && (!open.follows(IDENTIFIER) || open.step_back(1).follows(BLANK)))
}

/// Whether a quote like the one around the statement opens a name or value inside it.
fn opens_literal(quote: Cursor) -> bool {
    quote.follows(const { &BLANK.plus("=(,.\\") }) && quote.step(1).sees(const { &IDENTIFIER.plus("%$+{") })
}

fn continues(line_end: Cursor, depth: usize) -> bool {
    let next = line_end.skip_up_to(128, SPACE);
    let first = next.word(IDENTIFIER);
    let previous = line_end.back_up_to(2, SPACE);
    let is_open = depth > 0
        || previous.before() == b','
        || previous.follows(LETTER) && CLAUSES.has(previous.previous_word().text());
    let is_clause = CLAUSES.has(first.text()) && !(first.start.sees(UPPER) && is_plain_word(first.text()));
    next.at > line_end.at && !next.starts_with("at ") && first.end.peek() != b':' && (is_open || is_clause)
}

fn resumes_prose(at: Cursor) -> bool {
    match at.rest() {
        [b':' | b'.', b' ' | b'\n', ..] | [b'.'] => at.before() != b'.',
        [b'<', ..] => at.starts_with("</") || at.starts_with("<br"),
        // Knex appends the cause after a dash, and subtraction has no second word.
        [b' ', b'-', b' ', ..] => {
            let first = at.step(3).word(IDENTIFIER);
            let second = first.end.optional(":").blanks().word(LETTER);
            first.start.sees(LETTER) && second.len() > 0 && !CLAUSES.has(second.text())
        }
        [b' ', ..] => {
            let word = at.step(1).word(IDENTIFIER);
            PROSE.has(word.text()) && condition(word.start).is_none()
                || at.any_of(&[" -- PARAMETERS", " is not allowed", " is invalid"]).is_some()
        }
        _ => false,
    }
}

/// Data that a database or its driver repeats after a label.
pub fn echo(scan: &mut Scan, label: Word) -> Option<()> {
    let next = label.end.only_if(label.start.at >= scan.read.sql)?;
    let (start, rule) = match label.text() {
        b"Failing" => (next.literal(" row contains ")?, "row"),
        b"LINE" => (next.literal(" ")?.number()?.literal(": ")?, "statement"),
        b"near" => return fragment(scan, label),
        _ => {
            let follows_statement =
                scan.read.sql > 0 && label.start.at - scan.read.sql < 24 || label.start.previous_word().is("sql");
            let is_bracketed = label.start.before() == b'[' && next.starts_with(": ") && !next.step(2).sees(LETTER);
            (
                next.only_if(follows_statement || is_bracketed)?
                    .skip_up_to(1, QUOTE)
                    .one(const { &Class::of(":= ") })?
                    .blanks(),
                "bound_values",
            )
        }
    };
    start.only_if(start.marker().is_none())?;
    let line_end =
        || start.line_end().trim(start, if label.start.before() == b'[' { const { &Class::of("]") } } else { BLANK });
    let end = start.bracketed(512).filter(|end| !end.starts_with(", ") || rule != "row").unwrap_or_else(line_end);
    scan.read.sql = end.at;
    scan.hide(start, end, Kind::Sql, rule)
}

/// The rest of the statement in MySQL's "syntax to use near '…' at line 1".
fn fragment(scan: &mut Scan, near: Word) -> Option<()> {
    let start = near.end.only_if(near.start.comes_after("to use "))?.literal(" '")?;
    let end = start.until(128, |it| it.starts_with("' at line "));
    end.only_if(end.literal("' at line ")?.sees(DIGIT) && start.to(end).contains(&b' '))?;
    scan.hide(start, end, Kind::Sql, "statement")
}

/// The password in `IDENTIFIED BY 'x'`, which even a reader of SQL must not see.
pub fn identified_by(scan: &mut Scan, word: Word) -> Option<()> {
    let password = word
        .end
        .only_if(UPPER.all(word.text()) || word.start.at < scan.read.sql)?
        .blanks()
        .keyword("by")?
        .blanks()
        .quoted(256)?;
    scan.hide(password.start.only_if(!is_placeholder(password.text()))?, password.end, Kind::Credential, "password")
}
