//! How enums are spelt in calls, verdicts and policies.

use errwarden_sensitive::Kind;

use crate::types::{Action, Code, Outcome, Source, Transport};

/// An enum of at most 32 plain variants, each with a name.
pub trait Named: Copy + 'static {
    /// Every variant, in the order of declaration.
    const ALL: &[Self];
    /// Their names, in the same order.
    const NAMES: &[&str];

    /// This variant's place in `ALL`.
    fn index(self) -> usize;

    /// This variant's name.
    fn name(self) -> &'static str {
        Self::NAMES[self.index()]
    }

    /// The variant with this name, in any letter case.
    fn from_any_case(name: &str) -> Option<Self> {
        Self::NAMES.iter().position(|known| known.eq_ignore_ascii_case(name)).map(|index| Self::ALL[index])
    }

    /// The variant with exactly this name.
    fn from_name(name: &str) -> Option<Self> {
        Self::NAMES.iter().position(|known| *known == name).map(|index| Self::ALL[index])
    }
}

/// Implements [`Named`] for an enum whose variants are listed in order.
macro_rules! named {
    ($enum:ident { $($variant:ident = $name:literal),* $(,)? }) => {
        impl $crate::names::Named for $enum {
            const ALL: &[Self] = &[$(Self::$variant),*];
            const NAMES: &[&str] = &[$($name),*];

            fn index(self) -> usize {
                self as usize
            }
        }

        const _: () = {
            let all = <$enum as $crate::names::Named>::ALL;
            let mut index = 0;
            while index < all.len() {
                assert!(all[index] as usize == index, "variants must be listed in order");
                index += 1;
            }
        };

        #[cfg(feature = "schema")]
        impl schemars::JsonSchema for $enum {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($enum).into()
            }

            fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
                $crate::policy::schema::names::<Self>(generator)
            }
        }
    };
}
pub(crate) use named;

/// The known name that a mistyped one most likely meant.
pub(crate) fn nearest<'k>(typed: &str, known: impl IntoIterator<Item = &'k str>) -> Option<&'k str> {
    let typed: String = typed.chars().take(64).map(|letter| letter.to_ascii_lowercase()).collect();
    known.into_iter().min_by_key(|name| {
        let name = name.to_ascii_lowercase();
        (!name.contains(&typed), strsim::osa_distance(&typed, &name))
    })
}

named!(Transport { Dns = "dns", Connect = "connect", Tls = "tls", Timeout = "timeout", Reset = "reset", Cancelled = "cancelled" });
named!(Source { Server = "server", Target = "target", Gateway = "gateway" });
named!(Outcome { Failed = "failed", Indeterminate = "indeterminate", Succeeded = "succeeded", Partial = "partial" });
named!(Action {
    Retry = "retry",
    RetrySameKey = "retry_same_key",
    VerifyFirst = "verify_first",
    FixRequest = "fix_request",
    Reauthenticate = "reauthenticate",
    Reconnect = "reconnect",
    Stop = "stop",
});
named!(Code {
    InvalidInput = "invalid_input",
    Unauthenticated = "unauthenticated",
    PermissionDenied = "permission_denied",
    NotFound = "not_found",
    AmbiguousReference = "ambiguous_reference",
    Conflict = "conflict",
    Declined = "declined",
    RateLimited = "rate_limited",
    QuotaExhausted = "quota_exhausted",
    Overloaded = "overloaded",
    Unavailable = "unavailable",
    Timeout = "timeout",
    Cancelled = "cancelled",
    SessionExpired = "session_expired",
    OutputTooLarge = "output_too_large",
    InvalidOutput = "invalid_output",
    Unsupported = "unsupported",
    ProtocolError = "protocol_error",
    ToolFailed = "tool_failed",
    Internal = "internal",
});

impl Named for Kind {
    const ALL: &[Self] = &Kind::ALL;
    const NAMES: &[&str] = &{
        let (mut names, mut index) = ([""; Kind::ALL.len()], 0);
        while index < names.len() {
            (names[index], index) = (Kind::ALL[index].name(), index + 1);
        }
        names
    };

    fn index(self) -> usize {
        self as usize
    }
}
