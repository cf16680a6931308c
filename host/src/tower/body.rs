//! The body of the requests and replies that the layer passes on.

use std::pin::Pin;
use std::task::{Context, Poll};
use std::{fmt, mem};

use bytes::Bytes;
use http::HeaderMap;
use http_body::{Frame, SizeHint};
use http_body_util::BodyExt;
use http_body_util::combinators::UnsyncBoxBody;
use tower::BoxError;

/// The bytes that the layer has read, followed by whatever it has not.
#[derive(Default)]
pub struct Body {
    read: Bytes,
    unread: Option<UnsyncBoxBody<Bytes, BoxError>>,
    trailers: Option<HeaderMap>,
}

impl Body {
    pub(super) fn whole(read: impl Into<Bytes>, trailers: Option<HeaderMap>) -> Self {
        Self { read: read.into(), unread: None, trailers }
    }

    pub(super) fn new(unread: impl http_body::Body<Data = Bytes, Error: Into<BoxError>> + Send + 'static) -> Self {
        Self { unread: Some(unread.map_err(Into::into).boxed_unsync()), ..Self::default() }
    }

    /// Puts back what was read from a body made by `new`.
    pub(super) fn after(self, read: impl Into<Bytes>) -> Self {
        Self { read: read.into(), ..self }
    }

    /// A copy to send, if all of it is here.
    pub(super) fn replay(&self) -> Option<Self> {
        self.unread.is_none().then(|| Self::whole(self.read.clone(), self.trailers.clone()))
    }
}

impl http_body::Body for Body {
    type Data = Bytes;
    type Error = BoxError;

    fn poll_frame(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Result<Frame<Bytes>, BoxError>>> {
        if !self.read.is_empty() {
            return Poll::Ready(Some(Ok(Frame::data(mem::take(&mut self.read)))));
        }
        match &mut self.unread {
            Some(unread) => Pin::new(unread).poll_frame(cx),
            None => Poll::Ready(self.trailers.take().map(|trailers| Ok(Frame::trailers(trailers)))),
        }
    }

    fn is_end_stream(&self) -> bool {
        self.read.is_empty() && self.trailers.is_none() && self.unread.as_ref().is_none_or(|rest| rest.is_end_stream())
    }

    fn size_hint(&self) -> SizeHint {
        let rest = match &self.unread {
            Some(unread) => unread.size_hint(),
            // HTTP/1 sends no trailers after a body of known length.
            None if self.trailers.is_some() => SizeHint::new(),
            None => SizeHint::with_exact(0),
        };
        SizeHint::with_exact(self.read.len() as u64) + rest
    }
}

impl fmt::Debug for Body {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Body").finish_non_exhaustive()
    }
}
