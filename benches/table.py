"""The kinds of row, and their Markdown."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from measure import Timing

# Each column's heading and width. Those with a negative width are aligned to the left.
COLUMNS = [
    ("Work", -56), ("Median", 9), ("p99", 9), ("Beside", -16), ("Median", 9), ("p99", 9),
    ("Ratio", 6), ("Must", 7), ("Goal", 6), ("Reaches", -7),
]  # fmt: skip


@dataclass(frozen=True)
class Target:
    """The least ratio, or for work without a peer the most microseconds."""

    must: float
    goal: float

    def cells(self, show: Callable[[float], str], reaches: Callable[[float], bool]) -> list[str]:
        reached = "goal" if reaches(self.goal) else "must" if reaches(self.must) else "neither"
        return [show(self.must), show(self.goal), reached]


@dataclass(frozen=True)
class Comparison:
    work: str
    ours: Timing
    peer: Timing | None
    target: Target | None
    bar: str
    """Its label in the chart, if it is drawn."""

    def cells(self) -> list[str]:
        cells = [self.work, duration(self.ours.median), duration(self.ours.p99)]
        if self.peer is None:
            marks = self.target.cells(duration, lambda most: self.ours.median <= most) if self.target else []
            return [*cells, "", "", "", "", *marks]
        ratio = self.peer.median / self.ours.median
        marks = self.target.cells("{:g}x".format, lambda least: ratio >= least) if self.target else []
        return [*cells, self.peer.side, duration(self.peer.median), duration(self.peer.p99), times(ratio), *marks]


@dataclass(frozen=True)
class Throughput:
    work: str
    ours: float
    beside: str
    peer: float
    target: Target | None

    def cells(self) -> list[str]:
        share = self.ours / self.peer
        marks = self.target.cells("{:.0%}".format, lambda least: share >= least) if self.target else []
        return [self.work, f"{self.ours:,.0f}", "", self.beside, f"{self.peer:,.0f}", "", f"{share:.1%}", *marks]


@dataclass(frozen=True)
class Figure:
    work: str
    value: str

    def cells(self) -> list[str]:
        return [self.work, self.value]


Row = Comparison | Throughput | Figure


def duration(micros: float | None) -> str:
    if micros is None:
        return ""
    scale, unit = (1, "µs") if micros < 999.5 else (1e3, "ms") if micros < 999_500 else (1e6, "s")
    return f"{micros / scale:.3g} {unit}"


def times(ratio: float) -> str:
    return f"{ratio:.2f}x" if ratio < 1 else f"{ratio:.1f}x"


def line(cells: Iterable[str]) -> str:
    given = iter(cells)
    padded = (next(given, "").ljust(-width) if width < 0 else next(given, "").rjust(width) for _, width in COLUMNS)
    return f"| {' | '.join(padded)} |"


def heading() -> str:
    rules = ("-" * -width if width < 0 else "-" * (width - 1) + ":" for _, width in COLUMNS)
    return f"{line(name for name, _ in COLUMNS)}\n{line(rules)}"
