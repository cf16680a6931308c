"""Draws the median real failure in each language, errwarden's bar above its peer's."""

from collections.abc import Iterable
from html import escape

from table import Comparison, Row, duration, times

WIDTH, LEFT, LONGEST_BAR = 760, 92, 440
TOP, GROUP, BAR = 64, 58, 19
STYLE = """
text { font: 13px system-ui, sans-serif; fill: #1f2328 }
.strong { font-size: 15px; font-weight: 600 }
.page { fill: #fff } .ours { fill: #0969da } .peer { fill: #afb8c1 }
@media (prefers-color-scheme: dark) {
  text { fill: #e6edf3 }
  .page { fill: #0d1117 } .ours { fill: #4493f8 } .peer { fill: #59636e }
}
"""
TITLE = "Time for a verdict on the median real failure"


def draw(rows: Iterable[Row]) -> str:
    groups = [(row.bar, row.ours, row.peer) for row in rows if isinstance(row, Comparison) and row.bar and row.peer]
    scale = LONGEST_BAR / max(timing.median for _, *timings in groups for timing in timings)
    height = TOP + GROUP * len(groups)
    shapes = [
        f'<rect class="page" width="{WIDTH}" height="{height}" rx="6"/>',
        text(16, 26, TITLE, "strong"),
        text(16, 46, "Beside a Rego policy that does less. Shorter is better."),
    ]
    for number, (language, ours, peer) in enumerate(groups):
        top = TOP + GROUP * number
        shapes.append(text(16, top + BAR + 6, language, "strong"))
        speedup = f", {times(peer.median / ours.median)} as fast"
        for y, kind, timing, remark in [(top, "ours", ours, speedup), (top + BAR + 2, "peer", peer, "")]:
            length = round(timing.median * scale)
            shapes.append(f'<rect class="{kind}" x="{LEFT}" y="{y}" width="{length}" height="{BAR}" rx="2"/>')
            shapes.append(text(LEFT + length + 8, y + 14, f"{timing.side} {duration(timing.median)}{remark}"))
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" viewBox="0 0 {WIDTH} {height}" role="img">'
    return "\n".join([opening, f"<title>{TITLE}</title>", f"<style>{STYLE}</style>", *shapes, "</svg>\n"])


def text(x: int, y: int, words: str, kind: str = "plain") -> str:
    return f'<text class="{kind}" x="{x}" y="{y}">{escape(words)}</text>'
