//! Internal host names.

use crate::Kind;
use crate::scan::Scan;
use crate::text::class::{Class, DIGIT, DOTTED, GAP, LABEL, LETTER, LOWER, PERIOD, SPACE, UPPER};
use crate::text::looks::{is_common_word, is_placeholder, is_uuid};
use crate::text::{Cursor, Word, Words, words};

/// Last labels that the public DNS does not have.
static PRIVATE_ZONES: Words = words!("internal local localdomain localhost lan corp intranet intra svc consul");
/// Last labels of private networks that also end the names of fields and files.
static LIKELY_ZONES: Words = words!("private home default prod production staging stage cluster vpc docker mesh");
/// Labels with which a company marks the private part of its own domain.
static PRIVATE_LABELS: Words = words!("internal corp intranet intra svc lan privatelink");
/// Those of two letters aside.
static PUBLIC_ZONES: Words<128> = words!(
    "com org net edu gov mil int info biz app dev cloud tech xyz site online store shop blog page run example test
     invalid pro name tools systems services network digital email link live team work chat google aws microsoft"
);
/// How packages, modules and settings files begin.
static NOT_HOSTS: Words = words!(
    "com org java javax jdk sun io android kotlin env threading settings config self this user item options params
     spec metadata"
);

/// Domains under which a cloud names its customers' databases, caches and machines.
const CLOUD_ZONES: [&str; 20] = [
    ".rds.amazonaws.com",
    ".cache.amazonaws.com",
    ".elb.amazonaws.com",
    ".es.amazonaws.com",
    ".redshift.amazonaws.com",
    ".docdb.amazonaws.com",
    ".eks.amazonaws.com",
    ".vpce.amazonaws.com",
    ".compute.amazonaws.com",
    ".compute-1.amazonaws.com",
    ".database.windows.net",
    ".cache.windows.net",
    ".database.azure.com",
    ".documents.azure.com",
    ".vault.azure.net",
    ".db.ondigitalocean.com",
    ".redislabs.com",
    ".mongodb.net",
    ".ts.net",
    ".home.arpa",
];

/// A name that is internal by its own spelling, or by the service port after it.
pub fn name(scan: &mut Scan, name: Word) -> Option<()> {
    let is_host = is_private_name(name.text()) && name.end.peek() != b'(' && name.start.before() != b'.'
        || has_service_port(name) && is_internal(name.text());
    hide(scan, name, is_host)
}

/// The host of a URL, where a single label is a host too.
pub fn in_url(scan: &mut Scan, name: Word, is_backend: bool) -> Option<()> {
    let has_private_port = port(name.end).is_some() && !is_public_zone(last_label(name.text()));
    let is_name = LETTER.any(name.text()) && !is_template(name.text());
    hide(scan, name, is_name && (is_backend || has_private_port || is_internal(name.text())))
}

/// The name after a word with which resolvers and drivers announce one.
pub fn announced(scan: &mut Scan, cue: Word) -> Option<()> {
    if cue.is("localhost") {
        return hide(scan, cue, port(cue.end).is_some() || spelt_port(cue.end).is_some());
    }
    if cue.is("port") {
        // curl's "connect to vault port 8200".
        let end = cue.start.step_back(1);
        return named(
            scan,
            Some(end.back_up_to(64, DOTTED)).filter(|it| it.comes_after("connect to "))?,
            spelt_port(end).is_some(),
        );
    }
    if cue.is("server") {
        // A bare "server x" is more often an MCP or chat server, which the caller names.
        return named(scan, cue.end.any_of(&["=", " at \"", " on '"])?, true);
    }
    let name = cue.end.literal(" ")?.word(DOTTED);
    let is_resolver =
        !cue.is("lookup") || name.end.starts_with(": no such host") || name.end.literal(" on ")?.sees(DIGIT);
    named(scan, name.start.only_if(is_resolver)?, true)
}

/// A name that was called a host. Unless that is certain, it also has to look like one.
pub fn named(scan: &mut Scan, start: Cursor, is_certain: bool) -> Option<()> {
    let name = start.optional("tcp:").word(DOTTED).trim(PERIOD);
    let is_whole = name.end.peek() != b'/' && !name.end.starts_with(":/") && name.end.peek() != b'@';
    hide(scan, name, is_whole && is_internal(name.text()) && (is_certain || looks_like_one(name.text())))
}

/// Meetings and listings have hosts too.
pub fn looks_like_one(name: &[u8]) -> bool {
    static SERVICES: Words = words!("db database postgres mysql redis mongo mongodb rabbitmq kafka elasticsearch");
    SERVICES.has(name) || const { &DIGIT.plus("-.") }.any(name) && !name.contains(&b'_')
}

/// Whether something known to be a host is out of the public's reach.
pub fn is_internal(name: &[u8]) -> bool {
    let is_single_label = || LABEL.all(name) && !is_common_word(name) && !is_template(name) && !is_uuid(name);
    let zone = last_label(name);
    let is_namespace = || DOTTED.all(name) && (LIKELY_ZONES.has(zone) || zone.contains(&b'-'));
    name.len() > 1 && LETTER.has(name[0]) && (is_single_label() || zone.len() < name.len() && is_namespace())
        || is_private_name(name)
}

fn is_private_name(name: &[u8]) -> bool {
    let Some(dot) = PERIOD.find(name) else {
        return Cursor::new(&name, 0).any_of(&["ip-10-", "ip-172-", "ip-192-168-"]).is_some();
    };
    let (first, mut labels) = (&name[..dot], name[dot + 1..].split(|&byte| byte == b'.'));
    let zone = labels.next_back().unwrap_or_default();
    if is_public_zone(zone) || zone == b"arpa" {
        let is_marked = PRIVATE_LABELS.has(first) && labels.clone().next().is_some()
            || labels.rev().skip(1).any(|it| PRIVATE_LABELS.has(it));
        return is_marked && !NOT_HOSTS.has(first) || CLOUD_ZONES.iter().any(|zone| name.ends_with(zone.as_bytes()));
    }
    PRIVATE_ZONES.has(zone) && !NOT_HOSTS.has(first) && DOTTED.all(name) && (LOWER.all(zone) || !LOWER.any(name))
}

fn is_public_zone(zone: &[u8]) -> bool {
    zone.len() == 2 || PUBLIC_ZONES.has(zone)
}

fn is_template(name: &[u8]) -> bool {
    static TEMPLATES: Words = words!("host hostname domain example server url");
    TEMPLATES.has(name) || is_placeholder(name)
}

fn last_label(name: &[u8]) -> &[u8] {
    name.rsplit(|&byte| byte == b'.').next().unwrap_or_default()
}

/// `orders-db:5432`, and not `node:18`, `line:8080` or `limit:5000`.
fn has_service_port(name: Word) -> bool {
    static SERVICE_PORTS: Words<128> = words!(
        "1433 1521 2181 2379 3306 4222 4317 5432 5433 5671 5672 6333 6379 6380 6432 6443 7687 7700 8080 8081 8086 8123
         8200 8443 8500 8888 9042 9090 9092 9093 9200 9300 11211 11434 26257 27017 50051"
    );
    static COUNTERS: Words = words!("port code id line status error errno limit max min size count total pid offset");
    static CONNECTING: Words =
        words!("tcp connect connecting connection dial upstream reach refused known econnrefused etimedout");
    let Some(end) = port(name.end).filter(|end| !end.sees(LABEL) && !name.start.follows(const { &Class::of("/:") }))
    else {
        return false;
    };
    let is_connecting = || name.start.previous_words(2).any(|word| CONNECTING.has(word));
    !UPPER.any(name.text())
        && !COUNTERS.has(name.text())
        && (SERVICE_PORTS.has(name.end.step(1).to(end)) || is_connecting())
}

fn hide(scan: &mut Scan, name: Word, is_internal: bool) -> Option<()> {
    name.end.only_if(is_internal)?;
    hide_with_port(scan, name, Kind::Host, "internal_host")
}

/// Hides a host or address together with its port, attached or spelt out.
pub fn hide_with_port(scan: &mut Scan, place: Word, kind: Kind, rule: &'static str) -> Option<()> {
    let attached = port(place.end);
    if let Some(port) = spelt_port(place.end).filter(|_| attached.is_none()) {
        scan.hide(port.start, port.end, kind, rule);
    }
    scan.hide(place.start, attached.unwrap_or(place.end), kind, rule)
}

fn port(host_end: Cursor<'_>) -> Option<Cursor<'_>> {
    host_end.literal(":")?.run(2, 5, DIGIT)
}

/// `", port 5432`, `', port=8080`, Python's `', 5432)` and SQL Server's `,1433`.
fn spelt_port(host_end: Cursor<'_>) -> Option<Word<'_>> {
    const BETWEEN: &Class = &SPACE.plus("\"',;)");
    let next = host_end.skip_up_to(16, BETWEEN);
    let labelled = next.optional("on ").keyword("port").map(|label| label.skip_up_to(4, GAP));
    let start = labelled.unwrap_or(next);
    let end = start.run(2, 5, DIGIT)?;
    let is_paired = host_end.starts_with("', ") && end.peek() == b')' || host_end.starts_with(",14");
    (labelled.is_some() || is_paired).then_some(Word { start, end })
}
