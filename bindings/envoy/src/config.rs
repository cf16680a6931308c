//! The filter's configuration, with its policies compiled.

use std::collections::BTreeMap;

use errwarden_engine::Policy;
use serde::Deserialize;

/// The configuration as it is written, in TOML.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Written {
    policy: Option<String>,
    tenants: BTreeMap<String, String>,
    tenant_header: Option<String>,
    roles_metadata: Vec<String>,
    envoy_buffer_bytes: Option<usize>,
}

pub struct Config {
    default: Policy,
    tenants: BTreeMap<String, Policy>,
    /// In lower case.
    pub tenant_header: Option<String>,
    /// A namespace of dynamic metadata, then the keys that lead to the roles.
    pub roles_metadata: Vec<String>,
    /// How much of a body may wait in Envoy's buffer, which leaves as much room again for the next read.
    pub envoy_share: usize,
}

impl Config {
    pub fn parse(toml: &[u8]) -> Result<Self, String> {
        let written: Written = toml::from_slice(toml).map_err(|error| {
            let before = error.span().and_then(|span| toml.get(..span.start)).unwrap_or_default();
            format!("settings:{}: {}", before.split(|&byte| byte == b'\n').count(), error.message())
        })?;
        let tenants = written.tenants.into_iter().map(|(tenant, text)| {
            let policy = compile(&format!("tenants.{tenant}"), &text)?;
            Ok((tenant, policy))
        });
        Ok(Self {
            default: match written.policy {
                Some(text) => compile("policy", &text)?,
                None => Policy::default(),
            },
            tenants: tenants.collect::<Result<_, String>>()?,
            tenant_header: written.tenant_header.map(|name| name.to_ascii_lowercase()),
            roles_metadata: written.roles_metadata,
            envoy_share: written.envoy_buffer_bytes.unwrap_or(1 << 20) / 2,
        })
    }

    /// Finding the tenant is a call into Envoy, so it is asked for only where there are tenants.
    pub fn policy(&self, tenant: impl FnOnce() -> Option<String>) -> &Policy {
        let tenant = if self.tenants.is_empty() { None } else { tenant() };
        tenant.and_then(|tenant| self.tenants.get(&tenant)).unwrap_or(&self.default)
    }
}

fn compile(place: &str, text: &str) -> Result<Policy, String> {
    Policy::parse(&[text]).map_err(|refusal| {
        let lines = refusal.diagnostics.iter().map(|mistake| {
            let help = mistake.help.as_ref().map(|help| format!(" ({help})")).unwrap_or_default();
            format!("{place}:{}:{}: {}{help}", mistake.line, mistake.column, mistake.message)
        });
        lines.collect::<Vec<_>>().join("; ")
    })
}
