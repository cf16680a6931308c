"""The package's types against the WIT."""

import re
import typing
from collections.abc import Sequence

import errwarden
import pytest

RENAMED = {"exception": "ExceptionInfo"}
PLAIN = {"bool": bool, "string": str, "u16": int, "u32": int, "u64": int}
RESHAPED = {"json", "headers", "list<u8>"}  # The JSON form gives these a shape of their own.


@pytest.fixture
def items(root):
    def find(kind):
        found = re.findall(rf"{kind} ([\w-]+) \{{(.*?)\n    \}}", (root / "wit/types.wit").read_text(), re.DOTALL)
        assert found
        return [(name, re.findall(r"^ +%?([\w-]+)(?:: (.+))?,$", body, re.MULTILINE)) for name, body in found]

    return find


def named(wit_name):
    return PLAIN.get(wit_name) or getattr(errwarden, RENAMED.get(wit_name, wit_name.title().replace("-", "")))


def expected(wit_type, *, in_call):
    """In a call, an option is a key that may be left out."""
    match wit_type.rstrip(">").split("<"):
        case ["option", inner]:
            return named(inner) if in_call else named(inner) | None
        case ["list", inner]:
            return (Sequence if in_call else list)[named(inner)]
    return named(wit_type)


def test_enums(items):
    for name, cases in items("enum"):
        assert list(typing.get_args(named(name))) == [case.replace("-", "_") for case, _ in cases]


def test_records(items):
    for name, members in items("record"):
        hints = typing.get_type_hints(named(name))
        fields = {re.sub("(?=[A-Z])|_", "-", key).lower(): hint for key, hint in hints.items()}
        assert list(fields) == [member for member, _ in members if member != "extensions"]
        for member, wit_type in members:
            if member != "extensions" and not any(shape in wit_type for shape in RESHAPED):
                assert fields[member] == expected(wit_type, in_call=typing.is_typeddict(named(name))), member
