"""The same through the plain component and stock wasmtime, to show that the WIT alone is enough.

It uses nothing of the package. Values are converted by the types that the component itself declares.
"""

import base64
import json
import re
import sys
from pathlib import Path

import msgspec
from wasmtime import Engine, Store, component

COMPONENT = Path(__file__).parents[4] / "dist" / "engine.wasm"
JSON_TEXT = {"arguments", "id", "details"}  # The alias `json` is a plain string once compiled.
ABSENT = {component.Bool: False, component.String: "", component.ListType: [], component.EnumType: "server"}


def members(text):
    """An object's members as JSON text, under their WIT names."""
    fields = msgspec.json.decode(text or b"{}", type=dict[str, msgspec.Raw])
    kebab = {re.sub("(?=[A-Z])|_", "-", name).lower(): bytes(value) for name, value in fields.items()}
    return {name: value for name, value in kebab.items() if value != b"null"}


def body_of(fields):
    if "body-base64" in fields:
        return base64.b64decode(json.loads(fields["body-base64"]))
    text = fields.get("body", b"")
    return json.loads(text).encode() if text.startswith(b'"') else text


def lower(kind, name, text):
    if isinstance(kind, component.OptionType):
        return text and lower(kind.payload, name, text)
    if isinstance(kind, component.RecordType):
        fields, record = members(text), component.Record()
        for field, inner in kind.fields:
            setattr(record, field, body_of(fields) if field == "body" else lower(inner, field, fields.get(field)))
        return record
    if text is None:
        return ABSENT[type(kind)]
    if name in JSON_TEXT:
        return text.decode()
    value = json.loads(text)
    if name == "headers":
        return [(key, item) for key, items in value.items() for item in (items if isinstance(items, list) else [items])]
    return value


def lift(kind, name, value):
    if isinstance(kind, component.OptionType):
        return lift(kind.payload, name, value)
    if isinstance(kind, component.RecordType):
        fields = ((field, inner, getattr(value, field)) for field, inner in kind.fields if field != "extensions")
        return {field.replace("-", "_"): lift(inner, field, item) for field, inner, item in fields if item is not None}
    if name == "headers":
        grouped = {key: [item for other, item in value if other == key] for key, _ in value}
        return {key: items[0] if len(items) == 1 else items for key, items in grouped.items()}
    if isinstance(kind, component.ListType):
        return [lift(kind.element, name, item) for item in value]
    if isinstance(kind, component.EnumType):
        return value.replace("-", "_")
    return msgspec.Raw(value) if name in JSON_TEXT else value


engine = Engine()
store = Store(engine)
instance = component.Linker(engine).instantiate(store, component.Component.from_file(engine, str(COMPONENT)))
decider = instance.get_export_index(store, "errwarden:policy/decider@1.0.0")
decide = instance.get_func(store, instance.get_export_index(store, "decide", decider))
signature = decide.type(store)
[(_, call_type)] = signature.params
for line in sys.stdin.buffer:
    verdict = decide(store, lower(call_type, "call", line))
    decide.post_return(store)
    sys.stdout.buffer.write(msgspec.json.encode(lift(signature.result, "verdict", verdict)) + b"\n")
