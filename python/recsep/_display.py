"""A table's first rows, for a terminal and for a notebook."""

from __future__ import annotations

import html
import itertools
import shutil
import unicodedata
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from recsep._table import Table

_MOST_ROWS = 10
_MOST_COLUMNS = 40
_WIDEST_CELL = 32
_GAP = "  "
_MORE = "…"
_NUMBERS = ("tinyint", "smallint", "int", "bigint", "float", "double", "decimal")


class _Column(NamedTuple):
    cells: list[str]  # the name, the type, and then the values
    is_number: bool


def _width(text: str) -> int:
    """In a terminal's cells."""
    shown = (one for one in text if unicodedata.category(one) not in ("Mn", "Me"))
    return sum(2 if unicodedata.east_asian_width(one) in "WF" else 1 for one in shown)


def _cell(value: object) -> str:
    if value is None:
        return "null"
    # A character may take no room, so the limit on them is higher than that on the width.
    most = 4 * _WIDEST_CELL
    whole = str(value[: most + 1] if isinstance(value, str | bytes) else value)
    parts = [one if one.isprintable() else ascii(one)[1:-1] for one in whole[:most]]
    ends = list(itertools.accumulate(map(_width, parts), initial=0))
    if len(whole) <= most and ends[-1] <= _WIDEST_CELL:
        return "".join(parts)
    fitting = (part for part, end in zip(parts, ends[1:], strict=True) if end < _WIDEST_CELL)
    return "".join(fitting) + _MORE


def _columns(table: Table) -> list[_Column]:
    rows = list(itertools.islice(table, _MOST_ROWS))
    more = [_MORE] if len(table) > len(rows) else []
    return [
        _Column(
            [_cell(name), kind, *(_cell(row[i]) for row in rows), *more], kind.startswith(_NUMBERS)
        )
        for i, (name, kind, _) in enumerate(table._fields[:_MOST_COLUMNS])
    ]


def _elided(table: Table, columns: list[_Column]) -> list[_Column]:
    if len(columns) == len(table._fields):
        return columns
    return [*columns, _Column([_MORE] * len(columns[0].cells), False)]


def _size(table: Table) -> str:
    counts = {"row": len(table), "column": len(table._fields)}
    return ", ".join(f"{count:,} {noun}{'s' * (count != 1)}" for noun, count in counts.items())


def _padded(column: _Column) -> list[str]:
    width = max(map(_width, column.cells))
    pads = ((cell, " " * (width - _width(cell))) for cell in column.cells)
    cells = [pad + cell if column.is_number else cell + pad for cell, pad in pads]
    return [*cells[:2], "-" * width, *cells[2:]]


def as_text(table: Table) -> str:
    columns = _columns(table)

    def lines() -> list[str]:
        cells = zip(*map(_padded, _elided(table, columns)), strict=True)
        return [_GAP.join(line).rstrip() for line in cells]

    room = shutil.get_terminal_size().columns
    while len(columns) > 1 and max(map(_width, lines())) > room:
        columns.pop()
    return "\n".join([*lines(), _size(table)])


def as_html(table: Table) -> str:
    def element(column: _Column, row: int) -> str:
        tag, side = "th" if row < 2 else "td", "right" if column.is_number else "left"
        text = html.escape(column.cells[row])
        return f'<{tag} style="text-align: {side}; white-space: pre">{text}</{tag}>'

    columns = _elided(table, _columns(table))
    rows = [
        f"<tr>{''.join(element(column, row) for column in columns)}</tr>"
        for row in range(len(columns[0].cells) if columns else 0)
    ]
    # The classes keep MathJax from taking what lies between dollar signs for a formula.
    return (
        f'<table class="tex2jax_ignore mathjax_ignore"><thead>{"".join(rows[:2])}</thead>'
        f"<tbody>{''.join(rows[2:])}</tbody></table><p>{_size(table)}</p>"
    )
