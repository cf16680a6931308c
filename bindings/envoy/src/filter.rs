//! One request on its way through Envoy.

use std::mem;
use std::rc::Rc;

use errwarden_engine::{Handling, Message};
use proxy_wasm::traits::{Context, HttpContext};
use proxy_wasm::types::{Action, MapType};

use crate::config::Config;
use crate::headers::{Headers, borrowed, owned, without_pseudo};
use crate::judge::Judge;
use crate::properties::Author;
use crate::request::Request;
use crate::types::{Call, Failure, Response, Source, Transport};
use crate::wire::{self, Decoder, Events, Held, grpc};

pub struct Filter {
    config: Rc<Config>,
    request: Request,
    call: Call,
    state: State,
}

/// What becomes of the reply's body.
enum State {
    Passing,
    /// The messages pass, and the trailers get a verdict.
    Grpc,
    Holding(Box<Holding>),
    /// The headers have gone on, and these bytes must go before the next ones.
    Releasing(Vec<u8>),
    Streaming(Box<Streaming>),
    /// This goes in place of the next bytes, and nothing after it.
    Replacing(String),
}

/// When a held reply gets its verdict, which decides what Envoy still lets the filter do.
#[derive(Clone, Copy, PartialEq)]
enum Moment {
    EarlierRead,
    LastRead,
    /// At headers or trailers that end the reply, where its body cannot be changed.
    NoMoreReads,
}

/// A reply that waits for its verdict.
///
/// Envoy answers 500 by itself when its buffer overflows, so a body that grows large is kept here alone.
struct Holding {
    headers: Headers,
    held: Held,
    in_envoy: usize,
    taken_from_envoy: bool,
}

struct Streaming {
    judge: Judge,
    decoder: Option<Decoder>,
    events: Events,
    /// The most that one read may decompress to.
    read_limit: usize,
}

impl Filter {
    pub fn new(config: Rc<Config>) -> Self {
        Self { config, request: Request::default(), call: Call::default(), state: State::Passing }
    }

    fn judge(&mut self) -> Judge {
        self.request.judge(&mut self.call.context, &self.config)
    }

    fn hold(&mut self, mut holding: Box<Holding>, size: usize, is_last: bool) -> Action {
        holding.held.push(self.read_body(holding.in_envoy, size));
        holding.in_envoy = size;
        if holding.taken_from_envoy || size > self.config.envoy_share {
            self.set_http_response_body(0, size, &[]);
            (holding.in_envoy, holding.taken_from_envoy) = (0, true);
        }
        if is_last || holding.held.is_full() {
            return self.conclude(*holding, if is_last { Moment::LastRead } else { Moment::EarlierRead });
        }
        self.state = State::Holding(holding);
        Action::Pause
    }

    fn conclude(&mut self, holding: Holding, moment: Moment) -> Action {
        let Holding { headers, mut held, in_envoy, taken_from_envoy } = holding;
        let headers = headers.list();
        let (headers, policy) = (without_pseudo(&headers), self.request.policy(&self.config));
        let upstream = || self.request.route().upstream.as_deref();
        let passes = held.plain().is_some_and(|body| policy.passes(&self.call, Message { headers, body }, upstream));
        let response = if passes { None } else { self.replacement(headers, &mut held) };
        match (response, self.call.failure.status) {
            (Some(response), _) if moment == Moment::LastRead && response.body.len() <= self.config.envoy_share => {
                self.replace_headers(&response);
                self.set_http_response_body(0, in_envoy, response.body.as_bytes());
                Action::Continue
            }
            (Some(response), _) => self.reply(response.status, &response.headers, response.body.as_bytes()),
            (None, Some(status)) if taken_from_envoy && moment != Moment::EarlierRead => {
                self.reply(status, &owned(headers), &held.into_raw())
            }
            (None, _) => {
                self.state = if taken_from_envoy { State::Releasing(held.into_raw()) } else { State::Passing };
                Action::Continue
            }
        }
    }

    #[cold]
    fn replacement(&mut self, headers: &[(&str, &str)], held: &mut Held) -> Option<Response> {
        let judge = self.judge();
        self.call.failure.headers = owned(headers);
        held.judge(&mut self.call, |call| judge.decide(call)).response
    }

    /// Replaces the reply that Envoy wrote for want of one from the upstream.
    fn stand_in(&mut self, how: Transport, has_body: bool) -> Action {
        self.call.failure = Failure { transport: Some(how), ..Failure::default() };
        match self.judge().decide(&mut self.call).response {
            Some(response) if has_body => {
                self.replace_headers(&response);
                self.state = State::Replacing(response.body);
                Action::Continue
            }
            Some(response) => self.reply(response.status, &response.headers, response.body.as_bytes()),
            None => Action::Continue,
        }
    }

    /// What to send in the place of this gRPC metadata, if the verdict changes it.
    fn judge_grpc(&mut self, metadata: &[(&str, &str)]) -> Option<Vec<(String, String)>> {
        self.call.failure = grpc::describe(owned(metadata));
        let verdict = self.judge().decide(&mut self.call);
        grpc::replacement(&self.call.failure, verdict)
    }

    fn replace_headers(&self, response: &Response) {
        let (status, length) = (response.status.to_string(), response.body.len().to_string());
        let headers = borrowed(&response.headers);
        self.set_http_response_headers(headers.chain([(":status", &*status), ("content-length", &*length)]).collect());
    }

    fn stream(&mut self, mut streaming: Box<Streaming>, size: usize, is_last: bool) -> Action {
        let mut out = Vec::new();
        let Streaming { judge, decoder, events, read_limit } = &mut *streaming;
        let decide = |call: &mut Call| judge.decide(call);
        let read = self.read_body(0, size);
        let mut unread = read.as_slice();
        let mut is_intact = true;
        match decoder {
            None => events.push(unread, &mut out, decide),
            Some(decoder) => {
                let mut room = *read_limit;
                while is_intact && let Some(piece) = decoder.read(&mut unread).transpose() {
                    match piece {
                        Ok(piece) if piece.len() <= room => {
                            room -= piece.len();
                            events.push(piece, &mut out, decide);
                        }
                        _ => is_intact = false,
                    }
                }
            }
        }
        if !is_intact {
            out.extend(events.broke(Transport::Reset, decide).unwrap_or_default().bytes());
        } else if is_last {
            events.finish(&mut out, decide);
        }
        if out != read {
            self.set_http_response_body(0, size, &out);
        }
        self.state = if is_intact { State::Streaming(streaming) } else { State::Replacing(String::new()) };
        Action::Continue
    }

    fn read_body(&self, from: usize, to: usize) -> Vec<u8> {
        if from < to { self.get_http_response_body(from, to - from).unwrap_or_default() } else { Vec::new() }
    }

    /// Sends a local reply. That needs no body to change and no room in Envoy's buffer, but skips the other filters.
    fn reply(&mut self, status: u16, headers: &[(String, String)], body: &[u8]) -> Action {
        // The shipped `local_reply_config` leaves a reply with this mark alone.
        self.set_property(vec!["errwarden"], Some(b"judged"));
        let headers = borrowed(headers).filter(|(name, _)| !matches!(*name, "content-length" | "transfer-encoding"));
        self.send_http_response(status.into(), headers.collect(), Some(body));
        self.state = State::Replacing(String::new());
        Action::Pause
    }
}

impl Context for Filter {}

impl HttpContext for Filter {
    fn on_http_request_headers(&mut self, _: usize, _: bool) -> Action {
        if let Some(readable) = self.request.read_headers(&mut self.call.context) {
            self.set_http_request_header("accept-encoding", Some(&readable));
        }
        Action::Continue
    }

    fn on_http_request_body(&mut self, size: usize, _: bool) -> Action {
        let wanted = size.min(wire::request::ARGUMENTS_LIMIT + 1 - self.request.body.len());
        if wanted > 0 {
            self.request.body.extend(self.get_http_request_body(0, wanted).unwrap_or_default());
        }
        Action::Continue
    }

    fn on_http_response_headers(&mut self, _: usize, is_last: bool) -> Action {
        let head = Headers::current(MapType::HttpResponseHeaders);
        let list = head.list();
        let (status, headers) = (wire::header(&list, ":status").and_then(|it| it.parse().ok()), without_pseudo(&list));
        self.request.describe_body(&mut self.call.context);
        self.call.failure.status = status;
        if grpc::is_reply(status, headers) {
            if let Some(metadata) = self.judge_grpc(headers) {
                self.set_http_response_headers([(":status", "200")].into_iter().chain(borrowed(&metadata)).collect());
            }
            self.state = State::Grpc;
            return Action::Continue;
        }
        match status.filter(|&status| status >= 400).map_or(Author::Upstream, Author::of_error) {
            Author::Upstream => {}
            Author::Gateway => self.call.failure.source = Source::Gateway,
            Author::Nobody(how) => return self.stand_in(how, !is_last),
        }
        match self.request.policy(&self.config).plan_for(&self.call, headers) {
            Handling::Pass => Action::Continue,
            Handling::Buffer(limit) => {
                let holding =
                    Holding { held: Held::new(headers, limit), headers: head, in_envoy: 0, taken_from_envoy: false };
                if is_last {
                    return self.conclude(holding, Moment::NoMoreReads);
                }
                self.state = State::Holding(Box::new(holding));
                Action::Pause
            }
            Handling::Events(limit) => {
                let (judge, decoder) = (self.judge(), Decoder::new(headers));
                self.remove_http_response_header("content-length");
                if decoder.is_some() {
                    self.remove_http_response_header("content-encoding");
                }
                self.call.failure.headers = owned(headers);
                let (events, read_limit) = (Events::new(mem::take(&mut self.call), limit), 4 * limit as usize);
                self.state = State::Streaming(Box::new(Streaming { judge, decoder, events, read_limit }));
                Action::Continue
            }
        }
    }

    fn on_http_response_body(&mut self, size: usize, is_last: bool) -> Action {
        match mem::replace(&mut self.state, State::Passing) {
            State::Passing => {}
            State::Grpc => self.state = State::Grpc,
            State::Holding(holding) => return self.hold(holding, size, is_last),
            State::Streaming(streaming) => return self.stream(streaming, size, is_last),
            State::Releasing(held) => self.set_http_response_body(0, 0, &held),
            State::Replacing(body) => {
                self.set_http_response_body(0, size, body.as_bytes());
                self.state = State::Replacing(String::new());
            }
        }
        Action::Continue
    }

    fn on_http_response_trailers(&mut self, _: usize) -> Action {
        let trailers = || Headers::current(MapType::HttpResponseTrailers);
        match mem::replace(&mut self.state, State::Passing) {
            State::Holding(mut holding) => {
                holding.headers.append(&trailers());
                self.conclude(*holding, Moment::NoMoreReads)
            }
            State::Grpc => {
                if let Some(metadata) = self.judge_grpc(&trailers().list()) {
                    self.set_http_response_trailers(borrowed(&metadata).collect());
                }
                Action::Continue
            }
            // No bytes can be added any more, and without them the reply must not look whole.
            State::Releasing(_) => {
                self.reset_http_response();
                Action::Pause
            }
            _ => Action::Continue,
        }
    }
}
