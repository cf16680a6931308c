//! What tenants, swaps and threads cost. Memory is the process's resident size, which it reads from Linux's `/proc`.

use std::hint::black_box;
use std::time::Instant;
use std::{fs, thread};

use errwarden::{BODY_LIMIT, Call, Engine, Tenants};

const TENANTS: usize = 10_000;

fn main() {
    let engine = Engine::new().expect("an engine");
    let load = |number| engine.load(policy_text(number)).expect("a valid policy");
    let tenants = Tenants::new(engine.shipped("default").expect("the default policy"));
    let call = failure();
    let decide = |count: usize| (0..count).for_each(|_| _ = black_box(tenants.decide("tenant-0", black_box(&call))));
    decide(1000);

    let before = resident_kib();
    decide(1_000_000);
    report("memory gained over a million calls", resident_kib() - before, "KiB");

    let before = resident_kib();
    let mut large = failure();
    large.failure.body = "no such order. ".bytes().cycle().take(BODY_LIMIT).collect();
    black_box(tenants.decide("tenant-0", &large));
    drop(large);
    decide(1000);
    report("memory gained after a 16 MiB body", resident_kib() - before, "KiB");

    let before = resident_kib();
    for number in 0..TENANTS {
        let tenant = format!("tenant-{number}");
        tenants.insert(&tenant, load(number));
        black_box(tenants.decide(&tenant, &call));
    }
    report("memory for each of 10,000 tenants, one instance", (resident_kib() - before) / TENANTS as f64, "KiB");

    let before = resident_kib();
    let swaps = (TENANTS..2 * TENANTS).map(|number| {
        time(|| {
            tenants.insert("tenant-0", load(number));
            decide(1);
        })
    });
    report("TOML swap and first verdict, median", median(swaps) * 1e6, "µs");
    report("memory gained over 10,000 swaps", resident_kib() - before, "KiB");

    const CALLS: usize = 50_000;
    let on_threads = |count| time(|| thread::scope(|scope| (0..count).for_each(|_| _ = scope.spawn(|| decide(CALLS)))));
    let rounds: Vec<_> = (0..9).map(|_| (on_threads(1), on_threads(2))).collect();
    report(
        "verdict through the registry, median",
        median(rounds.iter().map(|(one, _)| one / CALLS as f64)) * 1e6,
        "µs",
    );
    report("throughput of 2 threads over 1, median", median(rounds.iter().map(|(one, two)| 2.0 * one / two)), "x");
}

/// A policy of the size that tenants write, different for each number.
fn policy_text(number: usize) -> String {
    include_str!("tenant.toml").replace("NUMBER", &number.to_string())
}

fn failure() -> Call {
    let mut call = Call::default();
    call.failure.status = Some(429);
    call.failure.headers = vec![("content-type".into(), "application/json".into()), ("retry-after".into(), "2".into())];
    call.failure.body = br#"{"error": {"code": "rate_limit_exceeded", "message": "Too many requests."}}"#.into();
    call.context.method = Some("GET".into());
    call.context.attempt = Some(1);
    call
}

fn time(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// Not a number on other systems.
fn resident_kib() -> f64 {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let size = status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.trim_end_matches("kB").trim().parse().ok());
    size.unwrap_or(f64::NAN)
}

fn report(what: &str, value: f64, unit: &str) {
    println!("{what:<50} {value:>10.2} {unit}");
}
