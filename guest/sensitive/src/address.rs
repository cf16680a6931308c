//! IP addresses: an internal one is infrastructure, a client's is personal, and any other stays.

use std::net::{Ipv4Addr, Ipv6Addr};

use crate::scan::Scan;
use crate::text::class::{ALNUM, Class, DIGIT, HEX, IDENTIFIER};
use crate::text::{Cursor, Word, Words, words};
use crate::{Kind, host};

/// A dotted quad at the start of a word.
pub fn v4(scan: &mut Scan, word: Word) -> Option<()> {
    static VERSIONS: Words = words!("version versions ver v release build firmware section clause oid upgrade");
    let start = word.start.only_if(word.len() >= "0.0.0.0".len())?;
    let end = (0..3).try_fold(start, |octet, _| octet.run(1, 3, DIGIT)?.literal("."))?.run(1, 3, DIGIT)?;
    let place =
        Word { end: end.only_if(end.at == word.end.at || end.peek() == b'-' && end.step(1).sees(DIGIT))?, ..word };
    let address: Ipv4Addr = str::from_utf8(place.text()).ok()?.parse().ok()?;
    let is_version = VERSIONS.has(word.start.previous_word().text()) || word.start.comes_after("==");
    // The private ranges themselves are public knowledge.
    let is_range = word.start.any_of(&["10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "127.0.0.0/8"]).is_some();
    end.only_if(!is_version && !is_range)?;

    let is_carrier_grade = matches!(address.octets(), [100, 64..128, ..]);
    let is_listening = address.is_unspecified() && end.peek() == b':';
    if address.is_private() || address.is_loopback() || address.is_link_local() || is_carrier_grade || is_listening {
        return host::hide_with_port(scan, Word { end: word.end, ..place }, Kind::Address, "internal_address");
    }
    // Four small numbers are more likely a version.
    client(scan, place, address.octets().iter().any(|&octet| octet > 31))
}

/// An IPv6 address that starts here.
pub fn v6(scan: &mut Scan, start: Cursor) -> Option<()> {
    const GROUPS: &Class = &HEX.plus(":");
    start.only_if(start.before() != b':' || !start.step_back(1).follows(GROUPS) || start.comes_after("ipv6:"))?;
    let mut end = start.run(3, 46, GROUPS).filter(|end| !end.sees(IDENTIFIER))?;
    if end.before() == b':' && !end.comes_after("::") {
        end = end.step_back(1);
    }
    // Times of day and places in source files have colons too, but an address is long or leaves groups out.
    end.only_if(start.to(end).len() >= "0:0:0:0:0:0:0:0".len() || start.to(end).windows(2).any(|it| it == b"::"))?;
    let parse = |end| str::from_utf8(start.to(end)).ok()?.parse::<Ipv6Addr>().ok();
    // Node appends the port without brackets.
    let without_port = || parse(end.back_up_to(5, DIGIT).step_back(1));
    let address = if start.starts_with("::1:") { Ipv6Addr::LOCALHOST } else { parse(end).or_else(without_port)? };

    let end = end.literal("%").and_then(|zone| zone.run(1, 16, ALNUM)).unwrap_or(end);
    let place = match end.literal("]").filter(|_| start.before() == b'[') {
        Some(end) => Word { start: start.step_back(1), end },
        None => Word { start, end },
    };
    if address.is_loopback() || address.is_unique_local() || address.is_unicast_link_local() {
        return host::hide_with_port(scan, place, Kind::Address, "internal_address");
    }
    client(scan, place, address.segments()[0] & 0xe000 == 0x2000)
}

/// A public address that the words before it give to whoever made a request.
fn client(scan: &mut Scan, place: Word, is_plausible: bool) -> Option<()> {
    static CLIENTS: Words =
        words!("ip ips clientip ipaddress remoteaddr client remote peer caller visitor forwarded addr");
    static PREPOSITIONS: Words = words!("from for by address host source origin");
    let is_client = place.start.previous_words(4).any(|word| CLIENTS.has(word))
        || PREPOSITIONS.has(place.start.previous_word().text())
        || place.start.comes_after("'@'");
    place.end.only_if(is_plausible && is_client && !place.start.comes_after("//"))?;
    scan.hide(place.start, place.end, Kind::Personal, "client_address")
}
