"""Why a policy was not loaded."""

from collections.abc import Sequence

import msgspec


class Diagnostic(msgspec.Struct, frozen=True):
    """A mistake in a policy."""

    file: str
    """Empty for a policy that came from no file."""
    line: int
    """Counted from 1. It is 0 for a mistake that has no place."""
    column: int
    """In characters, counted from 1."""
    width: int
    """How many characters are at fault."""
    message: str
    help: str | None
    """How to mend it, such as the nearest valid name."""
    excerpt: str
    """The line at fault, without credentials."""


class PolicyError(ValueError):
    """The policy was refused. `diagnostics` has every mistake that was found in its text."""

    def __init__(self, message: str, diagnostics: Sequence[Diagnostic] = ()) -> None:
        super().__init__(message)
        self.diagnostics = list(diagnostics)
