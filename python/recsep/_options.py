"""Python values as the names and bytes that the library's option table takes."""

from __future__ import annotations

from recsep import _native

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

_PAIR_MARKS = {"range": b":", "shard": b"/"}


def _encode(name: str, value: object) -> bytes:
    if isinstance(value, bool):
        return b"true" if value else b"false"
    if isinstance(value, str):
        return value.encode(errors="surrogateescape")
    if isinstance(value, bytes | bytearray):
        return bytes(value)
    if hasattr(value, "__index__"):
        return b"%d" % value.__index__()
    if name in _PAIR_MARKS and isinstance(value, tuple):
        return _PAIR_MARKS[name].join(b"" if one is None else _encode(name, one) for one in value)
    raise TypeError(f"{name} takes str, bytes, int or bool, not {type(value).__name__}")


def encode(
    conf: Mapping[str, object] | None, options: Mapping[str, object]
) -> list[tuple[str, bytes]]:
    """Every value under the table's own name, for the library to compare. None is no value."""
    pairs = []
    for given, value in (*(conf or {}).items(), *options.items()):
        option = _native.find_option(given)
        if option is None:
            raise TypeError(f"recsep has no option {given!r}")
        name, repeats = option
        if repeats and isinstance(value, list | tuple):
            pairs += [(name, _encode(name, one)) for one in value]
        elif value is not None:
            pairs.append((name, _encode(name, value)))
    return pairs
