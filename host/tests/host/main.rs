//! The host, through its public API.

#[cfg(unix)]
mod cache;
mod loading;
#[cfg(feature = "metrics")]
mod metrics;
mod sandbox;
mod support;
mod tenants;
#[cfg(feature = "wasi")]
mod wasi;
#[cfg(all(feature = "watch", unix))]
mod watch;
