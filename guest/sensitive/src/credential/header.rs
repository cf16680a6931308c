//! The values of `Authorization` and `Cookie` headers.

use crate::Kind;
use crate::scan::Scan;
use crate::text::class::{BASE64, BLANK, Class, DIGIT, DOTTED, GRAPHIC, LABEL, LETTER, PADDING, QUOTE};
use crate::text::looks::{is_opaque, is_placeholder};
use crate::text::{Cursor, Word, Words, words};

static SCHEMES: Words =
    words!("bearer basic digest negotiate ntlm token apikey api-key key ssws bot oauth dpop splunk sharedkey geniekey");

/// Cookies and cookie attributes that hold nothing secret, whatever their value looks like.
static PLAIN_COOKIES: Words =
    words!("path domain expires max-age samesite priority version theme lang language locale currency tz timezone");

/// `Bearer x`, wherever it stands. "Bearer authentication" is prose.
pub fn scheme(scan: &mut Scan, scheme: Word) -> Option<()> {
    let token = token_after(scan, scheme)?;
    let is_token = match scheme.is("bearer") {
        true => is_opaque(token.text()) || token.len() >= 8 && DIGIT.any(token.text()),
        false => token.len() >= 12 && is_opaque(token.text()) && (scheme.is("basic") || !is_id(scheme, token)),
    };
    token.end.only_if(is_token)?;
    scan.hide(token.start, token.end, Kind::Credential, "authorization")
}

/// Bots and digests are also named by their ids.
fn is_id(scheme: Word, token: Word) -> bool {
    scheme.is("digest") || scheme.is("bot") && token.len() < 50
}

/// A scheme and its token, where a name has promised a credential. In `Authorization`, any word can be a scheme.
pub fn credentials(scan: &mut Scan, start: Cursor, any_scheme: bool) -> Option<()> {
    let scheme = start.optional("[").word(LABEL);
    if scheme.is("digest") {
        let response = scheme.end.until(512, |it| it.ends_line() || it.comes_after("response=")).quoted(128);
        if let Some(response) = response.filter(|it| is_opaque(it.text())) {
            return scan.hide(response.start, response.end, Kind::Credential, "authorization");
        }
    }
    let is_known = SCHEMES.has(scheme.text());
    scheme.end.only_if(is_known || any_scheme && scheme.len() > 0 && !is_opaque(scheme.text()))?;
    let token = token_after(scan, scheme)?;
    token.end.only_if(is_known || token.len() >= 16 && is_opaque(token.text()))?;
    let is_prose =
        LETTER.all(token.text()) && !is_opaque(token.text()) && !token.end.sees(QUOTE) && !token.end.ends_line();
    token.end.only_if(!is_prose)?;
    scan.hide(token.start, token.end, Kind::Credential, "authorization")
}

fn token_after<'a>(scan: &mut Scan, scheme: Word<'a>) -> Option<Word<'a>> {
    const TOKEN: &Class = &BASE64.plus(".~|:%*!$@&");
    const TRAILING: &Class = &Class::of(".:!&");
    let start = scheme.end.some(BLANK).or(scheme.end.literal("+"))?.skip_up_to(1, QUOTE);
    start.only_if(start.at >= scan.read.token)?;
    let end = start.until(usize::MAX, |it| !it.sees(TOKEN) || it.peek() == b'&' && starts_field(it.step(1)));
    scan.read.token = end.at.saturating_sub(256);
    let padded = end.skip_up_to(2, PADDING);
    // `realm="x"` is a challenge's parameter.
    let is_parameter = padded.at > end.at
        && (padded.sees(LABEL) || padded.sees(QUOTE) && end.at - start.at < 20 && !is_opaque(start.to(end)));
    let token = Word { start, end: padded }.trim(TRAILING);
    (!is_parameter && !is_placeholder(token.text())).then_some(token)
}

fn starts_field(name: Cursor) -> bool {
    matches!(name.skip_up_to(32, DOTTED).peek(), b'=' | b';')
}

/// The secret values of `a=b; c=d`.
pub fn cookies(scan: &mut Scan, start: Cursor) -> Option<()> {
    start.only_if(start.at >= scan.read.cookies)?;
    let mut found = None;
    for (value, is_secret) in cookie_values(start.optional("[")) {
        scan.read.cookies = value.end.at;
        found = Some(());
        if is_secret {
            scan.hide(value.start, value.end, Kind::Credential, "cookie");
        }
    }
    found
}

/// The value of each cookie in a header, and whether it can be a secret.
pub fn cookie_values(start: Cursor<'_>) -> impl Iterator<Item = (Word<'_>, bool)> {
    const NAME: &Class = &DOTTED.plus("%");
    const VALUE: &Class = &GRAPHIC.minus(";,\"'\\<>[]})");
    static SESSIONS: Words = words!("sid session sessionid token auth jwt");
    let mut next = Some(start);
    std::iter::from_fn(move || {
        let name = next?.word(NAME);
        let start = name.end.literal("=").filter(|it| name.len() > 0 && !it.starts_with("="))?.optional("\"");
        let value = Word { start, end: start.marker().unwrap_or(start.skip(VALUE)) };
        next = value.end.optional("\"").literal(";").map(Cursor::blanks);
        let is_telling = value.len() >= 8 || is_opaque(value.text()) || SESSIONS.has(name.text());
        Some((value, is_telling && !PLAIN_COOKIES.has(name.text()) && !is_placeholder(value.text())))
    })
}

/// What follows the scheme of an `Authorization` header.
pub fn without_scheme(header: &[u8]) -> Option<&[u8]> {
    let scheme = Cursor::new(&header, 0).word(LABEL);
    header.get(scheme.end.only_if(SCHEMES.has(scheme.text()))?.some(BLANK)?.at..)
}
