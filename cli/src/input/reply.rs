//! Reads an HTTP reply as `curl -i` prints it, which is not the form that it had on the wire.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

/// Far more than any client accepts.
const LONGEST_HEAD: usize = 1 << 20;

pub struct Reply<'a> {
    status: u16,
    reason: String,
    /// By lower-case name.
    headers: BTreeMap<String, Vec<String>>,
    pub body: &'a [u8],
}

impl<'a> Reply<'a> {
    /// Whether the input starts with a status line.
    pub fn starts(input: &[u8]) -> bool {
        input.get(..5).is_some_and(|start| start.eq_ignore_ascii_case(b"HTTP/"))
    }

    /// The reply that ended the exchange, if one came. curl also prints the head of each reply that led up to it.
    pub fn last_of(mut input: &'a [u8]) -> Result<Option<Self>> {
        while !input.trim_ascii_start().is_empty() {
            let reply = Self::first_of(input)?;
            if !(reply.is_interim() || (Self::starts(reply.body) && reply.may_lead_on())) {
                return Ok(Some(reply));
            }
            input = reply.body.trim_ascii_start();
        }
        Ok(None)
    }

    fn first_of(input: &'a [u8]) -> Result<Self> {
        let lines = input.split_inclusive(|&byte| byte == b'\n');
        let head_length = lines.take_while(|line| !line.trim_ascii().is_empty()).map(<[u8]>::len).sum();
        ensure!(head_length <= LONGEST_HEAD, "the headers are longer than the limit of 1 MiB");
        let (head, rest) = input.split_at(head_length);
        let body = rest.splitn(2, |&byte| byte == b'\n').nth(1).unwrap_or_default();

        let head = String::from_utf8_lossy(head);
        ensure!(!head.lines().any(|line| line.trim_end().contains('\r')), "lines must end in LF or CRLF, not in CR");
        let mut lines = head.lines();
        let mut words = lines.next().unwrap_or_default().split_whitespace().skip(1);
        let status = words.next().and_then(|word| word.parse().ok()).filter(|status| (100..1000).contains(status));
        let status = status.context("expected a status line such as `HTTP/1.1 503 Service Unavailable`")?;
        Ok(Self { status, reason: words.collect::<Vec<_>>().join(" "), headers: headers(lines)?, body })
    }

    /// `100 Continue` and the like, or a proxy's answer to `CONNECT`.
    fn is_interim(&self) -> bool {
        (self.status < 200 && self.status != 101) || self.reason.eq_ignore_ascii_case("connection established")
    }

    /// Whether curl may have gone on from here, so that a status line after this head is not just its body.
    fn may_lead_on(&self) -> bool {
        match self.status {
            101 | 300..=399 | 401 | 407 | 417 => true,
            200..=299 => self.header("content-type").is_none() && self.length().is_none_or(|length| length == 0),
            _ => false,
        }
    }

    /// The length that the head promises, when less than that came.
    pub fn unmet_length(&self) -> Option<usize> {
        let is_comparable = self.header("content-encoding").is_none() && !matches!(self.status, 204 | 304);
        // Shells and editors drop a last line end, or the CR of each one.
        let slack = 2 + self.body.iter().filter(|&&byte| byte == b'\n').count();
        self.length().filter(|&length| is_comparable && self.body.len() + slack < length)
    }

    /// The `status` and `headers` of a call's `failure`.
    pub fn head_as_json(&self) -> Value {
        json!({ "status": self.status, "headers": self.headers })
    }

    fn length(&self) -> Option<usize> {
        self.header("content-length")?.parse().ok()
    }

    fn header(&self, name: &str) -> Option<&str> {
        Some(self.headers.get(name)?.first()?)
    }
}

fn headers<'a>(lines: impl Iterator<Item = &'a str>) -> Result<BTreeMap<String, Vec<String>>> {
    let mut fields: Vec<(&str, String)> = Vec::new();
    for (index, line) in lines.enumerate() {
        if let Some((_, value)) = fields.last_mut().filter(|_| line.starts_with([' ', '\t'])) {
            value.extend([" ", line.trim()]);
            continue;
        }
        let field = line.split_once(':').filter(|(name, _)| !name.contains(['{', '[', '<', '"']));
        let (name, value) = field.with_context(|| {
            format!("header {} is not `Name: value`; a blank line must come before the body", index + 1)
        })?;
        fields.push((name.trim(), value.trim().into()));
    }
    let mut headers = BTreeMap::<_, Vec<_>>::new();
    for (name, value) in fields {
        headers.entry(name.to_ascii_lowercase()).or_default().push(value);
    }
    Ok(headers)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn last(input: &str) -> Option<(u16, &str)> {
        Reply::last_of(input.as_bytes()).unwrap().map(|reply| (reply.status, str::from_utf8(reply.body).unwrap()))
    }

    #[test]
    fn heads_that_lead_up_to_the_reply_are_skipped() {
        for lead in [
            "",
            "HTTP/1.1 100 Continue\r\n\r\n",
            "HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n",
            "HTTP/1.1 101 Switching Protocols\r\nUpgrade: h2c\r\n\r\n",
            "HTTP/1.0 200 Connection established\n\nHTTP/2 302\nlocation: /next\ncontent-length: 40\n\n",
        ] {
            assert_eq!(last(&format!("{lead}HTTP/2 503 \r\na: b\r\n\r\nbusy\r\n")), Some((503, "busy\r\n")), "{lead}");
        }
    }

    #[test]
    fn a_body_that_looks_like_a_reply_stays_a_body() {
        let quoted = "HTTP/1.1 200 OK\n\n";
        assert_eq!(last(&format!("HTTP/1.1 502 Bad Gateway\n\n{quoted}")), Some((502, quoted)));
        assert_eq!(last(&format!("HTTP/1.1 201 Created\nContent-Type: text/plain\n\n{quoted}")), Some((201, quoted)));
    }

    #[test]
    fn an_interim_head_alone_is_no_reply() {
        assert_eq!(last("HTTP/1.1 100 Continue\r\n\r\n"), None);
        assert_eq!(last("HTTP/1.1 200 Connection established\r\n\r\n"), None);
    }

    #[test]
    fn headers_repeat_and_fold() {
        let reply = Reply::last_of(b"HTTP/1.1 401\nX-A: 1\nx-a:2\nLong: one\n\ttwo").unwrap().unwrap();
        assert_eq!(reply.head_as_json()["headers"], json!({"x-a": ["1", "2"], "long": ["one two"]}));
    }

    #[test]
    fn a_head_that_would_swallow_the_body_is_refused() {
        assert!(Reply::last_of(b"HTTP/1.1 200 OK\r\r{}").is_err());
        assert!(Reply::last_of(b"HTTP/1.1 200 OK\n{\"error\": \"no\"}").is_err());
    }
}
