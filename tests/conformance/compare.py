"""Sends every case through a command, under every shipped policy, and compares its verdicts with the Rust host's."""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

from calls import call_line, cases

ROOT = Path(__file__).resolve().parents[2]
ERRWARDEN = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")) / "release" / "errwarden"
POLICIES = sorted(file.stem for file in (ROOT / "policies").glob("*.toml"))


def verdicts(command, policy, calls):
    options = [] if policy == "default" else ["--policy", policy]
    run = subprocess.run([*command, *options], input="\n".join([*calls, ""]).encode(), capture_output=True, timeout=900)
    lines = run.stdout.splitlines()
    if len(lines) != len(calls):
        sys.exit(f"{command[0]}: {len(lines)} verdicts for {len(calls)} calls\n{run.stderr.decode()[-2000:]}")
    return lines


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parsed", action="store_true", help="compare as JSON values, not as bytes")
    parser.add_argument("--default-only", action="store_true", help="the command has only the default policy")
    parser.add_argument("command", nargs="+")
    args = parser.parse_args()

    named_calls = [(case["name"], call_line(case)) for case in cases()]
    calls = [call for _, call in named_calls]
    form = json.loads if args.parsed else bytes
    passed = failed = 0
    for policy in ["default"] if args.default_only else POLICIES:
        wanted = verdicts([ERRWARDEN, "decide", "--jsonl"], policy, calls)
        for (name, _), want, got in zip(named_calls, wanted, verdicts(args.command, policy, calls), strict=True):
            if form(want) == form(got):
                passed += 1
            elif (failed := failed + 1) <= 3:
                print(f"{name} under {policy}:\n  Rust: {want.decode()}\n  here: {got.decode()}")
    print(f"conformance: {passed} passed, {failed} failed")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
