//! Asks a policy. Calls and verdicts cross as JSON, which msgspec writes and reads, so the engine alone says what a
//! call may hold.

use std::borrow::Cow;

use errwarden::InvalidCall;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyByteArray, PyBytes, PyDict, PyMemoryView, PyString};

use crate::engine::Text;

/// Below this many bytes the stock engine answers sooner than the GIL could be given up and won back.
const BRIEF: usize = 4 << 10;

static ENCODE: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
static DECODE_VERDICT: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
static FORCE_SETATTR: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
static DECODE_PLAN: PyOnceLock<Py<PyAny>> = PyOnceLock::new();

type Question<T> = fn(&errwarden::Policy, &[u8], Option<&[u8]>) -> Result<T, InvalidCall>;

#[pyclass(frozen, module = "errwarden")]
pub struct Policy(pub errwarden::Policy);

#[pymethods]
impl Policy {
    #[getter]
    fn name(&self) -> &str {
        self.0.name()
    }

    #[getter]
    fn digest(&self) -> &str {
        self.0.digest()
    }

    fn decide<'py>(&self, call: &Bound<'py, PyDict>) -> PyResult<Bound<'py, PyAny>> {
        let py = call.py();
        let (head, body) = split(call)?;
        let (verdict, reply) = self.ask(py, errwarden::Policy::decide_split, head.as_bytes(), body)?;
        let verdict =
            DECODE_VERDICT.import(py, "errwarden._verdict", "decode_verdict")?.call1((verdict.as_bytes(),))?;
        if let Some(reply) = reply {
            let member = (verdict.getattr(intern!(py, "response"))?, intern!(py, "body"), reply);
            FORCE_SETATTR.import(py, "msgspec.structs", "force_setattr")?.call1(member)?;
        }
        Ok(verdict)
    }

    #[pyo3(signature = (call, body = None))]
    fn decide_json(&self, py: Python<'_>, call: Text, body: Option<Text>) -> PyResult<String> {
        self.ask(py, errwarden::Policy::decide_json, call.as_ref(), body)
    }

    fn plan<'py>(&self, call: &Bound<'py, PyDict>) -> PyResult<Bound<'py, PyAny>> {
        let plan = self.0.plan_json(split(call)?.0.as_bytes()).map_err(invalid)?;
        DECODE_PLAN.import(call.py(), "errwarden._verdict", "decode_plan")?.call1((plan.as_bytes(),))
    }

    fn __repr__(&self) -> String {
        format!("<errwarden.Policy {:?} {}>", self.0.name(), self.0.digest())
    }
}

impl Policy {
    fn ask<T: Send>(&self, py: Python<'_>, question: Question<T>, call: &[u8], body: Option<Text>) -> PyResult<T> {
        let body = body.as_ref().map(Text::as_ref);
        let decide = || question(&self.0, call, body);
        let brief = !self.0.is_component() && call.len() + body.map_or(0, <[u8]>::len) < BRIEF;
        if brief { decide() } else { py.detach(decide) }.map_err(invalid)
    }
}

fn invalid(error: InvalidCall) -> PyErr {
    PyValueError::new_err(error.to_string())
}

/// The call as JSON, and apart from it a body of text or bytes, which then needs no escaping.
fn split<'py>(call: &Bound<'py, PyDict>) -> PyResult<(Bound<'py, PyBytes>, Option<Text>)> {
    let py = call.py();
    let (failure_key, body_key) = (intern!(py, "failure"), intern!(py, "body"));
    refuse_binary_secrets(call)?;
    let (mut head, mut apart) = (call.clone(), None);
    if let Some(failure) = member(call, failure_key)?
        && let Some(body) = failure.get_item(body_key)?
        && let Some(body) = as_text(body)?
    {
        let failure = failure.copy()?;
        failure.del_item(body_key)?;
        head = call.copy()?;
        head.set_item(failure_key, failure)?;
        apart = Some(body);
    }
    Ok((ENCODE.import(py, "errwarden._call", "encode")?.call1((head,))?.cast_into()?, apart))
}

fn member<'py>(call: &Bound<'py, PyDict>, key: &Bound<'py, PyString>) -> PyResult<Option<Bound<'py, PyDict>>> {
    Ok(call.get_item(key)?.filter(|value| !value.is_none()).map(Bound::cast_into).transpose()?)
}

/// `None` for a JSON value.
fn as_text(body: Bound<'_, PyAny>) -> PyResult<Option<Text>> {
    let py = body.py();
    Ok(Some(if let Ok(bytes) = body.cast::<PyBytes>() {
        Text::Bytes(bytes.clone().into())
    } else if let Ok(text) = body.cast::<PyString>() {
        match text.to_string_lossy() {
            Cow::Borrowed(_) => Text::Str(text.extract()?),
            Cow::Owned(mended) => Text::Bytes(PyBytes::new(py, mended.as_bytes()).into()),
        }
    } else if body.is_instance_of::<PyByteArray>() || body.is_instance_of::<PyMemoryView>() {
        Text::Bytes(py.get_type::<PyBytes>().call1((body,))?.extract()?)
    } else {
        return Ok(None);
    }))
}

/// msgspec would write bytes as base64, and the engine would then look for the wrong secret.
fn refuse_binary_secrets(call: &Bound<'_, PyDict>) -> PyResult<()> {
    let py = call.py();
    if let Some(context) = member(call, intern!(py, "context"))?
        && let Some(secrets) = context.get_item(intern!(py, "secrets"))?.filter(|secrets| !secrets.is_none())
        && !secrets.try_iter()?.all(|secret| secret.is_ok_and(|secret| secret.is_instance_of::<PyString>()))
    {
        return Err(PyTypeError::new_err("context.secrets must be a list of str"));
    }
    Ok(())
}
