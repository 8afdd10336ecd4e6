"""Draws docs/speed.svg from the tables of `./dev bench headline` in docs/benchmarks.md."""

import argparse
import re
from pathlib import Path
from xml.sax.saxutils import escape

DOCS = Path(__file__).resolve().parents[1] / "docs"
# A row is named by its table's heading and its work. If two rows share those, the first is drawn.
PANELS = {
    "Records": [
        ("Records", "count by one byte"),
        ("Records", "count log events"),
        ("Compressed input", "count in gzip"),
        ("Python", "loop over records"),
    ],
    "Tables": [
        ("Tables", "CSV to Arrow"),
        ("Tables", "fixed widths to Arrow"),
        ("Tables", "CSV to JSON lines"),
        ("Tables", "write CSV"),
    ],
    "Spark": [
        ("Spark", "sum of lengths"),
        ("Spark", "read all columns"),
        ("Spark", "count JSON elements"),
        ("Spark", "sum of XML lengths"),
    ],
}
ONE_THREAD, TWO_THREADS, PEER = "#8db8f5", "#1f6feb", "#aaa"
MARGIN, PANEL, BAR, TOP, STEP, LINE = 12, 296, 116, 62, 74, 15

Row = dict[str, str]


def read_rows(page: str) -> dict[tuple[str, str], Row]:
    rows: dict[tuple[str, str], Row] = {}
    title = ""
    columns: list[str] = []
    for line in page.splitlines():
        cells = [cell.strip() for cell in re.split(r"(?<!\\)\|", line)[1:-1]]
        if line.startswith("#"):
            title = line.lstrip("# ")
        elif not line.startswith("|"):
            columns = []
        elif not columns:
            columns = cells
        else:
            rows.setdefault((title, cells[0]), dict(zip(columns, cells, strict=True)))
    return rows


def seconds(duration: str) -> float:
    number, unit = duration.split()
    return float(number) / {"ms": 1000, "s": 1}[unit]


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x}" y="{y}"{style and " " + style}>{escape(words)}</text>'


def bar(x: float, y: float, width: float, colour: str) -> str:
    return f'<rect x="{x}" y="{y}" width="{width}" height="{LINE - 3}" fill="{colour}"/>'


def draw_row(row: Row, x: int, y: int) -> list[str]:
    """The longest bar of each row has the full width, as the rows' inputs differ in size."""
    peer = row["Fastest peer"].split()[0] + "*" * ("(only " in row["Fastest peer"])
    threads = row["Its threads"]
    bars = [
        (row["2 threads"], "recsep, 2 threads", TWO_THREADS),
        (row["1 thread"], "recsep, 1 thread", ONE_THREAD),
        (row["Its time"], f"{peer}, {threads} thread{'s' * (threads != '1')}", PEER),
    ]
    longest = max(seconds(time) for time, _, _ in bars)
    size = row["Input"].split(", ")[-1]
    parts = [text(x, y, f"{row['Work']}, {size}", 'font-size="13"')]
    for i, (time, name, colour) in enumerate(bars):
        width, top = max(1, round(BAR * seconds(time) / longest)), y + 6 + LINE * i
        parts += bar(x, top, width, colour), text(x + width + 5, top + 10, f"{time}: {name}")
    return parts


def draw(page: str) -> str:
    rows = read_rows(page)
    width = MARGIN + PANEL * len(PANELS)
    height = TOP + STEP * max(map(len, PANELS.values())) + MARGIN
    note = "Median times on two cores, beside the fastest peer. Each group has its own scale."
    note += " A peer with a * does less work."
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"',
        ' font-family="sans-serif" font-size="11" fill="#222">',
        f'<rect width="{width}" height="{height}" fill="#fff"/>',
        text(MARGIN, height - MARGIN, note),
    ]
    for i, (title, keys) in enumerate(PANELS.items()):
        x = MARGIN + PANEL * i
        parts.append(text(x, TOP - 30, title, 'font-size="16" font-weight="bold"'))
        for j, key in enumerate(keys):
            if key not in rows:
                raise SystemExit(f"there is no row '{key[1]}' under the heading '{key[0]}'")
            parts += draw_row(rows[key], x, TOP + STEP * j)
    return "\n".join([*parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", nargs="?", type=Path, default=DOCS / "benchmarks.md")
    parser.add_argument("chart", nargs="?", type=Path, default=DOCS / "speed.svg")
    arguments = parser.parse_args()
    arguments.chart.write_text(draw(arguments.page.read_text()))


if __name__ == "__main__":
    main()
