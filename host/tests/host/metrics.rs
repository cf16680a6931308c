use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use errwarden::{Call, Tenants};
use metrics::{Counter, Gauge, Histogram, Key, KeyName, Metadata, Recorder, SharedString, Unit};

use crate::support::*;

#[derive(Default)]
struct Counters(Mutex<BTreeMap<String, Arc<AtomicU64>>>);

impl Recorder for Counters {
    fn describe_counter(&self, _: KeyName, _: Option<Unit>, _: SharedString) {}
    fn describe_gauge(&self, _: KeyName, _: Option<Unit>, _: SharedString) {}
    fn describe_histogram(&self, _: KeyName, _: Option<Unit>, _: SharedString) {}

    fn register_counter(&self, key: &Key, _: &Metadata<'_>) -> Counter {
        let labels: Vec<_> = key.labels().map(|label| format!("{}={}", label.key(), label.value())).collect();
        let name = format!("{} {}", key.name(), labels.join(" "));
        Counter::from_arc(self.0.lock().unwrap().entry(name).or_default().clone())
    }

    fn register_gauge(&self, _: &Key, _: &Metadata<'_>) -> Gauge {
        Gauge::noop()
    }

    fn register_histogram(&self, _: &Key, _: &Metadata<'_>) -> Histogram {
        Histogram::noop()
    }
}

#[test]
fn verdicts_redactions_faults_and_swaps_are_counted_by_tenant() {
    let mut call = Call::default();
    call.failure.status = Some(404);
    call.failure.body = br#"{"message": "no such file: /srv/app/orders.db"}"#.into();
    let counters = Counters::default();
    metrics::with_local_recorder(&counters, || {
        let tenants = Tenants::new(named("fallback"));
        tenants.insert("broken", engine().load(component(&[("decide", "unreachable")])).unwrap());
        tenants.get("broken").decide(&call);
        tenants.decide("made-up-by-a-caller", &call);
        tenants.remove("broken");
    });
    let counters = counters.0.into_inner().unwrap();
    let lines: Vec<_> =
        counters.iter().map(|(name, count)| format!("{name} {}", count.load(Ordering::Relaxed))).collect();
    assert_eq!(
        lines,
        [
            "errwarden_faults_total tenant=broken fault=trap 1",
            "errwarden_redactions_total tenant=default 1",
            "errwarden_swaps_total tenant=broken result=loaded 1",
            "errwarden_swaps_total tenant=broken result=removed 1",
            "errwarden_verdicts_total tenant=broken code=internal action=verify_first 1",
            "errwarden_verdicts_total tenant=default code=not_found action=fix_request 1",
        ]
    );
}
