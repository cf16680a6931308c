"""Lists the credentials that a request carries. docs/embedding.md states the rule for every adapter."""

import re
from collections.abc import Iterable

_PUNCTUATION = re.compile(r"[^A-Za-z0-9]")
# How the names of credentials end, without case and punctuation.
_CREDENTIAL = re.compile(
    r"((access|api|application|auth|functions|license|master|private|secret|subscription)key"
    r"|assertion|auth|authorization|cookie|credentials?|jwt|passwd|password|secret|sig|signature|token)$"
)
# A reply must be free to repeat a token that names a place or a request, or that guards a form.
_MARKER = re.compile(r"[cx]srf|(continuation|cursor|delta|idempotency|next|page|pagination|resume|skip|sync)token$")
_SWITCHES = frozenset({"true", "false", "null", "none"})
_GENERATED = re.compile(r"[\w-]{32,}|(?=.*\d[A-Za-z])[\w-]{16,}", re.ASCII)


def credentials_in(fields: Iterable[tuple[str, str]]) -> list[str]:
    """The credentials among headers or query parameters. Cookies are labelled, so that a success keeps them."""
    bare = ((_PUNCTUATION.sub("", name).lower(), value) for name, value in fields)
    found = ((name, value) for name, value in bare if _is_credential(name, value))
    return [f"Cookie: {value}" if name.endswith("cookie") else value for name, value in found]


def _is_credential(name: str, value: str) -> bool:
    if name == "key":
        return bool(_GENERATED.fullmatch(value))
    return bool(_CREDENTIAL.search(name)) and not _MARKER.search(name) and value.lower() not in _SWITCHES
