//! Times errwarden's Rust host, Regorus and serde_json. `benches/sides.py` describes the requests and answers.

mod held;
mod rego;

use std::collections::HashMap;
use std::hint::black_box;
use std::time::Instant;
use std::{fs, io};

use anyhow::{Result, bail};
use errwarden::{Call, Engine, EngineError, LoadError, Policy};
use serde::{Deserialize, Serialize};

use crate::rego::Regorus;

#[derive(Deserialize)]
struct Request {
    side: String,
    policy: String,
    calls: String,
    passes: usize,
}

#[derive(Default, Serialize)]
struct Pass {
    micros: Vec<f64>,
    failed: usize,
}

impl Pass {
    /// The work says whether its verdict was a failure.
    fn time(&mut self, work: impl FnOnce() -> Result<bool>) -> Result<()> {
        let start = Instant::now();
        let failed = work()?;
        self.micros.push(start.elapsed().as_secs_f64() * 1e6);
        self.failed += usize::from(failed);
        Ok(())
    }
}

fn main() -> Result<()> {
    let engine = new_engine()?;
    let mut regorus = Regorus::new(fs::read_to_string("peer.rego")?)?;
    let (mut policies, mut files) = (HashMap::new(), HashMap::new());
    for line in io::stdin().lines() {
        let Request { side, policy: name, calls, passes } = serde_json::from_str(&line?)?;
        let policy = remembered(&mut policies, &name, || Ok(load(&engine, &name)?))?;
        let calls = remembered(&mut files, &calls, || held::read(&calls))?;
        let mut pass = Pass::default();
        for _ in 0..passes {
            pass = Pass::default();
            for call in calls {
                match side.as_str() {
                    // The copy stands for filling a `Call` from the gateway's own types.
                    "errwarden" => pass.time(|| Ok(policy.decide(&call.clone()).failed))?,
                    "regorus" => pass.time(|| regorus.has_failed(call))?,
                    "serde_json" => pass.time(|| parse_and_print(call).map(|()| false))?,
                    "first-verdict" => {
                        // A new engine has compiled code, and no instance that serves calls.
                        let engine = new_engine()?;
                        pass.time(|| Ok(load(&engine, &name)?.decide(call).failed))?;
                    }
                    _ => bail!("there is no side called {side}"),
                }
            }
        }
        println!("{}", serde_json::to_string(&pass)?);
    }
    Ok(())
}

fn new_engine() -> Result<Engine, EngineError> {
    Engine::builder().cache_dir("cache").build()
}

fn load(engine: &Engine, name: &str) -> Result<Policy, LoadError> {
    if name.ends_with(".toml") { engine.load_file(name) } else { engine.shipped(name) }
}

/// A body that is not JSON counts as a string.
fn parse_and_print(call: &Call) -> Result<()> {
    let body = &call.failure.body;
    let value: serde_json::Value =
        serde_json::from_slice(body).unwrap_or_else(|_| String::from_utf8_lossy(body).into());
    black_box(serde_json::to_vec(&value)?);
    Ok(())
}

fn remembered<'a, T>(known: &'a mut HashMap<String, T>, key: &str, make: impl FnOnce() -> Result<T>) -> Result<&'a T> {
    if !known.contains_key(key) {
        known.insert(key.into(), make()?);
    }
    Ok(&known[key])
}
