//! What the name of a field, header, flag or variable says about its value.

use crate::Kind;
use crate::text::class::{ALNUM, DIGIT, LETTER, LOWER, UPPER};
use crate::text::{Cursor, Lexicon, Word, Words, words};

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
    /// Says in what form the value is, so the word before it decides.
    Form,
}

static HEADS: Lexicon<Head, 512> = Lexicon::new(&[
    (Head::Always(Role::Password), "password passwords passwd passphrase passcode pwd pw pgpassword sshpass mnemonic"),
    (Head::Always(Role::Password), "passwort kennwort senha contrasena passe wachtwoord requirepass bindpw storepass"),
    (Head::Always(Role::Token), "secret token jwt apikey apitoken apisecret accesskey secretkey privatekey authkey psk"),
    (Head::Always(Role::Token), "accesstoken authtoken refreshtoken idtoken sessiontoken clientsecret appsecret hapikey"),
    (Head::Always(Role::Token), "credential credentials creds jsessionid phpsessid sessid dockerconfigjson csrftoken"),
    (Head::Always(Role::Doubtful), "sig signature hmac auth appid appkey bearer pat assertion verifier sas secrets salt"),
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
    (Head::After(&words!("security verification recovery backup mfa otp pin"), Role::Pin, Some(Role::QueryOnly)), "code"),
    (Head::After(&words!("card cc security ssn passport insurance license licence"), Role::Identity, None), "number no"),
    (Head::After(&words!("national tax taxpayer"), Role::Identity, None), "id"),
    (Head::After(&words!("first last full given family middle maiden holder"), Role::Person, None), "name"),
    (Head::After(&words!("street home billing shipping postal mailing"), Role::Person, None), "address"),
    (Head::After(&words!("address"), Role::Person, None), "line"),
    (Head::After(&words!("data"), Role::Host, None), "source"),
    (Head::After(&words!("host"), Role::Host, None), "exception"),
    (Head::After(&words!("stack back exception error"), Role::Trace, None), "trace frames"),
    (Head::After(&words!("error err exception call cause original"), Role::Trace, None), "stack"),
    (Head::After(&words!("sql"), Role::Sql, None), "query statement params parameters bindings"),
    (Head::Form, "value hash digest confirmation confirm b64 base64 pem plain plaintext raw string str data header"),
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
     group map kms has is requires require needs use allow with without show include same function method type error
     status response reason"
);

/// The role of a name. `word_before` is asked for the qualifier of a one-word name, as in "API key".
pub fn role<'a>(name: &'a [u8], word_before: impl Fn() -> &'a [u8]) -> Option<Role> {
    let mut head = last_word(Cursor::new(name, name.len()));
    let mut meaning = HEADS.get(head.text());
    for _ in 0..2 {
        if let Some(Head::Form) = meaning {
            head = last_word(head.start);
            meaning = HEADS.get(head.text());
        }
    }
    let Some(meaning) = meaning else { return run_together(head.text(), name) };
    let own_qualifier = last_word(head.start);
    let is_alone = own_qualifier.len() == 0;
    let qualifier = if is_alone { word_before() } else { own_qualifier.text() };
    let role = match meaning {
        Head::Always(role) => role,
        Head::After(qualifiers, role, _) if qualifiers.has(qualifier) => role,
        Head::After(_, _, Some(role)) => role,
        Head::After(..) if is_alone && head.is("stack") => Role::Trace,
        Head::After(..) if head.is("number") => return numbered(own_qualifier),
        Head::After(..) if head.is("id") && own_qualifier.is("key") => Role::Doubtful,
        Head::Alone(role) if is_alone || own_qualifier.is("card") => role,
        _ => return None,
    };
    let is_harmless = match role {
        // "Log in with token ..." holds a token, and the flag `with_token` does not.
        _ if is_alone && FLAG_VERBS.has(qualifier) => false,
        Role::Token | Role::Doubtful | Role::QueryOnly => HARMLESS.has(qualifier),
        _ => !is_alone && FLAG_VERBS.has(qualifier),
    };
    (!is_harmless).then_some(role)
}

static FLAG_VERBS: Words = words!("has is requires require needs use allow with without show include");

fn numbered(qualifier: Word) -> Option<Role> {
    static PERSONAL: Words = words!("phone mobile telephone contact fax account routing");
    PERSONAL.has(qualifier.text()).then_some(Role::Contact)
}

/// Names whose words nothing separates, such as `dbpassword`.
fn run_together(head: &[u8], name: &[u8]) -> Option<Role> {
    let ends_with = |text: &[u8], end: &[u8]| text.len() > end.len() && text[text.len() - end.len()..].eq_ignore_ascii_case(end);
    match head.last()?.to_ascii_lowercase() {
        b'd' if ends_with(head, b"password") || ends_with(head, b"passwd") => Some(Role::Password),
        b't' if ends_with(head, b"secret") => Some(Role::Token),
        b'y' if ends_with(head, b"apikey") => Some(Role::Token),
        b'e' if ends_with(name, b"_key_base") => Some(Role::Token),
        _ => None,
    }
}

/// The word before `end` in a name of any casing, leaving out separators and digits.
fn last_word(end: Cursor<'_>) -> Word<'_> {
    let mut end = end;
    while end.at > 0 && !end.follows(ALNUM) {
        end = end.step_back(1);
    }
    if !end.comes_after("64") {
        end = end.back_up_to(4, DIGIT);
        end = end.step_back(usize::from(!end.follows(LETTER)));
    }
    let letters = end.back_up_to(2, DIGIT);
    let start = match letters.follows(LOWER) {
        true => letters.back_up_to(32, LOWER).back_up_to(1, UPPER),
        false => letters.back_up_to(32, UPPER),
    };
    Word { start, end }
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
