//! The interface `json`.

use errwarden_engine::{Origin, print_handling, print_loaded, print_refusal, print_verdict, print_verdict_split};

use crate::bindings::exports::errwarden::policy::engine::{Guest as Typed, Handle};
use crate::bindings::exports::errwarden::policy::json::Guest;
use crate::{Stock, loaded};

impl Guest for Stock {
    fn load(origin: Vec<u8>) -> Result<String, String> {
        let origin =
            Origin::from_json(&origin).ok_or("the origin: expected a JSON object with `shipped` or `files`")?;
        Ok(origin
            .load()
            .map_or_else(|refusal| print_refusal(&refusal), |it| print_loaded(&it, loaded::insert(it.clone()))))
    }

    fn decide(policy: Handle, call: Vec<u8>, body: Option<Vec<u8>>) -> Result<String, String> {
        Ok(print_verdict(&<Self as Typed>::decide(policy, Self::parse_call(call, body)?)))
    }

    fn decide_split(policy: Handle, call: Vec<u8>, body: Option<Vec<u8>>) -> Result<String, String> {
        Ok(print_verdict_split(&<Self as Typed>::decide(policy, Self::parse_call(call, body)?)))
    }

    fn plan(policy: Handle, call: Vec<u8>) -> Result<String, String> {
        Ok(print_handling(loaded::get(policy).unwrap_or_default().plan(&Self::parse_call(call, None)?)))
    }

    fn closed(call: Vec<u8>, body: Option<Vec<u8>>, policy_name: String, digest: String) -> Result<String, String> {
        Ok(print_verdict(&<Self as Typed>::closed(Self::parse_call(call, body)?, policy_name, digest)))
    }

    fn explain(policy: Handle, call: Vec<u8>, body: Option<Vec<u8>>) -> Result<String, String> {
        Ok(loaded::get(policy).unwrap_or_default().explain(&Self::parse_call(call, body)?))
    }

    fn record(policy: Handle, call: Vec<u8>, body: Option<Vec<u8>>) -> Result<String, String> {
        loaded::get(policy).unwrap_or_default().record(&call, body).map_err(|error| error.to_string())
    }
}
