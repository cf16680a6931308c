//! What a span can be, and sets of that.

/// A kind of sensitive text. Where spans overlap, the earlier kind is the graver one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// A password, token, key, signature or session cookie.
    Credential,
    /// A mail address, phone number, card, bank account, national id or a client's IP address.
    Personal,
    /// The frames of a stack trace, with their source lines.
    Trace,
    /// A SQL statement, its bound values, or a row that the database echoes.
    Sql,
    /// A file path.
    Path,
    /// A cloud account id or ARN.
    Account,
    /// An internal IP address, with its port.
    Address,
    /// An internal host name, with its port.
    Host,
}

impl Kind {
    /// Every kind, gravest first.
    pub const ALL: [Kind; 8] = [
        Kind::Credential,
        Kind::Personal,
        Kind::Trace,
        Kind::Sql,
        Kind::Path,
        Kind::Account,
        Kind::Address,
        Kind::Host,
    ];

    /// The name in policies and verdicts. In square brackets it is the marker that replaces a span.
    pub const fn name(self) -> &'static str {
        match self {
            Kind::Credential => "credential",
            Kind::Personal => "personal",
            Kind::Trace => "trace",
            Kind::Sql => "sql",
            Kind::Path => "path",
            Kind::Account => "account",
            Kind::Address => "address",
            Kind::Host => "host",
        }
    }
}

/// A set of [`Kind`]s.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Kinds(u8);

impl Kinds {
    /// The empty set.
    pub const NONE: Kinds = Kinds(0);
    /// Every kind.
    pub const ALL: Kinds = Kinds(u8::MAX);

    /// This set and `kind`.
    #[must_use]
    pub const fn with(self, kind: Kind) -> Kinds {
        Kinds(self.0 | 1 << kind as u8)
    }

    /// This set less `kind`.
    #[must_use]
    pub const fn without(self, kind: Kind) -> Kinds {
        Kinds(self.0 & !(1 << kind as u8))
    }

    /// Whether `kind` is in the set.
    pub const fn contains(self, kind: Kind) -> bool {
        self.0 & 1 << kind as u8 != 0
    }
}
