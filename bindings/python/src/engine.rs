//! Loads policies. Other Python threads run meanwhile.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use errwarden::{Limits, LoadError};
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use pyo3::pybacked::{PyBackedBytes, PyBackedStr};

use crate::policy::Policy;

#[pyclass(frozen, module = "errwarden")]
pub struct Engine(pub errwarden::Engine);

#[derive(FromPyObject)]
pub enum Text {
    #[pyo3(annotation = "bytes")]
    Bytes(PyBackedBytes),
    #[pyo3(annotation = "str")]
    Str(PyBackedStr),
}

impl AsRef<[u8]> for Text {
    fn as_ref(&self) -> &[u8] {
        match self {
            Self::Bytes(bytes) => bytes,
            Self::Str(text) => text.as_bytes(),
        }
    }
}

#[pymethods]
impl Engine {
    #[new]
    #[pyo3(signature = (*, cache_dir = None, time_limit = None, memory_limit = None))]
    fn new(
        py: Python<'_>,
        cache_dir: Option<PathBuf>,
        time_limit: Option<f64>,
        memory_limit: Option<usize>,
    ) -> PyResult<Self> {
        let mut limits = Limits::default();
        limits.memory = memory_limit.unwrap_or(limits.memory);
        if let Some(seconds) = time_limit {
            limits.time = Duration::try_from_secs_f64(seconds)
                .map_err(|error| PyValueError::new_err(format!("time_limit: {error}")))?;
        }
        let mut builder = errwarden::Engine::builder().limits(limits);
        if let Some(folder) = cache_dir {
            builder = builder.cache_dir(folder);
        }
        py.detach(|| builder.build()).map(Self).map_err(|error| PyRuntimeError::new_err(error.to_string()))
    }

    fn shipped(&self, py: Python<'_>, name: &str) -> PyResult<Policy> {
        loaded(py, || self.0.shipped(name))
    }

    fn load(&self, py: Python<'_>, policy: Text) -> PyResult<Policy> {
        loaded(py, || self.0.load(&policy))
    }

    fn load_file(&self, py: Python<'_>, path: PathBuf) -> PyResult<Policy> {
        loaded(py, || self.0.load_file(path))
    }
}

fn loaded(py: Python<'_>, load: impl FnOnce() -> Result<errwarden::Policy, LoadError> + Send) -> PyResult<Policy> {
    py.detach(load).map(Policy).or_else(|error| Err(exception_for(py, &error)?))
}

fn exception_for(py: Python<'_>, error: &LoadError) -> PyResult<PyErr> {
    if let LoadError::Read { reason, .. } = error {
        return Ok(io::Error::new(reason.kind(), error.to_string()).into());
    }
    let errors = py.import("errwarden._errors")?;
    let diagnostics = error.diagnostics().iter().map(|at| {
        errors.call_method1("Diagnostic", (&at.file, at.line, at.column, at.width, &at.message, &at.help, &at.excerpt))
    });
    let diagnostics = diagnostics.collect::<PyResult<Vec<_>>>()?;
    errors.call_method1("PolicyError", (error.to_string(), diagnostics)).map(PyErr::from_value)
}
