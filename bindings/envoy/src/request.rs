//! What is kept of a request, to tell the policy once the reply has come.

use std::cell::OnceCell;
use std::mem;
use std::time::UNIX_EPOCH;

use errwarden_engine::Policy;
use errwarden_lanes::split_once;
use proxy_wasm::hostcalls;
use proxy_wasm::types::MapType;

use crate::config::Config;
use crate::headers::Headers;
use crate::judge::Judge;
use crate::properties::{self, Route};
use crate::types::Context;
use crate::wire;

#[derive(Default)]
pub struct Request {
    headers: Headers,
    /// Its start, if it is long.
    pub body: Vec<u8>,
    route: OnceCell<Route>,
}

impl Request {
    /// Takes the headers, which Envoy shows only now. Gives the `Accept-Encoding` to send instead, if any.
    pub fn read_headers(&mut self, context: &mut Context) -> Option<String> {
        self.headers = Headers::current(MapType::HttpRequestHeaders);
        let headers = self.headers.list();
        let (mut query, mut accepted) = ("", None);
        for &(name, value) in &headers {
            match name {
                ":method" => context.method = Some(value.to_owned()),
                ":path" => query = split_once(value, "?").unwrap_or_default().1,
                "accept-encoding" => accepted = accepted.or(Some(value)),
                _ => {}
            }
        }
        wire::request::describe_credentials(context, &headers, query);
        wire::readable_codings(accepted?)
    }

    /// Adds what the body says. The context then has all that it takes to see that a reply is a success.
    pub fn describe_body(&mut self, context: &mut Context) {
        if !self.body.is_empty() {
            wire::request::describe_body(context, &self.headers.list(), &mem::take(&mut self.body));
        }
    }

    pub fn policy<'c>(&self, config: &'c Config) -> &'c Policy {
        let named = || wire::header(&self.headers.list(), config.tenant_header.as_ref()?).map(str::to_owned);
        config.policy(|| self.route().tenant.clone().or_else(named))
    }

    /// Adds the rest of the context, which only a verdict needs.
    pub fn judge(&self, context: &mut Context, config: &Config) -> Judge {
        let (route, headers) = (self.route(), self.headers.list());
        let now = hostcalls::get_current_time().ok().and_then(|now| now.duration_since(UNIX_EPOCH).ok());
        context.request_id = wire::header(&headers, "x-request-id").map(str::to_owned);
        context.upstream.clone_from(&route.upstream);
        context.roles = properties::roles(&config.roles_metadata);
        context.now_ms = now.map(|now| now.as_millis() as u64);
        wire::request::describe_key(context, &headers, route.idempotency_header.as_deref());
        Judge { policy: self.policy(config).clone(), retries_only_unsent: route.retries_only_unsent }
    }

    /// Looking it up costs Envoy as much as copying a set of headers.
    pub fn route(&self) -> &Route {
        self.route.get_or_init(Route::current)
    }
}
