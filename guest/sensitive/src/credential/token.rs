//! Tokens that their issuer marks with a prefix or a shape.

use crate::Kind;
use crate::scan::Scan;
use crate::text::class::{ALNUM, BASE64, Class, DIGIT, DOTTED, HEX, LABEL, LOWER, PADDING, PERIOD, UPPER};
use crate::text::looks::{is_opaque, is_placeholder};
use crate::text::{Cursor, Lexicon, Word};

/// What a prefix proves, and so what the rest of the token has to show.
#[derive(Clone, Copy)]
enum Prefix {
    /// Nothing else starts so, and even a cut-off token is hidden.
    Unique,
    /// Also a word or an abbreviation: the rest is long and random.
    Common,
    /// The same, and only at the start of a word, since `cache_key_…` is no secret.
    Leading,
}

/// Prefixes that `_`, `-` or `.` sets off.
static DELIMITED: Lexicon<Prefix, 512> = Lexicon::new(&[
    (Prefix::Unique, "ghp gho ghu ghs ghr glpat gldt glrt glptt glcbt glsoat glft gloas glimt glagent"),
    (Prefix::Unique, "xoxb xoxp xoxa xoxr xoxs xoxe xoxc xoxd xapp ya29 gocspx whsec shpat shpca shppa shpss"),
    (Prefix::Unique, "sq0atp sq0csp xkeysib xsmtpsib pmak nrak nrii glsa sntrys sntryu hvs hvb dckr pscale rubygems"),
    (Prefix::Common, "sk rk pat secret hf npm pypi sg gsk xai pplx r8 nvapi tvly pcsk lsv2 ntn figd sbp dop doo dor"),
    (Prefix::Common, "glc tskey atlasv1 phx nfp bkua ccipat fo1 fm2 flwseck rnd sgp shippo duffel"),
    (Prefix::Leading, "key apikey token re lin sl dp ops pul fc cfut waka sb"),
]);

/// Prefixes that run straight into the token: the least length of the whole, and its alphabet.
const FUSED: [(&str, usize, &Class); 19] = [
    ("AKIA", 16, CAPITALS),
    ("ASIA", 20, CAPITALS),
    ("ABIA", 20, CAPITALS),
    ("AIza", 20, LABEL),
    ("ATATT", 24, PADDED),
    ("ATBB", 28, LABEL),
    ("ATCTT", 24, PADDED),
    ("AKCp", 40, ALNUM),
    ("AGE-SECRET-KEY-", 30, LABEL),
    ("AAAAAAAAAAAAAAAAAAAAA", 80, &ALNUM.plus("%")),
    ("EAA", 60, ALNUM),
    ("IQoJb3JpZ2lu", 24, PADDED),
    ("FwoGZXIvYXdz", 24, PADDED),
    ("FQoGZXIvYXdz", 24, PADDED),
    ("LTAI", 20, ALNUM),
    ("SK", 34, &HEX.plus("SK")),
    ("dapi", 36, LABEL),
    ("1//0", 30, BASE64),
    ("00D", 60, &DOTTED.plus("!")),
];
const FUSED_INITIALS: &Class = &Class::of("AEIFLSd10");
const CAPITALS: &Class = &UPPER.plus("0123456789");
const PADDED: &Class = &BASE64.plus("=");

/// Looks for a prefix at the start of each part of a word.
pub fn prefixed(scan: &mut Scan, word: Word) -> Option<()> {
    let mut next = word.start.only_if(word.len() >= 10 || word.end.peek() == b'/')?;
    next.only_if(next.at >= scan.read.prefixed)?;
    while next.at < word.end.at {
        let part = Word { start: next, end: next.skip(ALNUM) };
        let Some((token, rule)) = jwt(next).or_else(|| fused(next)).or_else(|| delimited(word, part)) else {
            next = part.end.step(1);
            continue;
        };
        scan.hide(token.start, token.end, Kind::Credential, rule);
        if rule == AWS_KEY {
            aws_secret(scan, token.end);
        }
        (next, scan.read.prefixed) = (token.end, token.end.at);
    }
    Some(())
}

const AWS_KEY: &str = "aws_key";
const VENDOR_TOKEN: &str = "vendor_token";

/// A token and its rule.
type Found<'a> = Option<(Word<'a>, &'static str)>;

fn delimited<'a>(word: Word<'a>, part: Word<'a>) -> Found<'a> {
    let body = part.end.step(1).to(word.end);
    let sample = body.get(..body.len().min(96)).filter(|sample| sample.len() >= 6)?;
    let is_keyed =
        || part.end.step_back(2).any_of(&["sk_live_", "sk_test_", "rk_live_", "sk-ant-", "sk-proj-"]).is_some();
    let is_telling = || is_opaque(sample) || DIGIT.any(sample) || body.len() >= 20;
    let start = match DELIMITED.get(part.text()) {
        Some(Prefix::Unique) => part.start.only_if(is_telling()),
        Some(Prefix::Common) if is_keyed() => part.start.only_if(body.len() >= 12),
        Some(Prefix::Common) => with_issuer(word, part.start).only_if(body.len() >= 20 && has_long_random_run(sample)),
        Some(Prefix::Leading) if part.start.at == word.start.at && body.len() >= 30 && has_long_random_run(sample) => {
            Some(part.start)
        }
        _ if body.len() < 20 => None,
        // What came before the token may have left no gap.
        _ if is_keyed() => part.end.step_back(2).only_if(has_long_random_run(sample)),
        _ => (3..=6).map(|length| part.end.step_back(length)).find(|start| {
            matches!(DELIMITED.get(start.to(part.end)), Some(Prefix::Unique))
                && !UPPER.any(start.to(part.end))
                && is_opaque(sample)
        }),
    }?;
    (!is_placeholder(sample)).then(|| (Word { start, end: word.end.skip_up_to(2, PADDING) }, VENDOR_TOKEN))
}

/// Takes in the issuer's name before a prefix, as in `github_pat_`.
fn with_issuer<'a>(word: Word<'a>, prefix: Cursor<'a>) -> Cursor<'a> {
    let issuer_end = word.start.skip_up_to(8, LOWER).optional("_");
    if issuer_end.at == prefix.at { word.start } else { prefix }
}

/// Longer than any group of a UUID, which is what follows such a prefix in an id.
fn has_long_random_run(body: &[u8]) -> bool {
    let is_mixed_case = UPPER.any(body) && LOWER.any(body);
    body.split(|&byte| !ALNUM.has(byte)).any(|run| run.len() > if is_mixed_case { 7 } else { 12 } && is_opaque(run))
}

fn fused(start: Cursor<'_>) -> Found<'_> {
    start.one(FUSED_INITIALS)?;
    let &(prefix, least, alphabet) =
        FUSED.iter().find(|(prefix, ..)| prefix.as_bytes()[0] == start.peek() && start.starts_with(prefix))?;
    let sample = start.to(start.skip_up_to(least, alphabet));
    let is_aws = prefix.ends_with("IA");
    (sample.len() == least && (is_aws || is_opaque(sample)))
        .then(|| (Word { start, end: start.skip(alphabet) }, if is_aws { AWS_KEY } else { VENDOR_TOKEN }))
}

/// The secret half of an AWS key pair has no mark but that it follows the id.
fn aws_secret(scan: &mut Scan, id_end: Cursor) -> Option<()> {
    const SECRET: &Class = &ALNUM.plus("+/");
    let start = id_end.until(80, |it| !it.follows(SECRET) && it.run(40, 40, SECRET).is_some());
    let end = start.run(40, 40, SECRET).filter(|&end| UPPER.any(start.to(end)) && is_opaque(start.to(end)))?;
    scan.hide(start, end, Kind::Credential, AWS_KEY)
}

/// A JSON Web Token, even a cut-off one. Base64 JSON with no dot in it is more likely a cursor.
fn jwt(start: Cursor<'_>) -> Found<'_> {
    let header = start.any_of(&["eyJ", "eyAi", "ewog"])?.skip_up_to(256, LABEL);
    let is_jwt = header.literal(".").is_some_and(|payload| payload.run(0, 7, LABEL).is_none())
        || start.any_of(&["eyJhbGci", "eyJ0eXAi", "eyJraWQi"]).is_some();
    is_jwt.then(|| (Word { start, end: start.skip(const { &DOTTED.plus("=") }) }.trim(PERIOD), "jwt"))
}

/// A Telegram bot's `id:secret`, which URLs carry as `/botid:secret`.
pub fn telegram(scan: &mut Scan, id: Word) -> Option<()> {
    let start = id.start.optional("bot");
    let end = start.run(6, 12, DIGIT)?.literal(":A")?.run(30, 40, LABEL)?;
    scan.hide(start, end, Kind::Credential, VENDOR_TOKEN)
}

/// The path of an incoming webhook, which is all that it takes to post there: Slack, Discord, Teams, Zapier.
pub fn webhook(scan: &mut Scan, segment: Word) -> Option<()> {
    const PATH: &Class = &LABEL.plus("/@");
    let path = segment.end.only_if(segment.start.before() == b'/')?.literal("/")?.word(PATH);
    let last = path.end.trim(path.start, LABEL).to(path.end);
    let is_slack = path.start.any_of(&["T", "E"]).and_then(|team| team.run(6, 14, CAPITALS)?.literal("/")).is_some();
    let is_discord = path.start.run(15, 22, DIGIT).is_some() && last.len() >= 24;
    let is_zapier = path.start.starts_with("catch/");
    path.end.only_if(is_slack && last.len() >= 16 || is_discord || is_zapier || segment.is("webhookb2"))?;
    scan.hide(path.start, path.end, Kind::Credential, "webhook")
}

/// The token in the route of a link that signs its holder in.
pub fn sign_in_link(scan: &mut Scan, segment: Word) -> Option<()> {
    let token = segment.end.only_if(segment.start.before() == b'/')?.literal("/")?.word(LABEL);
    token.end.only_if(token.len() >= 20 && is_opaque(token.text()))?;
    scan.hide(token.start, token.end, Kind::Credential, "sign_in_link")
}

/// A password hash in the form of crypt(3), or of Django.
pub fn password_hash(scan: &mut Scan, dollar: Cursor) -> Option<()> {
    const HASH: &Class = &ALNUM.plus("./+$=,");
    const SCHEMES: &[&str] =
        &["$2a$", "$2b$", "$2y$", "$1$", "$5$", "$6$", "$y$", "$apr1$", "$argon2", "$scrypt$", "$pbkdf2"];
    dollar.only_if(
        dollar.at >= scan.read.hash && (dollar.any_of(SCHEMES).is_some() || dollar.comes_after("pbkdf2_sha256")),
    )?;
    let end = dollar.skip(HASH).trim(dollar, const { &Class::of(",") });
    scan.read.hash = end.at;
    scan.hide(dollar, end.only_if(end.at - dollar.at >= 20)?, Kind::Credential, "password_hash")
}
