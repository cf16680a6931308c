//! Values that are sensitive because of the name in front of them, in a dump, a URL, a command line or a sentence.

use crate::credential::header;
use crate::names::{self, Role};
use crate::scan::Scan;
use crate::text::class::{ALNUM, BASE64, BLANK, Class, DIGIT, DOTTED, GAP, GRAPHIC, IDENTIFIER, INK, LABEL, LETTER, PADDING, QUOTE, SPACE};
use crate::text::looks::{is_common_word, is_complaint, is_example, is_opaque, is_placeholder, is_plain_word, is_uuid};
use crate::text::{Cursor, Word, Words, words};
use crate::{Kind, host};

/// How a value is tied to its name. The looser the tie, the more the value must look like a secret.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Tie {
    /// `?name=value`
    Query,
    /// `name=value`, `"name": "value"`, `<name>value`, `--name value`
    Assigned,
    /// `name: value`, which is also how a complaint about the field begins.
    Colon,
    /// "the name is value"
    Sentence,
}

/// The kind and rule for a field of a JSON object, judged by its name and its string value together.
///
/// Beyond [`key_kind`](crate::key_kind), it knows that `"key"` holds a credential if the value looks random, that
/// `"phone"` is personal if it holds a number, and that `"password": "is too short"` holds none.
pub fn field_kind(key: &str, value: &str) -> Option<(Kind, &'static str)> {
    let role = names::role(key.as_bytes(), || b"")?;
    (matches!(role, Role::Trace | Role::Sql) || fits(role, Tie::Assigned, value.as_bytes())).then(|| role.finding())
}

/// Hides the value that `name` introduces, if it is a sensitive name.
pub fn value(scan: &mut Scan, name: Word) -> Option<()> {
    name.start.only_if(name.start.at >= scan.read.value.max(scan.read.userinfo))?;
    let word_before = || if name.start.before() == b' ' { name.start.previous_word().text() } else { &[] };
    let remnant = || names::role_of_remnant(name.text()).filter(|_| name.start.comes_after("..."));
    let role = names::role(name.text(), word_before).or_else(remnant).or_else(|| role_in_sentence(name))?;
    if matches!(role, Role::Trace | Role::Sql) {
        return None;
    }
    if let Some(start) = value_of_pair(name) {
        hide(scan, role, Tie::Assigned, start);
    }
    if let Some((tie, start)) = tie(name)
        && hide(scan, role, tie, start).is_some()
    {
        return Some(());
    }
    hide(scan, role, Tie::Sentence, after_fillers(name.end)?)
}

/// Nouns that name a number in a sentence, and too much else as a key.
fn role_in_sentence(name: Word) -> Option<Role> {
    let is_personal = match name.start.previous_word() {
        previous if name.is("account") => previous.is("bank") || name.end.blanks().keyword("number").is_some(),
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

/// What ties a value to this name, and where the value starts.
fn tie(name: Word<'_>) -> Option<(Tie, Cursor<'_>)> {
    const CLOSERS: &Class = &QUOTE.plus("])");
    let closed = name.end.skip_up_to(2, CLOSERS);
    let (next, is_quoted) = (closed.blanks(), name.end.sees(QUOTE));
    if let Some(start) = element_content(name) {
        Some((Tie::Assigned, start))
    } else if let Some(start) = next.any_of(&["=>", ":=", "==", "="]) {
        let is_query = matches!(name.start.before(), b'?' | b'&' | b'#');
        // In `password= user=bob` the value is empty.
        let is_spaced = next.at > closed.at || start.before() == b'>';
        Some((if is_query { Tie::Query } else { Tie::Assigned }, if is_spaced { start.skip_up_to(32, SPACE) } else { start }))
    } else if let Some(colon) = next.any_of(&[":", "："]) {
        let start = colon.blanks();
        let is_dump = is_quoted && start.sees(QUOTE) || start.at == colon.at && name.start.follows(const { &Class::of("{[") });
        colon.only_if(!colon.starts_with(":") && !colon.starts_with("//") && name.start.before() != b':' || is_quoted)?;
        Some((if is_dump { Tie::Assigned } else { Tie::Colon }, start.any_of(&["|\n", "|-\n", ">-\n"]).map_or(start, Cursor::blanks)))
    } else if name.start.before() == b'-' && !name.start.step_back(1).follows(ALNUM) {
        // `--password x`, or `['--password', 'x']` as Python prints a command.
        let start = closed.optional(",").some(BLANK)?;
        Some((Tie::Colon, start.only_if(!start.skip_up_to(1, QUOTE).starts_with("-"))?))
    } else if is_quoted && matches!(name.start.step_back(1).optional("b").back_up_to(1, LETTER).before(), b'(' | b'[') {
        // A pair, `('password', 'x')`, and not a list of names.
        let start = closed.literal(",")?.blanks();
        let value = start.optional("b").quoted(256)?;
        Some((Tie::Sentence, start.only_if(matches!(value.end.step(1).peek(), b')' | b']') && is_opaque(value.text()))?))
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
/// `field 'password': rejected value [x]`, pydantic's `password ... input_value='x'`, a multipart form's field.
fn value_of_pair(name: Word<'_>) -> Option<Cursor<'_>> {
    const BETWEEN: &Class = &SPACE.plus("\"',:");
    static LABELS: Words = words!("value rejectedValue rejected_value attemptedValue input");
    if let Some(line) = name.end.newline().filter(|_| name.start.starts_line()) {
        let label = line.until(200, |it| it.ends_line() || it.starts_with("input_value="));
        return label.literal("input_value=").filter(|start| start.sees(QUOTE));
    }
    if name.start.comes_after("; name=\"") {
        return name.end.literal("\"")?.newline()?.newline();
    }
    name.end.only_if(name.end.sees(QUOTE) || name.end.newline().is_some())?;
    let label = name.end.skip_up_to(24, BETWEEN).optional("rejected ").word(IDENTIFIER);
    label.end.only_if(LABELS.has(label.text()))?;
    let next = label.end.skip_up_to(1, QUOTE).blanks();
    next.any_of(&[":", "="]).map(Cursor::blanks).or(next.only_if(next.peek() == b'['))
}

/// Past the words that can stand between a noun and its value: "key provided: ", "password is ".
fn after_fillers(noun_end: Cursor<'_>) -> Option<Cursor<'_>> {
    const BETWEEN: &Class = &BLANK.plus(":=(#");
    static FILLERS: Words<128> = words!(
        "is was provided supplied given value of used received got sent passed invalid expired revoked not valid found
         rejected incorrect wrong has been set to name number no on ending in failed mismatch expected ist est es"
    );
    let mut next = noun_end.any_of(&["は", "为", "是", "「"]).or_else(|| noun_end.some(BLANK).or(noun_end.literal(": ")))?;
    for _ in 0..5 {
        next = next.skip_up_to(4, BETWEEN);
        let word = next.word(LABEL);
        if !FILLERS.has(word.text()) {
            break;
        }
        next = word.end;
    }
    Some(next)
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
        Role::Authorization | Role::Token | Role::Doubtful if header::credentials(scan, inner).is_some() => return Some(()),
        _ => {}
    }
    let value = quoted.or_else(|| enclosed(start)).unwrap_or_else(|| bare(role, tie, start));
    // Quotes set a password apart from the sentence around it.
    let tie = if quoted.is_some() && role == Role::Password && start.follows(GAP) { Tie::Assigned } else { tie };
    if !fits(role, tie, value.text()) || role != Role::Password && role != Role::Token && is_example(value.start) {
        // A short value may hold another name and value. A long one is not read twice.
        scan.read.value = scan.read.value.max(value.end.at.saturating_sub(256));
        return None;
    }
    scan.read.value = value.end.at;
    let (kind, rule) = role.finding();
    scan.hide(value.start, value.end, kind, rule)
}

/// Past what a language prints before a string: `b'`, `Some("`, `['`, `string(8) "`.
fn unwrapped(start: Cursor<'_>) -> Cursor<'_> {
    const OPENERS: &Class = &Class::of("([");
    let after_name = start.skip_up_to(16, LETTER);
    let sized = || after_name.literal("(")?.number()?.literal(") ");
    let wrapped = || after_name.one(OPENERS).map(|it| it.optional("b"));
    let prefixed = || start.any_of(&["b", "u", "r", "N"]);
    sized().or_else(wrapped).or_else(prefixed).filter(|it| it.sees(QUOTE)).unwrap_or(start)
}

/// A value between tags or brackets: XML, ODBC's `{x}`, Go's `[x]`, PostgreSQL's `(x)`.
fn enclosed(start: Cursor<'_>) -> Option<Word<'_>> {
    if start.before() == b'>' && !start.comes_after("=>") || start.comes_after("CDATA[") {
        let end = start.until(usize::MAX, |it| it.any_of(&["</", "]]>", "&lt;/", "\\u003"]).is_some() || it.ends_line());
        return Some(Word { start, end });
    }
    let value = Word { start: start.step(1), end: start.bracketed(256)?.step_back(1) };
    let is_structure = QUOTE.any(value.text()) || value.text().contains(&b':') || value.end.step(1).sees(ALNUM);
    (!is_structure && !is_placeholder(start.to(value.end.step(1)))).then_some(value)
}

/// A value with nothing around it. A password may hold `&`, `;` and `,`, so those end it only before another field.
fn bare(role: Role, tie: Tie, start: Cursor<'_>) -> Word<'_> {
    const TRAILING: &Class = &Class::of(".,;:)]}>");
    const FIELD: &Class = &DOTTED.plus("[]% ");
    if matches!(role, Role::Identity | Role::Contact | Role::Pin) {
        return grouped_number(start);
    }
    if let Some(end) = template(start) {
        return Word { start, end };
    }
    let ends_value = |it: Cursor| match it.rest() {
        [b'&' | b';' | b',', ..] if role != Role::Password => !it.starts_with("&#"),
        [b'&' | b';' | b',', ..] => matches!(it.step(1).skip_up_to(32, FIELD).peek(), b'=' | b':'),
        [b'\\', next, ..] => b"nrt\"'u\\".contains(next) || it.at == start.at,
        [b'<', next, ..] => *next == b'/' || it.starts_with("<br") || role != Role::Password,
        [b'"' | b'\'' | b'`', ..] => role != Role::Password || it.at == start.at || !it.step(1).sees(ALNUM),
        [b'[' | b'{', ..] => it.at == start.at || it.marker().is_some(),
        [0xc2..0xe0 | 0x80..0xc0, ..] => role != Role::Password,
        _ => !it.sees(GRAPHIC),
    };
    let first = Word { start, end: start.until(usize::MAX, ends_value) }.trim(TRAILING);
    match role == Role::Password && tie != Tie::Sentence && is_plain_word(first.text()) {
        true => Word { start, end: passphrase_end(first) },
        false => first,
    }
}

/// Past `<your token>`, `${TOKEN}` or `{token}`.
fn template(start: Cursor<'_>) -> Option<Cursor<'_>> {
    let angled = || start.literal("<")?.until(40, |it| it.peek() == b'>').literal(">");
    angled().or_else(|| start.optional("$").bracketed(40)).filter(|&end| is_placeholder(start.to(end)))
}

/// The end of the plain words that fill the rest of a field, or of the first alone if a sentence goes on.
fn passphrase_end(first: Word<'_>) -> Cursor<'_> {
    let mut end = first.end;
    for _ in 0..24 {
        let Some(word) = end.literal(" ").map(|next| next.word(ALNUM)) else { return end };
        if matches!(word.end.peek(), b'=' | b':') || word.len() == 0 {
            return end;
        }
        if is_common_word(word.text()) {
            break;
        }
        end = word.end;
    }
    first.end
}

/// A number or date, in groups or not, with the letters that ids have.
fn grouped_number(start: Cursor<'_>) -> Word<'_> {
    const GROUP: &Class = &DOTTED.plus("+/()");
    let mut end = start.skip_up_to(40, GROUP);
    while let Some(group) = end.literal(" ").map(|next| next.word(GROUP))
        && end.at - start.at < 32
        && group.start.sees(DIGIT)
        && (DIGIT.any(start.to(end)) || end.at - start.at == 2)
    {
        end = group.end;
    }
    Word { start, end }.trim(const { &Class::of(".)") })
}

/// Whether a value is what its name promised.
fn fits(role: Role, tie: Tie, value: &[u8]) -> bool {
    let digits = DIGIT.count(value);
    let is_loose = matches!(tie, Tie::Colon | Tie::Sentence);
    let is_random = |least| value.len() >= least && INK.all(value.trim_ascii()) && is_opaque(value) && !is_locator(value);
    let is_mixed = value.len() >= 6 && digits > 0 && LETTER.any(value) && INK.all(value) && !is_locator(value);
    match role {
        // `password=password` is a real one.
        Role::Password if value == b"password" || value == b"secret" => !is_loose,
        _ if is_placeholder(header::without_scheme(value).unwrap_or(value)) => false,
        Role::Password => match tie {
            Tie::Sentence => is_random(6) || is_mixed && !value[0].is_ascii_digit(),
            Tie::Colon => is_mixed || !is_complaint(value) && !is_common_word(value) && !is_locator(value) && value.len() > 3,
            Tie::Query | Tie::Assigned => !is_complaint(value) || !is_plain_word(value) && INK.all(value) && value.is_ascii(),
        },
        Role::Token | Role::Authorization | Role::Cookie => match tie {
            Tie::Sentence => is_random(10) && !is_public_id(value),
            Tie::Colon => (is_random(8) || is_mixed || value.len() >= 10 && digits == value.len()) && !is_public_id(value),
            Tie::Query | Tie::Assigned => value.len() > 3 && (is_mixed || !is_complaint(value) && !is_locator(value)),
        },
        Role::Doubtful | Role::QueryOnly if tie == Tie::Query => is_random(12) && !is_public_id(value),
        Role::Doubtful => is_random(16) && is_one_token(value) && !is_uuid(value) && !is_public_id(value),
        Role::Pin => (3..=10).contains(&digits) && digits * 2 > value.len(),
        Role::Identity | Role::Contact => digits >= 6 && digits * 2 > value.len(),
        Role::Person => !is_loose && !is_complaint(value),
        Role::Host => host::is_internal(value) && host::looks_like_one(value),
        Role::QueryOnly | Role::Trace | Role::Sql => false,
    }
}

/// A URL, path or ARN says where a secret is kept, and has rules of its own.
fn is_locator(value: &[u8]) -> bool {
    let start = Cursor::new(value, 0);
    let is_path = start.any_of(&["/", "~/", "./", "projects/"]).is_some() && (value.contains(&b'.') || !is_opaque(value));
    is_path || start.any_of(&["http://", "https://", "arn:"]).is_some()
}

/// The id of an object that is called a token or a key, or a blockchain address.
fn is_public_id(value: &[u8]) -> bool {
    let start = Cursor::new(value, 0);
    start.any_of(&["tok_", "btok_", "ctok_", "cs_", "pm_", "pi_", "pk_", "cus_", "req_", "SHA256:"]).is_some()
        || value.len() == 42 && start.starts_with("0x")
}

/// Not a file name, and not a field with a value of its own.
fn is_one_token(value: &[u8]) -> bool {
    let end = Cursor::new(value, value.len()).back_up_to(2, PADDING);
    const { &BASE64.plus(".~%:") }.all(end.passed()) && end.back_up_to(5, ALNUM).before() != b'.'
}
