//! Forwards a gRPC reply as it streams, and has the policy judge the metadata before and after it.

use http::{HeaderMap, Response};
use http_body_util::BodyExt;

use super::Body;
use super::attempt::{from_text, to_text};
use super::wire::grpc;
use crate::{Call, Policy};

pub(super) fn inspect(mut reply: Response<Body>, policy: Policy, mut call: Call) -> Response<Body> {
    let mut judge = move |metadata: &mut HeaderMap| {
        call.failure = grpc::describe(to_text(metadata));
        if let Some(replacement) = grpc::replacement(&call.failure, policy.decide(&call)) {
            *metadata = from_text(replacement);
        }
    };
    judge(reply.headers_mut());
    reply.map(|body| {
        Body::new(body.map_frame(move |mut frame| {
            frame.trailers_mut().into_iter().for_each(&mut judge);
            frame
        }))
    })
}
