//! URLs and connection strings: the password and an internal host go, and the route stays.

use crate::scan::Scan;
use crate::text::class::{ALNUM, Class, DIGIT, DOTTED, GRAPHIC, INK, LETTER, PERIOD, UPPER};
use crate::text::looks::{is_opaque, is_placeholder};
use crate::text::{Cursor, Lexicon, Word, Words, words};
use crate::{Kind, host, path};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Scheme {
    /// Public or not, as the host's name says.
    Web,
    /// No host of a database or a broker is meant for the caller.
    Backend,
    File,
}

/// Under any other scheme, such as `s3` or an MCP server's own, what follows `//` is no host.
static SCHEMES: Lexicon<Scheme> = Lexicon::new(&[
    (Scheme::Web, "http https ws wss grpc grpcs tcp udp ftp ftps sftp ssh git smtp smtps imap imaps socks5 dns"),
    (Scheme::Backend, "postgres postgresql mysql mariadb mongodb srv redis rediss amqp amqps sqlserver mssql oracle"),
    (Scheme::Backend, "psycopg psycopg2 asyncpg pymysql pyodbc clickhouse nats kafka ldap ldaps bolt neo4j smb nfs"),
    (Scheme::File, "file unix sqlite sqlite3"),
]);

const USER: &Class = &GRAPHIC.minus(":/?#\"'<>[]\\,()");
const PASSWORD: &Class = &INK.minus("@\"`");

/// The URL whose scheme this word is.
pub fn url(scan: &mut Scan, scheme: Word) -> Option<()> {
    let known = || SCHEMES.get(scheme.text());
    if scheme.end.starts_with(":/") && known() == Some(Scheme::File) {
        return path::file_url(scan, scheme);
    }
    let authority = scheme.end.literal("://")?;
    let host = userinfo(scan, authority).unwrap_or(authority);
    scan.read.userinfo = host.at;
    if authority.at >= scan.read.url {
        scan.read.url = host.marker().unwrap_or(host).skip(const { &GRAPHIC.minus("\"'`<>\\,()") }).at;
    }
    let name = host.word(DOTTED).trim(PERIOD);
    key_in_route(scan, name);
    host::in_url(scan, name, known()? == Scheme::Backend)
}

/// Hides what is secret before the `@`, and returns the start of the host.
fn userinfo<'a>(scan: &mut Scan, start: Cursor<'a>) -> Option<Cursor<'a>> {
    let user = Word { start, end: start.marker().unwrap_or(start.skip(USER)) };
    let hide_token = |scan: &mut Scan, token: Word| {
        if token.len() >= 16 && is_opaque(token.text()) {
            scan.hide(token.start, token.end, Kind::Credential, "url_password");
        }
    };
    if let Some(password) = user.end.literal(":").and_then(|start| password(scan, start)) {
        if password.len() < 2 || password.is("x-oauth-basic") {
            hide_token(scan, user);
        }
        if !is_placeholder(password.text()) {
            scan.hide(password.start, password.end, Kind::Credential, "url_password");
        }
        return Some(password.end.optional("@"));
    }
    let at_sign = user.start.step(user.text().iter().rposition(|&byte| byte == b'@')?);
    hide_token(scan, Word { start, end: at_sign });
    Some(at_sign.step(1))
}

/// A password that nobody escaped may hold `/`, `#` and `@`, and a cut-off one has no `@` after it.
fn password<'a>(scan: &Scan, start: Cursor<'a>) -> Option<Word<'a>> {
    const AFTER_PORT: &Class = &ALNUM.plus("@&!$*+-_=%^~");
    start.only_if(start.run(1, 5, DIGIT).is_none_or(|port_end| port_end.sees(AFTER_PORT)))?;
    let mut end = start.until(usize::MAX, |it| !it.sees(PASSWORD) || it.starts_with("://"));
    if end.peek() != b'@' {
        let is_secret = start.marker().is_some() || start.at > scan.read.url && is_opaque(start.to(end));
        let is_cut = (end.is_end() || end.comes_after("...")) && is_secret;
        return (is_cut && !start.to(end).contains(&b'/')).then_some(Word { start, end });
    }
    while let next = end.step(1).skip(const { &PASSWORD.minus("/?,;'") })
        && next.peek() == b'@'
    {
        end = next;
    }
    Some(Word { start, end })
}

/// Services that take their key as the last segment of the route.
fn key_in_route(scan: &mut Scan, host: Word) -> Option<()> {
    const SERVICES: [&str; 5] = [".infura.io", ".alchemy.com", ".alchemyapi.io", ".quiknode.pro", "hc-ping.com"];
    host.end.only_if(SERVICES.iter().any(|service| host.end.comes_after(service)))?;
    let key = host.end.any_of(&["/v2/", "/v3/", "/"])?.word(DOTTED);
    scan.hide(key.start, key.end.only_if(key.len() >= 20 && is_opaque(key.text()))?, Kind::Credential, "url_password")
}

/// `user:password@host` with no scheme, as Go's MySQL driver and proxies take it, and Oracle's `user/password@host`.
pub fn bare_userinfo(scan: &mut Scan, at_sign: Cursor) -> Option<()> {
    static NOT_USERS: Words = words!("mailto sip email to from cc user serviceaccount group member npm smtp acct");
    if at_sign.at < scan.read.userinfo {
        return Some(());
    }
    let host = at_sign.step(1).optional("//").word(DOTTED);
    let is_oracle = at_sign.starts_with("@//") || host.end.starts_with(":1521");
    let start = at_sign
        .back_up_to(128, if is_oracle { const { &PASSWORD.minus("/") } } else { const { &PASSWORD.minus(":'") } });
    let user = start.step_back(1).back_up_to(64, DOTTED).to(start.step_back(1));
    start.only_if(matches!(start.before(), b':' | b'/') && LETTER.any(user) && at_sign.at >= scan.read.url)?;

    let password = start.to(at_sign);
    let is_server = host.end.literal(":").and_then(|port| port.run(2, 5, DIGIT)).is_some_and(|end| !end.sees(LETTER))
        || host.end.peek() == b'(' && (host.is("tcp") || host.is("unix"));
    let is_random = is_opaque(password) && UPPER.any(password) && !NOT_USERS.has(user) && !host.is("sha256");
    start.only_if((is_server || is_random) && !is_placeholder(password))?;
    scan.hide(start, at_sign, Kind::Credential, "url_password")
}
