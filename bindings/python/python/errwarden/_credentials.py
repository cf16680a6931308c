"""Lists the credentials that a request carries, so that the engine can hide them."""

import re
from collections.abc import Iterable

_PUNCTUATION = re.compile(r"[^a-z0-9]")
# How the names of credentials end, without case and punctuation.
_CREDENTIAL = re.compile(
    r"((access|api|application|auth|functions|license|master|private|secret|subscription)key"
    r"|assertion|auth|authorization|cookie|credentials?|jwt|passwd|password|secret|sig|signature|token)$"
)
# Tokens that name a place or a request. A reply must be free to repeat them.
_MARKER = re.compile(r"(continuation|idempotency|next|page|pagination|sync)token$")


def credentials_in(fields: Iterable[tuple[str, str]]) -> list[str]:
    """The values of those headers, query parameters or form fields that hold credentials."""
    bare = ((_PUNCTUATION.sub("", name.lower()), value) for name, value in fields)
    return [value for name, value in bare if _CREDENTIAL.search(name) and not _MARKER.search(name)]
