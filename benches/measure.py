"""Lets the sides of a comparison take turns, so that a busy machine slows them alike."""

import statistics
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from sides import Pass, Side

FEWEST_ROUNDS = 5
# `peer.rego` misjudges a few hard cases. Any more, and it is not being run properly.
PEER_AGREEMENT = 0.8


@dataclass(frozen=True)
class Timing:
    """Microseconds. Both figures are over the inputs, each of which counts with the median of its rounds."""

    side: str
    median: float
    p99: float | None


def take_turns(sides: Sequence[Side], calls: Path, are_failures: bool, seconds: float) -> list[Timing]:
    """The first side is errwarden's."""
    for side in sides:
        check(side, side.run(calls), are_failures, agreement=1 if side is sides[0] else PEER_AGREEMENT)
    # Compilers that work at run time get a third as long again to finish.
    rounds_for(seconds / 3, 0, sides, calls)
    rounds = rounds_for(seconds, FEWEST_ROUNDS, sides, calls)
    return [summary(side, passes) for side, passes in zip(sides, zip(*rounds, strict=True), strict=True)]


def rounds_for(seconds: float, fewest: int, sides: Sequence[Side], calls: Path) -> list[list[Pass]]:
    rounds: list[list[Pass]] = []
    end = time.monotonic() + seconds
    while len(rounds) < fewest or time.monotonic() < end:
        rounds.append([side.run(calls) for side in sides])
    return rounds


def check(side: Side, done: Pass, are_failures: bool, agreement: float) -> None:
    if done.failed is None:
        return
    count = len(done.micros)
    right = done.failed if are_failures else count - done.failed
    if right < agreement * count:
        sys.exit(f"error: {side.name} judged only {right} of {count} calls rightly, so its time means nothing")


def summary(side: Side, passes: Sequence[Pass]) -> Timing:
    each = sorted(map(statistics.median, zip(*(done.micros for done in passes), strict=True)))
    return Timing(side.name, statistics.median(each), each[len(each) * 99 // 100] if len(each) > 1 else None)
