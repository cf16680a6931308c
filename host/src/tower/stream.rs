//! Forwards a stream of server-sent events, each as soon as it has its verdict.

use std::io;

use bytes::{Buf, Bytes};
use futures_util::stream::try_unfold;
use http::header::{CONTENT_ENCODING, CONTENT_LENGTH};
use http::{HeaderMap, Response};
use http_body::Frame;
use http_body_util::{BodyExt, StreamBody};
use tower::BoxError;

use super::wire::{Decoder, Events};
use super::{Body, attempt};
use crate::{Call, Policy};

pub(super) fn inspect(reply: Response<Body>, policy: Policy, call: Call, limit: u32) -> Response<Body> {
    let (mut head, body) = reply.into_parts();
    let decoder = Decoder::new(&call.failure.headers);
    head.headers.remove(CONTENT_LENGTH);
    if decoder.is_some() {
        head.headers.remove(CONTENT_ENCODING);
    }
    let source = Source { body, decoder, undecoded: Bytes::new(), trailers: None };
    let stream = Stream { source, events: Events::new(call, limit), policy, has_ended: false };
    let frames = try_unfold(stream, |mut stream| async move {
        stream.next_frame().await.map(|frame| frame.map(|frame| (frame, stream)))
    });
    Response::from_parts(head, Body::new(StreamBody::new(frames)))
}

struct Stream {
    source: Source,
    events: Events,
    policy: Policy,
    has_ended: bool,
}

impl Stream {
    async fn next_frame(&mut self) -> Result<Option<Frame<Bytes>>, BoxError> {
        let decide = |call: &mut Call| self.policy.decide(call);
        let mut out = Vec::new();
        while out.is_empty() && !self.has_ended {
            let read = self.source.read().await;
            self.has_ended = !matches!(read, Ok(Some(_)));
            match read {
                Ok(Some(bytes)) => self.events.push(&bytes, &mut out, decide),
                Ok(None) => self.events.finish(&mut out, decide),
                Err(error) => out = self.events.broke(attempt::transport(&error, false), decide).ok_or(error)?.into(),
            }
        }
        Ok(if out.is_empty() {
            self.source.trailers.take().map(Frame::trailers)
        } else {
            Some(Frame::data(out.into()))
        })
    }
}

/// The upstream's body, decompressed.
struct Source {
    body: Body,
    decoder: Option<Decoder>,
    undecoded: Bytes,
    trailers: Option<HeaderMap>,
}

impl Source {
    async fn read(&mut self) -> Result<Option<Bytes>, BoxError> {
        loop {
            if let Some(piece) = self.decode()? {
                return Ok(Some(piece));
            }
            match self.body.frame().await.transpose()?.map(Frame::into_data) {
                Some(Ok(data)) if self.decoder.is_none() => return Ok(Some(data)),
                Some(Ok(data)) => self.undecoded = data,
                Some(Err(frame)) => self.trailers = frame.into_trailers().ok(),
                None => return Ok(None),
            }
        }
    }

    fn decode(&mut self) -> io::Result<Option<Bytes>> {
        let Some(decoder) = &mut self.decoder else { return Ok(None) };
        let mut rest = &self.undecoded[..];
        let piece = decoder.read(&mut rest)?.map(Bytes::copy_from_slice);
        self.undecoded.advance(self.undecoded.len() - rest.len());
        Ok(piece)
    }
}
