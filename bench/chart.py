"""Draws docs/speed.svg from the tables in docs/benchmarks.md."""

from pathlib import Path
from xml.sax.saxutils import escape

DOCS = Path(__file__).resolve().parents[1] / "docs"
# The work, the input, and what to call them. Each is drawn beside its row's peer.
ROWS = [
    ("the command's count", "sentences", "count"),
    ("cat", "sentences", "print as lines"),
    ("count --starts-with", "logs", "count log events"),
    ("count -e", "sentences", "count by a regex"),
    ("grep -cF, by line", "logs", "grep by line"),
    ("for text in read()", "sentences", "Python loop"),
    ("pyarrow.table", "sentences", "Arrow table"),
    ("DataFrame sum of lengths", "sentences", "Spark DataFrame"),
]
LEFT, WIDTH, TOP, STEP = 140, 430, 46, 42


def seconds(duration: str) -> float:
    number, unit = duration.split()
    return float(number) / (1000 if unit == "ms" else 1)


def main() -> None:
    table = [line[2:].split(" | ") for line in (DOCS / "benchmarks.md").read_text().splitlines()]
    found = {(cells[0], cells[1]): cells[2:5] for cells in table if len(cells) > 5}
    longest = max(seconds(found[work, shape][2]) for work, shape, _ in ROWS)
    height = TOP + STEP * len(ROWS)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="760" height="{height}"',
        ' font-family="sans-serif" font-size="13" fill="#222">',
        f'<rect width="760" height="{height}" fill="#fff"/>',
        '<text x="10" y="24" font-weight="bold">Time for 1 GiB on two cores</text>',
    ]
    for i, (work, shape, label) in enumerate(ROWS):
        ours, peer, theirs = found[work, shape]
        top = TOP + STEP * i
        parts.append(f'<text x="{LEFT - 8}" y="{top + 20}" text-anchor="end">{label}</text>')
        for y, name, time, colour in (
            (top, "recsep", ours, "#1f6feb"),
            (top + 16, peer, theirs, "#aaa"),
        ):
            width = round(WIDTH * seconds(time) / longest)
            parts.append(f'<rect x="{LEFT}" y="{y}" width="{width}" height="14" fill="{colour}"/>')
            parts.append(f'<text x="{LEFT + width + 6}" y="{y + 12}">{escape(name)}, {time}</text>')
    (DOCS / "speed.svg").write_text("\n".join([*parts, "</svg>\n"]))


if __name__ == "__main__":
    main()
