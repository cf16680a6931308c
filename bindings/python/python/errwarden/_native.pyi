from os import PathLike
from typing import Self, final

from ._call import Call
from ._verdict import Plan, Verdict

__all__ = ["Engine", "Policy", "Tenants"]

@final
class Engine:
    """Loads policies. Making one compiles the engine, which is slow: make one for the whole program."""

    def __new__(
        cls,
        *,
        cache_dir: str | PathLike[str] | None = None,
        time_limit: float | None = None,
        memory_limit: int | None = None,
    ) -> Self:
        """Starts the engine.

        Args:
            cache_dir: Keeps compiled code between runs, so that the next start takes milliseconds.
            time_limit: The seconds of processor time for one call, 0.5 by default.
            memory_limit: The bytes for one call, 64 MiB by default. Both limits grow with a large body.
        """

    def shipped(self, name: str) -> Policy:
        """Loads a policy that ships inside the engine, such as `default`. Raises `PolicyError`."""

    def load(self, policy: str | bytes) -> Policy:
        """Loads TOML or a component. It reads no files, so it suits what a tenant uploads. Raises `PolicyError`."""

    def load_file(self, path: str | PathLike[str]) -> Policy:
        """Loads a file of TOML, with the files that it extends, or a component. Raises `PolicyError` or `OSError`."""

@final
class Policy:
    """A loaded policy. It never changes, and any number of threads can ask it at once."""

    @property
    def name(self) -> str: ...
    @property
    def digest(self) -> str:
        """Follows the policy's meaning: comments, spacing and line ends do not change it."""

    def decide(self, call: Call) -> Verdict:
        """Judges one call. Raises `ValueError` or `TypeError` for a malformed one.

        A policy that breaks fails closed: an `internal` envelope, no retry, and none of the upstream's text.
        """

    def decide_json(self, call: str | bytes, body: str | bytes | None = None) -> str:
        """`decide` on the JSON forms. `body` stands for the call's `failure.body`, and spares escaping it."""

    def plan(self, call: Call) -> Plan:
        """Says whether a body needs reading, from a call that has the status and headers."""

@final
class Tenants:
    """Maps each tenant to its policy. A swap is atomic, and calls under way finish on the old policy."""

    def __new__(cls, default: Policy) -> Self: ...
    def get(self, tenant: str) -> Policy:
        """The tenant's own policy, or else the default."""

    def set(self, tenant: str, policy: Policy) -> None:
        """Swaps in a tenant's policy."""

    def remove(self, tenant: str) -> None:
        """Puts a tenant back on the default."""

    def set_default(self, policy: Policy) -> None:
        """Swaps the policy of the tenants that have none of their own."""

    def names(self) -> list[str]:
        """The tenants that have a policy of their own, sorted."""

    def watch(self, engine: Engine, folder: str | PathLike[str]) -> None:
        """Loads each `NAME.toml` or `NAME.wasm` in the folder, and follows changes for as long as this object lives.

        A bad file is logged, and the tenant keeps its last good policy. In a server that forks, call it in each worker.
        """
