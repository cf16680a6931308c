//! Build steps that cargo does not have. The scripts call this.

use std::io::{BufRead, Write};
use std::{env, fs, io};

use anyhow::{Context, Result, bail};
use errwarden_engine::{Policy, closed, parse_call, print_verdict};

fn main() -> Result<()> {
    let arguments: Vec<_> = env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>().as_slice() {
        ["component", module, component] => wrap(module, component),
        ["schema"] => Ok(io::stdout().write_all(errwarden_engine::schema().as_bytes())?),
        ["last-resort"] => Ok(writeln!(io::stdout(), "{}", print_verdict(&closed(&Default::default(), "", "")))?),
        ["decide"] => decide("default"),
        ["decide", "--policy", name] => decide(name),
        _ => bail!("usage: xtask component MODULE COMPONENT | schema | last-resort | decide [--policy NAME]"),
    }
}

/// Wraps a core module, which names its world in a custom section, as a component.
fn wrap(module: &str, component: &str) -> Result<()> {
    let module = fs::read(module).with_context(|| format!("cannot read {module}"))?;
    let bytes = wit_component::ComponentEncoder::default().module(&module)?.validate(true).encode()?;
    fs::write(component, bytes).with_context(|| format!("cannot write {component}"))
}

/// `errwarden decide --jsonl` on the engine built natively, which must give the same bytes.
fn decide(policy: &str) -> Result<()> {
    let (policy, mut out) = (Policy::shipped(policy)?, io::BufWriter::new(io::stdout().lock()));
    for line in io::stdin().lock().split(b'\n') {
        match parse_call(&line?, None) {
            Ok(call) => writeln!(out, "{}", print_verdict(&policy.decide(&call)))?,
            Err(error) => writeln!(out, "{}", serde_json::json!({ "error": error.to_string() }))?,
        }
    }
    Ok(out.flush()?)
}
