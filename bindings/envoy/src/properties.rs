//! What Envoy knows about the current request, beyond its headers.

use proxy_wasm::hostcalls;

use crate::types::Transport;

/// The `errwarden` metadata of the matched route.
#[derive(Default)]
pub struct Route {
    pub tenant: Option<String>,
    pub upstream: Option<String>,
    pub idempotency_header: Option<String>,
    /// The route's retry policy repeats only a request that never left.
    pub retries_only_unsent: bool,
}

impl Route {
    pub fn current() -> Self {
        let metadata = property(vec!["xds", "route_metadata", "filter_metadata", "errwarden"]).unwrap_or_default();
        let mut route = Self::default();
        for (name, value) in pairs(&metadata).unwrap_or_default() {
            match name {
                b"tenant" => route.tenant = Some(text(value)),
                b"upstream" => route.upstream = Some(text(value)),
                b"idempotency_header" => route.idempotency_header = Some(text(value).to_ascii_lowercase()),
                b"retries_only_unsent" => route.retries_only_unsent = value == [1],
                _ => crate::complain(&format!("unknown route metadata {:?}", text(name))),
            }
        }
        route
    }
}

/// The roles at this place in the dynamic metadata: a list, or words in one string like an OAuth scope.
pub fn roles(place: &[String]) -> Vec<String> {
    if place.is_empty() {
        return Vec::new();
    }
    let path = ["metadata", "filter_metadata"].into_iter().chain(place.iter().map(String::as_str));
    let value = property(path.collect()).unwrap_or_default();
    match pairs(&value) {
        Some(list) => list.into_iter().filter(|(_, value)| value.is_empty()).map(|(role, _)| text(role)).collect(),
        None => text(&value).split_whitespace().map(str::to_owned).collect(),
    }
}

/// How often the router has tried to send the request.
pub fn attempts() -> Option<u32> {
    let count = property(vec!["upstream", "request_attempt_count"]);
    count.and_then(|bytes| bytes.first_chunk().copied()).map(u32::from_le_bytes)
}

/// Who wrote a reply.
pub enum Author {
    Upstream,
    /// Envoy or one of its filters turned the request down.
    Gateway,
    /// Envoy stands in for a reply that never came.
    Nobody(Transport),
}

impl Author {
    /// Reads Envoy's response code details, which an upstream cannot forge.
    pub fn of_error(status: u16) -> Self {
        let details = text(&property(vec!["response", "code_details"]).unwrap_or_default());
        let (event, reason) = details.split_once('{').unwrap_or((&details, ""));
        let cause = reason.split(['|', '}']).next().unwrap_or_default();
        Self::Nobody(match (event, cause) {
            ("via_upstream", _) => return Self::Upstream,
            ("no_healthy_upstream" | "cluster_not_found" | "maintenance_mode", _) => Transport::Connect,
            (
                "upstream_reset_before_response_started",
                "local_connection_failure" | "remote_connection_failure" | "connection_timeout" | "overflow",
            ) if reason.contains("TLS_error") => Transport::Tls,
            (
                "upstream_reset_before_response_started",
                "local_connection_failure"
                | "remote_connection_failure"
                | "connection_timeout"
                | "overflow"
                | "remote_refused_stream_reset",
            ) => Transport::Connect,
            _ if attempts() == Some(0) && status < 500 => return Self::Gateway,
            _ if attempts() == Some(0) => Transport::Connect,
            _ if event.contains("timeout") || event.contains("max_stream_duration") => Transport::Timeout,
            _ => Transport::Reset,
        })
    }
}

fn property(path: Vec<&str>) -> Option<Vec<u8>> {
    hostcalls::get_property(path).ok().flatten()
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// Reads proxy-wasm's form of a map or list: a count, two lengths for each pair, then each string and a NUL.
fn pairs(bytes: &[u8]) -> Option<Vec<(&[u8], &[u8])>> {
    let (count, rest) = bytes.split_first_chunk()?;
    let (lengths, mut strings) = rest.split_at_checked((u32::from_le_bytes(*count) as usize).checked_mul(8)?)?;
    let mut take = |length: [u8; 4]| {
        let (string, rest) = strings.split_at_checked(u32::from_le_bytes(length) as usize)?;
        strings = rest.get(1..)?;
        Some(string)
    };
    lengths.as_chunks().0.as_chunks().0.iter().map(|&[name, value]| Some((take(name)?, take(value)?))).collect()
}
