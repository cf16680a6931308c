//! The one pass over a text, which decides what rule looks at what.
//!
//! A rule is a function of the scan and a place. It returns `None` as soon as the text is not what it looks for, and
//! nobody reads that result: it is there for `?`.

use crate::credential::{blob, command, header, key_block, token};
use crate::escapes::{DEEPEST, Decoded};
use crate::text::class::{Class, DIGIT, HEX, IDENTIFIER, LABEL, LOWER, SPACE};
use crate::text::{Cursor, Lexicon, Word};
use crate::{Kind, Span, account, address, host, named, path, personal, sql, trace, url};

/// Scans a text, and then what each layer of escapes hides. `depth` counts the encodings already taken off.
pub fn layers(text: &[u8], depth: usize, spans: &mut Vec<Span>) {
    let first = spans.len();
    let mut scan = Scan { spans, first, depth, read: Read::default(), has_escapes: false };
    scan.run(text);
    if scan.has_escapes
        && depth < DEEPEST
        && let Some(decoded) = Decoded::new(text)
    {
        decoded.keep_escapes_whole(&mut spans[first..]);
        let first = spans.len();
        layers(&decoded.text, depth + 1, spans);
        decoded.map_out(&mut spans[first..]);
    }
}

/// The state of one pass.
pub struct Scan<'s> {
    spans: &'s mut Vec<Span>,
    first: usize,
    has_escapes: bool,
    pub depth: usize,
    pub read: Read,
}

/// How far each rule of unbounded reach has read. None starts again before its mark, which keeps the pass linear.
#[derive(Default)]
pub struct Read {
    pub arn: usize,
    pub blob: usize,
    pub command: usize,
    pub cookies: usize,
    pub hash: usize,
    pub key_block: usize,
    pub path: usize,
    pub prefixed: usize,
    pub sql: usize,
    pub token: usize,
    pub trace: usize,
    pub url: usize,
    pub userinfo: usize,
    pub value: usize,
}

type Rule = fn(&mut Scan, Word) -> Option<()>;

/// Words that announce something.
static CUES: Lexicon<Rule, 1024> = Lexicon::new(&[
    (named::value, "password passwd passphrase passcode pwd pin otp secret token key apikey credential credentials"),
    (named::value, "signature cookie jwt cvv cvc passwort kennwort senha passe wachtwoord"),
    (named::value, "ssn passport phone mobile tel telephone dob birth born nino cpf aadhaar tin license licence"),
    (named::value, "account number code host hostname"),
    (header::scheme, "bearer basic digest negotiate ntlm ssws bot"),
    (
        command::arguments,
        "curl mysql mysqldump mysqladmin mariadb sshpass redis-cli login mongo mongosh sqlcmd ldapsearch",
    ),
    (key_block::begin, "begin"),
    (key_block::end, "end"),
    (token::webhook, "services workflows triggers webhooks webhook webhookb2 hooks"),
    (token::sign_in_link, "reset reset-password reset_password password-reset magic-link verify-email"),
    (trace::inline, "at in file traceback goroutine stack backtrace"),
    (sql::statement, "select insert update delete merge replace with create alter drop truncate"),
    (sql::procedure, "call exec execute"),
    (sql::echo, "failing line near parameters params bindings binds args"),
    (sql::identified_by, "identified"),
    (account::arn, "arn"),
    (account::azure, "subscription subscriptions tenant directory"),
    (host::announced, "server port lookup enotfound eai_again localhost"),
]);

impl Scan<'_> {
    /// Records a span, and joins it to the previous one if both are parts of one trace.
    #[inline(never)]
    pub fn hide(&mut self, start: Cursor, end: Cursor, kind: Kind, rule: &'static str) -> Option<()> {
        if kind == Kind::Trace
            && let Some(last) = self.spans[self.first..].iter_mut().rev().take(8).find(|span| span.kind == kind)
            && start.back_up_to(256, SPACE).at <= last.range.end
        {
            last.range.end = last.range.end.max(end.at);
            return Some(());
        }
        (start.at < end.at).then(|| self.spans.push(Span { range: start.at..end.at, kind, rule }))
    }

    fn run(&mut self, text: &[u8]) {
        const SIGNS: &Class = &Class::of("\n#/@+($:=[\\%&\x1b：");
        let mut next = Cursor::new(&text, 0);
        trace::line(self, next);
        while let [first, ..] = next.rest() {
            if !IDENTIFIER.has(*first) {
                next = if SIGNS.has(*first) { self.sign(next) } else { next.step(1) };
                continue;
            }
            let word = Word { start: next, end: next.step(1 + LOWER.run_after(text, next.at + 1, usize::MAX)) };
            // Most of any text is plain words in sentences, and only a cue gives those a meaning.
            let is_prose = match word.end.rest() {
                [b' ', following, ..] => !matches!(following, b'=' | b':' | b' '),
                [b'.' | b',', b' ', ..] | [b'.'] | [] => true,
                _ => false,
            };
            next = if is_prose && !DIGIT.has(*first) && next.before() != b'-' {
                self.cue(word);
                word.end.step(1)
            } else {
                self.compound(word)
            };
        }
    }

    #[inline(always)]
    fn cue(&mut self, word: Word) -> bool {
        CUES.get(word.text()).map(|rule| rule(self, word)).is_some()
    }

    /// Reads on from the plain start of a word through digits, capitals, dashes and single dots.
    #[inline(never)]
    fn compound<'a>(&mut self, plain: Word<'a>) -> Cursor<'a> {
        const AFTER_NAME: &Class = &Class::of(" \t\r\n\"'`:=])>(<");
        let mut word = Word { end: plain.end.skip(LABEL), ..plain };
        let mut is_dotted = false;
        while let Some(end) = word.end.literal(".").and_then(|dot| dot.some(LABEL)) {
            (word.end, is_dotted) = (end, true);
        }
        let (is_plain, next) = (word.end.at == plain.end.at, word.end.peek());

        let is_cue = self.cue(word);
        if word.start.sees(DIGIT) {
            address::v4(self, word);
            personal::number(self, word);
            account::number(self, word);
        } else if !is_cue && (AFTER_NAME.has(next) || !next.is_ascii()) {
            named::value(self, word);
        }
        if next == b':' {
            url::url(self, word);
            token::telegram(self, word);
            if word.len() <= 4 && word.start.sees(HEX) {
                address::v6(self, word.start);
            }
        }
        if is_dotted && next == b'(' {
            trace::unintroduced(self, word);
        }
        if is_dotted || next == b':' || word.start.starts_with("ip-") {
            host::name(self, word);
        }
        if !is_plain {
            token::prefixed(self, word);
            personal::iban(self, word);
        }
        if word.len() >= 12 && !is_plain || matches!(next, b'+' | b'/') {
            blob::base64(self, word.start);
        }
        // A field's path may end in a blob.
        if is_dotted && word.len() >= 16 {
            blob::base64(self, word.end.trim(word.start, LABEL));
        }
        word.end
    }

    #[inline(never)]
    fn sign<'a>(&mut self, here: Cursor<'a>) -> Cursor<'a> {
        match here.peek() {
            b'\n' => trace::line(self, here.step(1)),
            b'#' => trace::numbered(self, here),
            b'/' => path::unix(self, here),
            b'@' => url::bare_userinfo(self, here).or_else(|| personal::email(self, here)),
            b'+' | b'(' => personal::phone(self, here),
            b'$' => token::password_hash(self, here),
            b':' if here.starts_with("::") && !here.follows(IDENTIFIER) => address::v6(self, here),
            b':' => path::drive(self, here).or_else(|| named::in_another_script(self, here)),
            b'=' | 0xef => named::in_another_script(self, here),
            b'[' => return here.marker().unwrap_or(here.step(1)),
            b'\\' | b'%' | b'&' | 0x1b => {
                self.has_escapes = true;
                path::windows(self, here)
            }
            _ => None,
        };
        here.step(1)
    }
}
