"""Times errwarden beside its peers, and prints one table. docs/performance.md has the method."""

import argparse
import os
import platform
import re
from pathlib import Path

import chart
import inputs
import table
from parts import PARTS, Bench

DOCS = inputs.ROOT / "docs"


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of: {' '.join(PARTS)}. Without one, all")
    parser.add_argument("--seed", type=int, default=0, help="chooses the generated inputs")
    parser.add_argument("--seconds", type=float, default=1.5, help="how long a row is measured")
    parser.add_argument("--write", action="store_true", help="put the table and the chart into docs/")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part called {unknown.pop()}; choose from {', '.join(PARTS)}")
    if options.write and options.parts:
        parser.error("--write takes every figure from one run, so name no part")

    inputs.write(Path.cwd(), options.seed)
    print(table.heading())
    rows = []
    for part in options.parts or PARTS:
        for row in PARTS[part](Bench(options.seconds)):
            print(table.line(row.cells()), flush=True)
            rows.append(row)
    if not options.parts:
        picture = (DOCS if options.write else Path.cwd()) / "speed.svg"
        picture.write_text(chart.draw(rows))
        print(f"\nThe chart is in {picture}")
    if options.write:
        rewrite(DOCS / "performance.md", rows)


def rewrite(page: Path, rows: list[table.Row]) -> None:
    before, rest = page.read_text().split("<!-- measured -->\n")
    _, after = rest.split("<!-- end -->\n")
    lines = [f"Measured on {machine()}.\n", table.heading(), *(table.line(row.cells()) for row in rows)]
    page.write_text("\n".join([f"{before}<!-- measured -->", *lines, f"\n<!-- end -->\n{after}"]))


def machine() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    facts = dict(re.findall(r"^(.+?)\s*: (.+)", cpuinfo.read_text() if cpuinfo.exists() else "", re.MULTILINE))
    name = facts.get("model name", platform.machine())
    # A virtual machine gives several generations the same name.
    generation = f" (family {facts['cpu family']}, model {facts['model']})" if "cpu family" in facts else ""
    return f"{os.cpu_count()} cores of {name}{generation}, under {platform.system()}"


if __name__ == "__main__":
    main()
