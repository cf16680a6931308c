"""Prints how processor time and memory grow with the input, and tries each shape at the limit of 16 MiB."""

import sys

from sandbox import KIB, MIB, POLICIES, decide
from shapes import SHAPES, lawful
from test_growth import assert_judged

# Each size, and how many calls share a run so that the small ones can be timed.
SIZES = {64 * KIB: 30, 640 * KIB: 3, 6400 * KIB: 1}
# Ten times the input may cost this many times as much. Quadratic growth would cost a hundred.
STEEPEST = 30


def measure(shape, policy, idle):
    """Prints a line, and says whether the growth is linear."""
    seconds, peaks = [], []
    for size, count in SIZES.items():
        run = decide(policy, *[SHAPES[shape](size)] * count)
        seconds.append(max(run.cpu_seconds - idle.cpu_seconds, 0.01) / count)
        # A small call fits into memory that an idle run has touched already.
        peaks.append(max(run.peak_bytes - idle.peak_bytes, 2 * MIB))
    largest = decide(policy, lawful(shape))
    time_ratio, memory_ratio = seconds[2] / seconds[1], peaks[2] / peaks[1]
    print(
        f"{shape:32}{policy:12}{seconds[0] * 1e3:8.1f}{seconds[1] * 1e3:9.1f}{seconds[2] * 1e3:9.0f}{time_ratio:7.1f}"
        f"{peaks[2] / MIB:9.0f}{memory_ratio:8.1f}{largest.cpu_seconds:10.2f}{largest.peak_bytes / MIB:6.0f}",
        flush=True,
    )
    try:
        assert_judged(shape, largest)
    except (AssertionError, ValueError) as error:
        print(f"  no sound verdict at 16 MiB: {error}")
        return False
    return max(time_ratio, memory_ratio) <= STEEPEST


if __name__ == "__main__":
    decide("default", {})
    idle = decide("default", {})
    print(f"{'':44}{'ms at':>8}{'':25}{'MiB at':>9}{'':8}{'at 16 MiB':>16}")
    print(f"{'':44}{'64 KiB':>8}{'640 KiB':>9}{'6.4 MiB':>9}{'ratio':>7}{'6.4 MiB':>9}{'ratio':>8}{'s':>10}{'MiB':>6}")
    pairs = [(shape, policy) for shape in sys.argv[1:] or SHAPES for policy in POLICIES]
    faults = [f"{shape}, under {policy}" for shape, policy in pairs if not measure(shape, policy, idle)]
    sys.exit("too steep, or not judged: " + "; ".join(faults) if faults else 0)
