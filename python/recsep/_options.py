"""Python values as the names and bytes that the library's option table takes."""

from __future__ import annotations

from recsep import _native

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

_found_options: dict[str, tuple[str, bool]] = {}
_PAIR_MARKS = {"range": b":", "shard": b"/"}
_TYPE_NAMES = {
    "builtins.bool": "boolean",
    "builtins.int": "bigint",
    "builtins.float": "double",
    "builtins.str": "string",
    "builtins.bytes": "binary",
    "datetime.date": "date",
    "datetime.datetime": "timestamp",
}


def quoted(name: object) -> str:
    if not isinstance(name, str):
        raise TypeError(f"a column's name is a str, not {type(name).__name__}")
    return "`" + name.replace("`", "``") + "`"


def column_list(columns: str | Sequence[str]) -> str:
    if isinstance(columns, str):
        return columns
    return ",".join(one if str(one).isidentifier() else quoted(one) for one in columns)


def _declaration(name: object, kind: object = None) -> str:
    if isinstance(kind, type):
        kind = _TYPE_NAMES.get(f"{kind.__module__}.{kind.__name__}", kind)
    if not isinstance(kind, str | None):
        raise TypeError(
            f"the type of {name!r} is {kind!r}; give a name such as 'decimal(9,2)', "
            "or one of bool, int, float, str, bytes, date and datetime"
        )
    return f"{quoted(name)} {kind or ''}"


def _declarations(columns: Any) -> str:
    """From a dict of types, or a list of names and of (name, type)."""
    items = columns.items() if hasattr(columns, "items") else columns
    return ",".join(
        _declaration(*one) if isinstance(one, list | tuple) else _declaration(one) for one in items
    )


def encode_value(name: str, value: object) -> bytes:
    if isinstance(value, str):
        return value.encode("utf-8", "surrogateescape")
    if isinstance(value, bool):
        return b"true" if value else b"false"
    if isinstance(value, (bytes, bytearray)):
        return bytes(value)
    if hasattr(value, "__index__") and not getattr(value, "ndim", 0):  # NumPy arrays have one too
        return b"%d" % value.__index__()
    if name == "flush-after" and isinstance(value, float):
        return b"%.3f" % value
    if name in ("schema", "types") and hasattr(value, "__iter__"):
        return encode_value(name, _declarations(value))
    if name == "columns" and isinstance(value, list | tuple):
        return encode_value(name, column_list(value))
    if name == "widths" and hasattr(value, "__iter__"):
        return b",".join(encode_value(name, one) for one in value)
    if name in _PAIR_MARKS and isinstance(value, tuple):
        return _PAIR_MARKS[name].join(
            b"" if one is None else encode_value(name, one) for one in value
        )
    raise TypeError(f"{name} takes str, bytes, int or bool, not {type(value).__name__}")


def _find_option(given: str) -> tuple[str, bool]:
    option = _native.find_option(given)
    if option is None:
        raise TypeError(f"recsep has no option {given!r}")
    _found_options[given] = option
    return option


def encode(
    conf: Mapping[str, object] | None, options: Mapping[str, object]
) -> list[tuple[str, bytes]]:
    """Every value under the table's own name, for the library to compare. None is no value."""
    pairs = []
    for given, value in (*(conf or {}).items(), *options.items()):
        name, repeats = _found_options.get(given) or _find_option(given)
        if repeats and isinstance(value, list | tuple):
            pairs += [(name, encode_value(name, one)) for one in value]
        elif value is not None:
            pairs.append((name, encode_value(name, value)))
    return pairs
