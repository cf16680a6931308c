//! What the name of a field, header, flag or variable says about its value.

use crate::Kind;
use crate::text::class::{LOWER, UPPER};
use crate::text::{Lexicon, Words, words};

/// What a name promises.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Chosen by a person, so it can look like anything.
    Password,
    /// Made by a machine.
    Token,
    /// A credential if the value looks random, as `key` and `signature` may be.
    Doubtful,
    /// A credential if the value looks random and stands in a URL's query, as `code` may be.
    QueryOnly,
    /// A scheme, then a credential.
    Authorization,
    Cookie,
    /// A card's code, a PIN or a one-time code.
    Pin,
    /// A number or date that identifies a person.
    Identity,
    /// A number that is personal, under a name that also heads complaints and other data.
    Contact,
    /// A person's name or street.
    Person,
    Host,
    Trace,
    Sql,
}

/// The kind and rule for an object key, header or field name whose whole value is sensitive.
///
/// `newPassword` and `X-Shop-Access-Token` are; `max_tokens`, `next_page_token` and `sort_key` are not.
pub fn key_kind(key: &str) -> Option<(Kind, &'static str)> {
    match role(key.as_bytes(), || b"")? {
        Role::Doubtful | Role::QueryOnly | Role::Contact | Role::Person | Role::Host => None,
        role => Some(role.finding()),
    }
}

impl Role {
    pub fn finding(self) -> (Kind, &'static str) {
        match self {
            Role::Password | Role::Pin => (Kind::Credential, "password"),
            Role::Token | Role::Doubtful | Role::QueryOnly => (Kind::Credential, "named_secret"),
            Role::Authorization => (Kind::Credential, "authorization"),
            Role::Cookie => (Kind::Credential, "cookie"),
            Role::Identity | Role::Contact | Role::Person => (Kind::Personal, "personal_field"),
            Role::Host => (Kind::Host, "named_host"),
            Role::Trace => (Kind::Trace, "trace_field"),
            Role::Sql => (Kind::Sql, "sql_field"),
        }
    }
}

/// What the last word of a name means.
#[derive(Clone, Copy)]
enum Head {
    Always(Role),
    /// The first role after one of these words, and otherwise the second.
    After(&'static Words<128>, Role, Option<Role>),
    /// Only as the whole name.
    Alone(Role),
    /// Says in what form the value is, so the word before it decides. `b` and `base` are left of `b64` and `base64`.
    Form,
}

static HEADS: Lexicon<Head, 512> = Lexicon::new(&[
    (Head::Always(Role::Password), "password passwords passwd passphrase passcode pwd pw pgpassword sshpass mnemonic"),
    (Head::Always(Role::Password), "passwort kennwort senha contrasena passe wachtwoord requirepass bindpw storepass"),
    (
        Head::Always(Role::Token),
        "secret token jwt apikey apitoken apisecret accesskey secretkey privatekey authkey psk",
    ),
    (
        Head::Always(Role::Token),
        "accesstoken authtoken refreshtoken idtoken sessiontoken clientsecret appsecret hapikey",
    ),
    (Head::Always(Role::Token), "credential credentials creds jsessionid phpsessid sessid dockerconfigjson csrftoken"),
    (
        Head::Always(Role::Doubtful),
        "sig signature hmac auth appid appkey bearer pat assertion verifier sas secrets salt",
    ),
    (Head::Always(Role::Doubtful), "sessionid samlresponse"),
    (Head::Always(Role::QueryOnly), "session sid ticket"),
    (Head::Always(Role::Authorization), "authorization"),
    (Head::Always(Role::Cookie), "cookie cookies"),
    (Head::Always(Role::Pin), "cvv cvc otp totp"),
    (Head::Always(Role::Identity), "ssn dob birthdate birthday birth iban nino cpf aadhaar cardnumber"),
    (Head::Always(Role::Contact), "phone telephone tel mobile msisdn fax passport pan tin born"),
    (Head::Always(Role::Person), "firstname lastname fullname surname street cardholder"),
    (Head::Always(Role::Host), "host hostname pghost"),
    (Head::Always(Role::Trace), "stacktrace backtrace traceback callstack"),
    (Head::Always(Role::Sql), "sql"),
    (Head::Alone(Role::Pin), "pin"),
    (Head::After(&KEY_OWNERS, Role::Token, Some(Role::Doubtful)), "key"),
    (Head::After(&PASS_OWNERS, Role::Password, Some(Role::Doubtful)), "pass"),
    (Head::After(&words!("seed recovery secret pass"), Role::Password, None), "phrase"),
    (
        Head::After(&words!("security verification recovery backup mfa otp pin"), Role::Pin, Some(Role::QueryOnly)),
        "code",
    ),
    (
        Head::After(&words!("card cc security ssn passport insurance ni license licence"), Role::Identity, None),
        "number no",
    ),
    (Head::After(&words!("national tax taxpayer"), Role::Identity, None), "id"),
    (Head::After(&words!("first last full given family middle maiden holder"), Role::Person, None), "name"),
    (Head::After(&words!("street home billing shipping postal mailing"), Role::Person, None), "address"),
    (Head::After(&words!("address"), Role::Person, None), "line"),
    (Head::After(&words!("data"), Role::Host, None), "source"),
    (Head::After(&words!("host"), Role::Host, None), "exception"),
    (Head::After(&words!("stack back exception error"), Role::Trace, None), "trace frames"),
    (Head::After(&words!("error err exception call cause original"), Role::Trace, None), "stack"),
    (Head::After(&words!("sql"), Role::Sql, None), "query statement params parameters bindings"),
    (Head::Form, "value hash digest confirmation confirm b base pem plain plaintext raw string str data header"),
    (Head::Form, "encrypted hex json text prod production live dev test staging old new"),
]);

static KEY_OWNERS: Words<128> = words!(
    "api access secret private signing encryption master account subscription app application auth client consumer
     license licence shared session functions admin service role ssh hmac webhook deploy developer storage crypto aes
     jwt decryption security integration write stripe openai anthropic sendgrid mailgun"
);

static PASS_OWNERS: Words<128> =
    words!("db database smtp mail email user admin root redis mysql pg ftp proxy auth ldap key default basic");

/// After these, `token`, `key` and the like name something that the caller needs.
static HARMLESS: Words<256> = words!(
    "page next prev previous continuation pagination cursor sync delta skip resume idempotency idempotent request max
     min per num unexpected eos bos pad stop start end cancellation change lock concurrency sort partition primary
     foreign unique duplicate dup object cache row range hash issue project public publishable routing lookup dedup
     group map kms same function method type error
     status response reason"
);

/// The role of a name. `word_before` is asked for the qualifier of a one-word name, as in "API key".
pub fn role<'a>(name: &'a [u8], word_before: impl Fn() -> &'a [u8]) -> Option<Role> {
    let (mut rest, mut head) = last_word(name);
    let meaning = loop {
        match HEADS.get(head) {
            Some(Head::Form) => (rest, head) = last_word(rest),
            Some(meaning) => break meaning,
            None => return run_together(head),
        }
    };
    let own_qualifier = last_word(rest).1;
    let is_alone = own_qualifier.is_empty();
    let qualifier = if is_alone { word_before() } else { own_qualifier };
    let is = |word: &[u8], known: &str| word.eq_ignore_ascii_case(known.as_bytes());
    let role = match meaning {
        Head::Always(role) => role,
        Head::After(qualifiers, role, _) if qualifiers.has(qualifier) => role,
        Head::After(_, _, Some(role)) => role,
        _ if is(head, "stack") && is_alone => Role::Trace,
        _ if is(head, "number") && NUMBER_OWNERS.has(qualifier) => Role::Contact,
        Head::Alone(role) if is_alone || is(own_qualifier, "card") => role,
        _ => return None,
    };
    // "Log in with token ..." holds a token, and the flag `with_token` does not.
    let is_flag = FLAG_VERBS.has(own_qualifier);
    let is_harmless = matches!(role, Role::Token | Role::Doubtful | Role::QueryOnly) && HARMLESS.has(qualifier);
    (!is_flag && !is_harmless).then_some(role)
}

static FLAG_VERBS: Words = words!("has is requires require needs use allow with without show include");
static NUMBER_OWNERS: Words = words!("phone mobile telephone contact fax account routing");

/// Names whose words nothing separates, such as `dbpassword`.
fn run_together(name: &[u8]) -> Option<Role> {
    let ends_with = |end: &[u8]| name.len() > end.len() && name[name.len() - end.len()..].eq_ignore_ascii_case(end);
    match name.last()?.to_ascii_lowercase() {
        b'd' if ends_with(b"password") || ends_with(b"passwd") => Some(Role::Password),
        b't' | b'y' if ends_with(b"secret") || ends_with(b"apikey") => Some(Role::Token),
        _ => None,
    }
}

/// Splits the last word off a name of any casing, leaving out separators and digits.
fn last_word(name: &[u8]) -> (&[u8], &[u8]) {
    let name = &name[..name.iter().rposition(u8::is_ascii_alphabetic).map_or(0, |last| last + 1)];
    let length = match LOWER.trailing(name) {
        0 => UPPER.trailing(name),
        lowercase => lowercase + usize::from(name[..name.len() - lowercase].last().is_some_and(u8::is_ascii_uppercase)),
    };
    name.split_at(name.len() - length)
}

/// The role of a name whose start was cut off, as in pydantic's `{'a': 'b...sword': 'x'}`.
pub fn role_of_remnant(remnant: &[u8]) -> Option<Role> {
    let is_end_of = |name: &str| remnant.len() >= 2 && name.as_bytes().ends_with(remnant);
    match () {
        () if is_end_of("password") => Some(Role::Password),
        () if is_end_of("secret") || is_end_of("token") || is_end_of("api_key") => Some(Role::Token),
        () => None,
    }
}
