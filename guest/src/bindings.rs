//! The types of the `policy` world, and their defaults.

wit_bindgen::generate!({
    path: "../wit",
    world: "policy",
    additional_derives: [Clone, PartialEq, Eq],
    pub_export_macro: true,
    export_macro_name: "export_policy",
    default_bindings_module: "errwarden_engine::bindings",
});

use self::errwarden::policy::types::{Call, Context, Exception, Failure, Rpc, Source, Tool};

/// Generated records cannot derive `Default`, since the enums beside them have none.
macro_rules! defaults {
    ($($record:ident { $($field:ident),* })*) => {$(
        impl Default for $record {
            fn default() -> Self {
                Self { $($field: Default::default()),* }
            }
        }
    )*};
}

defaults! {
    Call { failure, context, extensions }
    Failure { status, headers, body, transport, exception, source, mock }
    Exception { type_, message, stack, public }
    Tool { name, read_only_hint, idempotent_hint, destructive_hint, has_output_schema }
    Rpc { id, method, protocol_version, session }
    Context {
        tool, method, idempotency_key, only_request, roles, arguments, rpc, upstream, attempt, earlier_outcome,
        remaining_ms, delivered, now_ms, seed, request_id, secrets, audit
    }
}

impl Default for Source {
    fn default() -> Self {
        Self::Server
    }
}
