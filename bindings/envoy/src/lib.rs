//! errwarden as a proxy-wasm filter for Envoy. See `docs/envoy.md`.

mod config;
mod filter;
mod headers;
mod judge;
mod properties;
mod request;
#[path = "../../../host/src/tower/wire/mod.rs"]
mod wire;

use std::rc::Rc;

use errwarden_engine::types;
use errwarden_heap as _;
use proxy_wasm::traits::{Context, HttpContext, RootContext};
use proxy_wasm::types::{ContextType, LogLevel};

use crate::config::Config;
use crate::filter::Filter;

proxy_wasm::main! {{
    proxy_wasm::set_root_context(|_| Box::new(Plugin { config: None }));
}}

/// Tells the operator of a mistake, in Envoy's log.
fn complain(reason: &str) {
    _ = proxy_wasm::hostcalls::log(LogLevel::Error, &format!("errwarden: {reason}"));
}

/// One configuration of the filter. Envoy makes another when it changes, and keeps this one if that is refused.
struct Plugin {
    config: Option<Rc<Config>>,
}

impl Context for Plugin {}

impl RootContext for Plugin {
    fn on_configure(&mut self, _: usize) -> bool {
        Config::parse(&self.get_plugin_configuration().unwrap_or_default())
            .map(|config| self.config = Some(Rc::new(config)))
            .inspect_err(|reason| complain(reason))
            .is_ok()
    }

    fn get_type(&self) -> Option<ContextType> {
        Some(ContextType::HttpContext)
    }

    fn create_http_context(&self, _: u32) -> Option<Box<dyn HttpContext>> {
        Some(Box::new(Filter::new(self.config.clone()?)))
    }
}
