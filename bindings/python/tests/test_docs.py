import json
import re
import subprocess
import sys

import pytest
from mcp import Client


def test_the_first_example_runs(root):
    example = root / "bindings/python/examples/decide.py"
    assert subprocess.check_output([sys.executable, example], text=True) == "unavailable indeterminate verify_first\n"
    assert example.read_text().split("\n", 2)[2] in (root / "docs/python.md").read_text()


@pytest.mark.anyio
async def test_the_manual_runs_from_top_to_bottom(root, upstream, tmp_path, monkeypatch, capsys):
    (tmp_path / "policies").mkdir()
    monkeypatch.chdir(tmp_path)
    names = {"orders_url": upstream.url}
    for block in re.findall(r"```python\n(.*?)```", (root / "docs/python.md").read_text(), re.DOTALL):
        exec(block, names)
    assert capsys.readouterr().out.splitlines()[1:] == ["verify_first", "acme"]
    async with Client(names["server"]) as client:
        result = await client.call_tool("pay", {"order": 7})
    assert json.loads(result.content[0].text)["error"]["action"] == "verify_first"
