//! A policy for each tenant.

use std::io;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use errwarden::Watch;
use pyo3::prelude::*;

use crate::engine::Engine;
use crate::policy::Policy;

#[pyclass(frozen, module = "errwarden")]
pub struct Tenants {
    registry: errwarden::Tenants,
    watches: Mutex<Vec<Watch>>,
}

#[pymethods]
impl Tenants {
    #[new]
    fn new(default: &Policy) -> Self {
        Self { registry: errwarden::Tenants::new(default.0.clone()), watches: Mutex::default() }
    }

    fn get(&self, tenant: &str) -> Policy {
        Policy(self.registry.get(tenant))
    }

    fn set(&self, tenant: &str, policy: &Policy) {
        self.registry.insert(tenant, policy.0.clone());
    }

    fn remove(&self, tenant: &str) {
        self.registry.remove(tenant);
    }

    fn set_default(&self, policy: &Policy) {
        self.registry.set_default(policy.0.clone());
    }

    fn names(&self) -> Vec<String> {
        self.registry.names()
    }

    fn watch(&self, py: Python<'_>, engine: &Engine, folder: PathBuf) -> io::Result<()> {
        // Each change is logged already.
        let watch = py
            .detach(|| self.registry.watch(&engine.0, folder, drop))
            .map_err(|error| io::Error::other(error.to_string()))?;
        self.watches.lock().unwrap_or_else(PoisonError::into_inner).push(watch);
        Ok(())
    }
}

impl Drop for Tenants {
    fn drop(&mut self) {
        // A watch waits for its thread, which may be waiting for the GIL in order to log.
        let watches = std::mem::take(&mut self.watches);
        Python::try_attach(|py| py.detach(|| drop(watches)));
    }
}
