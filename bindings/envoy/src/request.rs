//! What is kept of a request, to tell the policy once the reply has come.

use std::mem;
use std::time::UNIX_EPOCH;

use errwarden_engine::Handling;
use errwarden_lanes::split_once;
use proxy_wasm::hostcalls;

use crate::config::Config;
use crate::headers::Headers;
use crate::judge::Judge;
use crate::properties::{self, Route};
use crate::types::{Call, Context};
use crate::wire;

#[derive(Default)]
pub struct Request {
    pub headers: Headers,
    /// Its start, if it is long.
    pub body: Vec<u8>,
}

impl Request {
    /// Fills in the call's context, and chooses the policy.
    pub fn describe(&mut self, call: &mut Call, config: &Config) -> Judge {
        let (route, headers) = (Route::current(), Vec::from_iter(self.headers.iter()));
        let judge = outline(&mut call.context, &headers, &mem::take(&mut self.body), &route, config);
        complete(&mut call.context, &headers, route, config);
        judge
    }

    /// The same, and the plan for the reply's body. One that passes is spared what only a verdict needs.
    pub fn plan(&mut self, call: &mut Call, config: &Config) -> (Judge, Handling) {
        let (route, headers) = (Route::current(), Vec::from_iter(self.headers.iter()));
        let judge = outline(&mut call.context, &headers, &mem::take(&mut self.body), &route, config);
        let handling = judge.policy.plan(call);
        if handling != Handling::Pass {
            complete(&mut call.context, &headers, route, config);
        }
        (judge, handling)
    }
}

fn outline(context: &mut Context, headers: &[(&str, &str)], body: &[u8], route: &Route, config: &Config) -> Judge {
    context.method = wire::header(headers, ":method").map(str::to_owned);
    wire::request::describe_body(context, headers, body);
    let tenant = route.tenant.as_deref().or_else(|| wire::header(headers, config.tenant_header.as_ref()?));
    Judge { policy: config.policy(tenant), retries_only_unsent: route.retries_only_unsent }
}

fn complete(context: &mut Context, headers: &[(&str, &str)], route: Route, config: &Config) {
    let query = wire::header(headers, ":path").and_then(|path| split_once(path, "?")).unwrap_or_default().1;
    let now = hostcalls::get_current_time().ok().and_then(|now| now.duration_since(UNIX_EPOCH).ok());
    context.request_id = wire::header(headers, "x-request-id").map(str::to_owned);
    context.upstream = route.upstream;
    context.roles = properties::roles(&config.roles_metadata);
    context.now_ms = now.map(|now| now.as_millis() as u64);
    wire::request::describe_head(context, headers, query, route.idempotency_header.as_deref());
}
