"""Prints the calls of all cases as JSON Lines, placeholders filled. With a policy's name, only that policy's."""

import json
import sys
from pathlib import Path

CASES = Path(__file__).resolve().parents[1] / "cases"
sys.path.insert(0, str(CASES))
from fake_secrets import expand  # noqa: E402


def cases(seed=0):
    for file in sorted(CASES.glob("*.jsonl")):
        for line in file.read_bytes().splitlines():
            case = json.loads(line)
            yield expand(case, f"{seed}/{case['name']}")


def call_line(case):
    return json.dumps({"failure": case["failure"], "context": case.get("context", {})})


if __name__ == "__main__":
    for case in cases():
        if sys.argv[1:] in ([], [case.get("policy", "default")]):
            print(call_line(case))
