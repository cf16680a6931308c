//! Reads the language's types from a TOML tree.
//!
//! Serde would stop at the first mistake, where an author wants to see them all. Its generated readers would also be
//! a quarter of the engine's size.

use std::ops::Range;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::names::{Named, nearest};

pub type Value<'t> = Spanned<DeValue<'t>>;

/// What is wrong, and how to mend it.
pub struct Mistake {
    pub message: String,
    pub help: Option<String>,
}

impl Mistake {
    pub fn new(message: &str, help: &str) -> Self {
        Self { message: message.to_owned(), help: Some(help.to_owned()) }
    }

    pub fn unknown(what: &str, typed: &str, known: &[&str]) -> Self {
        let meant = nearest(typed, known.iter().copied()).unwrap_or_default();
        Self::new(&format!("unknown {what} `{typed}`"), &format!("did you mean `{meant}`?"))
    }
}

impl<T: Into<String>> From<T> for Mistake {
    fn from(message: T) -> Self {
        Self { message: message.into(), help: None }
    }
}

#[derive(Default)]
pub struct Mistakes(pub Vec<(Range<usize>, Mistake)>);

impl Mistakes {
    /// Gives `None`, to stand for the value that could not be read.
    #[cold]
    pub fn add<T>(&mut self, span: Range<usize>, mistake: impl Into<Mistake>) -> Option<T> {
        self.0.push((span, mistake.into()));
        None
    }

    #[cold]
    pub fn expected<T>(&mut self, what: &str, value: &Value) -> Option<T> {
        self.add(value.span(), format!("expected {what}, found {}", describe(value.get_ref())))
    }

    pub fn table<'v, 't>(&mut self, value: &'v Value<'t>) -> Option<&'v DeTable<'t>> {
        value.get_ref().as_table().or_else(|| self.expected("a table", value))
    }
}

fn describe(value: &DeValue) -> &'static str {
    match value {
        DeValue::String(_) => "a string",
        DeValue::Integer(_) => "a whole number",
        DeValue::Float(_) => "a fraction",
        DeValue::Boolean(_) => "a boolean",
        DeValue::Datetime(_) => "a date",
        DeValue::Array(_) => "a list",
        DeValue::Table(_) => "a table",
    }
}

pub trait FromToml: Sized {
    /// `None` only after adding to `mistakes`.
    fn read(value: &Value, mistakes: &mut Mistakes) -> Option<Self>;
}

/// A value that is written as a string, a number or a boolean, and so can also be a key.
pub trait FromText: Sized {
    fn parse(text: &str) -> Result<Self, Mistake>;
}

impl<T: FromText> FromToml for T {
    fn read(value: &Value, mistakes: &mut Mistakes) -> Option<Self> {
        let text = scalar(value).or_else(|| mistakes.expected("a string or a number", value))?;
        Self::parse(&text).map_or_else(|mistake| mistakes.add(value.span(), mistake), Some)
    }
}

pub fn scalar<'v>(value: &'v Value) -> Option<std::borrow::Cow<'v, str>> {
    match value.get_ref() {
        DeValue::String(text) => Some(text.as_ref().into()),
        DeValue::Integer(it) => i64::from_str_radix(it.as_str(), it.radix()).ok().map(|it| it.to_string().into()),
        DeValue::Boolean(it) => Some(if *it { "true" } else { "false" }.into()),
        _ => None,
    }
}

impl<T: Named> FromText for T {
    fn parse(text: &str) -> Result<Self, Mistake> {
        Self::from_name(text).ok_or_else(|| Mistake::unknown("value", text, Self::NAMES))
    }
}

impl FromText for String {
    fn parse(text: &str) -> Result<Self, Mistake> {
        Ok(text.to_owned())
    }
}

impl FromText for i64 {
    fn parse(text: &str) -> Result<Self, Mistake> {
        text.parse().map_err(|_| "expected a whole number".into())
    }
}

impl FromText for u32 {
    fn parse(text: &str) -> Result<Self, Mistake> {
        text.parse().map_err(|_| "expected a whole number, neither negative nor huge".into())
    }
}

impl FromToml for bool {
    fn read(value: &Value, mistakes: &mut Mistakes) -> Option<Self> {
        value.get_ref().as_bool().or_else(|| mistakes.expected("true or false", value))
    }
}

impl<T: FromToml> FromToml for Option<T> {
    fn read(value: &Value, mistakes: &mut Mistakes) -> Option<Self> {
        T::read(value, mistakes).map(Some)
    }
}

impl<T: FromToml> FromToml for Vec<T> {
    fn read(value: &Value, mistakes: &mut Mistakes) -> Option<Self> {
        let items = value.get_ref().as_array().or_else(|| mistakes.expected("a list, such as `[[…]]` makes", value))?;
        Some(read_all(items, mistakes))
    }
}

pub fn read_all<T: FromToml>(items: &[Value], mistakes: &mut Mistakes) -> Vec<T> {
    let mut all = Vec::with_capacity(items.len());
    all.extend(items.iter().filter_map(|item| T::read(item, mistakes)));
    all
}

/// Declares the tables of the language: each refuses unknown keys, and each key may be left out. A table that is
/// `checked by` a function is also refused for what its keys mean together.
macro_rules! tables {
    ($(
        $(#[$about:meta])*
        pub struct $table:ident $(checked by $check:path)? { $($(#[$about_key:meta])* pub $key:ident: $type:ty,)* }
    )*) => {$(
        $(#[$about])*
        #[derive(Default)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(default, deny_unknown_fields))]
        pub struct $table { $($(#[$about_key])* pub $key: $type,)* }

        impl FromToml for $table {
            fn read(value: &Value, mistakes: &mut Mistakes) -> Option<Self> {
                let (mut it, known) = (Self::default(), mistakes.0.len());
                for (key, value) in mistakes.table(value)? {
                    match key.get_ref().as_ref() {
                        $(stringify!($key) => FromToml::read(value, mistakes).into_iter().for_each(|read| it.$key = read),)*
                        other => _ = mistakes.add::<()>(key.span(), Mistake::unknown("key", other, &[$(stringify!($key)),*])),
                    }
                }
                $(if let Some((key, mistake)) = $check(&it).filter(|_| mistakes.0.len() == known) {
                    return mistakes.add(value.get_ref().get(key).unwrap_or(value).span(), mistake);
                })?
                (mistakes.0.len() == known).then_some(it)
            }
        }
    )*};
}
pub(super) use tables;
