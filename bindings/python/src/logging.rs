//! Sends the host's events, such as a policy that failed closed, to the Python logger `errwarden`.

use std::fmt::{Debug, Write};

use pyo3::prelude::*;
use tracing::field::Field;
use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Level, Metadata, Subscriber};

pub fn forward_to_python() {
    // This fails only when the module is initialized again, and then the first one serves.
    _ = tracing::subscriber::set_global_default(PythonLogger);
}

struct PythonLogger;

impl Subscriber for PythonLogger {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.is_event() && metadata.target() == "errwarden" && *metadata.level() <= Level::INFO
    }

    fn event(&self, event: &Event<'_>) {
        let mut line = String::new();
        event.record(&mut |field: &Field, value: &dyn Debug| {
            _ = match field.name() {
                "message" => write!(line, "{value:?}"),
                name => write!(line, " {name}={value:?}"),
            };
        });
        let method = if *event.metadata().level() == Level::INFO { "info" } else { "warning" };
        Python::try_attach(|py| {
            let logger = py.import("logging").and_then(|logging| logging.call_method1("getLogger", ("errwarden",)));
            if let Err(error) = logger.and_then(|logger| logger.call_method1(method, (line,))) {
                error.write_unraisable(py, None);
            }
        });
    }

    // No span is enabled.
    fn new_span(&self, _: &Attributes<'_>) -> Id {
        Id::from_u64(1)
    }
    fn record(&self, _: &Id, _: &Record<'_>) {}
    fn record_follows_from(&self, _: &Id, _: &Id) {}
    fn enter(&self, _: &Id) {}
    fn exit(&self, _: &Id) {}
}
