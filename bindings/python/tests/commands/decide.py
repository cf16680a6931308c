"""Reads a call per line and writes its verdict through the package, for the conformance run."""

import argparse
import json
import os
import sys

import errwarden

parser = argparse.ArgumentParser()
parser.add_argument("--policy", default="default")
policy = errwarden.Engine(cache_dir=os.environ.get("ERRWARDEN_PYTHON_CACHE")).shipped(parser.parse_args().policy)
for line in sys.stdin.buffer:
    try:
        verdict = policy.decide_json(line.rstrip(b"\n"))
    except ValueError as error:
        verdict = json.dumps({"error": str(error)}, separators=(",", ":"), ensure_ascii=False)
    sys.stdout.buffer.write(verdict.encode() + b"\n")
