//! The module `errwarden._native`: the host crate, for Python. Its API docs are in `_native.pyi`.

mod engine;
mod logging;
mod policy;
mod tenants;

#[pyo3::pymodule]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{engine::Engine, policy::Policy, tenants::Tenants};

    #[pymodule_init]
    fn init(_module: &Bound<'_, PyModule>) -> PyResult<()> {
        crate::logging::forward_to_python();
        Ok(())
    }
}
