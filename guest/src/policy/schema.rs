//! The JSON Schema of policy files, for editors.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

use super::file::{File, Tests};
use super::pointer::{Expected, Pointer};
use super::template::{Template, Text};
use super::values::{Bounded, Glob, HeaderName, List, Pattern, Phrase, Set, Status, Statuses, Table};
use crate::names::Named;

/// The schema, as indented JSON.
pub fn schema() -> String {
    // TOML has no null, and a key's default is to be absent.
    let tidy = |schema: &mut Schema| {
        schema.remove("default");
        if let Some(serde_json::Value::Array(types)) = schema.get_mut("type") {
            types.retain(|name| name != "null");
        }
        if let Some(serde_json::Value::Array(choices)) = schema.get_mut("anyOf") {
            choices.retain(|choice| choice["type"] != "null");
        }
    };
    let settings =
        schemars::generate::SchemaSettings::draft07().with_transform(schemars::transform::RecursiveTransform(tidy));
    let mut schema = serde_json::Value::from(settings.into_generator().into_root_schema_for::<File>());
    schema["title"] = "errwarden policy".into();
    schema["required"] = serde_json::json!(["version"]);
    // Whether serde_json keeps the order of keys depends on what else is in the build.
    schema.sort_all_objects();
    format!("{schema:#}\n")
}

pub fn names<T: Named>(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "enum": T::NAMES })
}

fn one_or_many(item: Schema) -> Schema {
    json_schema!({ "anyOf": [item, { "type": "array", "items": item, "minItems": 1 }] })
}

/// Gives each type its schema, inline.
macro_rules! schemas {
    ($(impl[$($generics:tt)*] $type:ty => |$generator:pat_param| $schema:expr;)*) => {$(
        impl<$($generics)*> JsonSchema for $type {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> Cow<'static, str> {
                std::any::type_name::<Self>().into()
            }

            fn json_schema($generator: &mut SchemaGenerator) -> Schema {
                $schema
            }
        }
    )*};
}

schemas! {
    impl[T: JsonSchema] List<T> => |generator| one_or_many(generator.subschema_for::<T>());
    impl[T: Named] Set<T> => |generator| one_or_many(names::<T>(generator));
    impl[K: JsonSchema, V: JsonSchema] Table<K, V> => |generator| json_schema!({
        "type": "object",
        "propertyNames": generator.subschema_for::<K>(),
        "additionalProperties": generator.subschema_for::<V>(),
    });
    impl[const LEAST: u32, const MOST: u32] Bounded<LEAST, MOST> => |_| {
        json_schema!({ "type": "integer", "minimum": LEAST, "maximum": MOST })
    };
    impl[] Statuses => |_| json_schema!({
        "anyOf": [{ "type": "integer", "minimum": 100, "maximum": 999 }, { "type": "string", "pattern": "^([1-9]xx|none)$" }],
    });
    impl[] Status => |_| json_schema!({ "anyOf": [{ "type": "integer", "minimum": 200, "maximum": 599 }, { "const": "upstream" }] });
    impl[] Tests => |_| json_schema!({ "type": "array", "items": { "type": "object" } });
    impl[] Expected => |_| json_schema!({ "type": ["string", "integer", "boolean"] });
    impl[] Glob => |_| json_schema!({ "type": ["string", "integer"] });
    impl[] HeaderName => |_| json_schema!({ "type": "string" });
    impl[] Pattern => |_| json_schema!({ "type": "string" });
    impl[] Phrase => |_| json_schema!({ "type": "string" });
    impl[] Pointer => |_| json_schema!({ "type": "string", "pattern": "^/" });
    impl[] Text => |_| json_schema!({ "type": "string" });
    impl[] Template => |_| json_schema!({ "type": ["string", "integer", "boolean", "array", "object"] });
}
