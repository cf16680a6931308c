"""A stdio MCP server that does no work: it answers request N with the result on line N of a file of calls."""

import json
import sys
from pathlib import Path

bodies = (json.loads(line)["failure"]["body"] for line in Path(sys.argv[1]).read_bytes().splitlines())
results = [json.dumps(json.loads(body)["result"]).encode() for body in bodies]
for line in sys.stdin.buffer:
    number = json.loads(line)["id"]
    sys.stdout.buffer.write(b'{"jsonrpc":"2.0","id":%d,"result":%b}\n' % (number, results[number]))
    sys.stdout.buffer.flush()
