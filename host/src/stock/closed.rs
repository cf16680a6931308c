//! Failing closed. The verdict for a call whose policy broke comes from the first of these that works:
//!
//! 1. a sound instance, given the whole call;
//! 2. the instance set aside at the start, which needs nothing more of the system, given the call without its body;
//! 3. a constant.

use std::sync::Mutex;

use super::{Exports, Stock, Worker};
use crate::sandbox::Instance;
use crate::{Call, DecidedBy, Fault, Limits, Verdict};

pub(super) struct Reserve {
    worker: Mutex<Option<Worker>>,
    constant: Verdict,
    constant_json: String,
}

impl Reserve {
    pub(super) fn new(mut worker: Worker) -> Result<Self, Fault> {
        let Worker { instance, exports, .. } = &mut worker;
        let constant = instance.call(exports.closed, (&Call::default(), "", ""), Limits::HOUSEKEEPING)?;
        let constant_json = instance.call(exports.print_verdict, (&constant,), Limits::HOUSEKEEPING)?;
        Ok(Self { worker: Mutex::new(Some(worker)), constant, constant_json })
    }
}

impl Stock {
    pub(crate) fn closed(&self, call: &Call, name: &str, digest: &str) -> Verdict {
        let ask = |instance: &mut Instance, exports: &Exports, call: &Call| {
            instance.call(exports.closed, (call, name, digest), Limits::HOUSEKEEPING.for_size(call.size()))
        };
        self.with(|instance, exports| ask(instance, exports, call))
            .or_else(|_| self.with_reserve(|instance, exports| ask(instance, exports, &call.bare())))
            .unwrap_or_else(|_| Verdict {
                decided_by: DecidedBy { policy: name.into(), digest: digest.into(), rule: None },
                ..self.reserve.constant.clone()
            })
    }

    /// The error says why the JSON is no call.
    pub(crate) fn closed_json(
        &self,
        call: &[u8],
        body: Option<&[u8]>,
        name: &str,
        digest: &str,
    ) -> Result<String, String> {
        let limits = Limits::HOUSEKEEPING.for_size(call.len() + body.map_or(0, <[u8]>::len));
        let ask = |instance: &mut Instance, exports: &Exports, body: Option<&[u8]>| {
            instance.call(exports.closed_json, (call, body, name, digest), limits)
        };
        self.with(|instance, exports| ask(instance, exports, body))
            .or_else(|_| self.with_reserve(|instance, exports| ask(instance, exports, Some(&[]))))
            .unwrap_or_else(|_| Ok(self.reserve.constant_json.clone()))
    }

    fn with_reserve<R>(&self, work: impl FnOnce(&mut Instance, &Exports) -> Result<R, Fault>) -> Result<R, Fault> {
        let mut slot = self.reserve.worker.lock().map_err(|_| Fault::NoInstance)?;
        let mut worker = slot.take().map_or_else(|| Worker::new(&self.compiled), Ok)?;
        let answer = work(&mut worker.instance, &worker.exports)?;
        *slot = (!worker.instance.is_bloated()).then_some(worker);
        Ok(answer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sandbox::Compiler;
    use crate::{Code, Outcome, Rpc, STOCK_COMPONENT};

    /// A stock engine that can make no further instance, as when the system is out of memory.
    fn exhausted() -> Stock {
        let compiler = Compiler::new(None).unwrap();
        let stock = Stock::new(compiler.compile(STOCK_COMPONENT).unwrap()).unwrap();
        Stock { compiled: compiler.compile(&wat::parse_str("(component)").unwrap()).unwrap(), ..stock }
    }

    #[test]
    fn the_reserve_answers_with_the_callers_id_and_then_the_constant_does() {
        let stock = exhausted();
        let mut call = Call::default();
        call.context.rpc = Some(Rpc { id: Some("4711".into()), ..Rpc::default() });
        let json = br#"{"context": {"rpc": {"id": 4711}}}"#;
        assert!(stock.closed(&call, "acme", "sha256:00").response.unwrap().body.contains(r#""id":4711"#));
        assert!(stock.closed_json(json, None, "acme", "sha256:00").unwrap().contains(r#"\"id\":4711"#));

        stock.reserve.worker.lock().unwrap().take();
        let verdict = stock.closed(&call, "acme", "sha256:00");
        let envelope = verdict.envelope.unwrap();
        assert_eq!((envelope.code, envelope.outcome), (Code::Internal, Outcome::Indeterminate));
        assert!(!verdict.retry.unwrap().automatic);
        assert_eq!(verdict.decided_by.policy, "acme");
        assert!(stock.closed_json(json, None, "acme", "sha256:00").unwrap().contains(r#""code":"internal""#));
    }
}
