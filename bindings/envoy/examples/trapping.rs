//! A filter that traps on every reply, so that the tests can see what Envoy answers in its place.

use proxy_wasm::traits::{Context, HttpContext};
use proxy_wasm::types::Action;

struct Trapping;

impl Context for Trapping {}

impl HttpContext for Trapping {
    fn on_http_response_headers(&mut self, _: usize, _: bool) -> Action {
        std::process::abort()
    }
}

proxy_wasm::main! {{
    proxy_wasm::set_http_context(|_, _| Box::new(Trapping));
}}
