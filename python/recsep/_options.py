"""Python values as the names and bytes that the library's option table takes."""

from __future__ import annotations

from recsep import _native

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping


def _encode(name: str, value: object) -> bytes:
    if isinstance(value, bool):
        return b"true" if value else b"false"
    if isinstance(value, str):
        return value.encode(errors="surrogateescape")
    if isinstance(value, bytes | bytearray):
        return bytes(value)
    if hasattr(value, "__index__"):
        return b"%d" % value.__index__()
    if name == "range" and isinstance(value, tuple):
        return b":".join(b"" if edge is None else _encode(name, edge) for edge in value)
    raise TypeError(f"{name} takes str, bytes, int or bool, not {type(value).__name__}")


def encode(conf: Mapping[str, object] | None, options: Mapping[str, object]) -> dict[str, bytes]:
    """Keys are the table's own names. Keywords win over `conf`, and None leaves an option unset."""
    encoded = {}
    for given, value in (*(conf or {}).items(), *options.items()):
        name = _native.option_name(given)
        if name is None:
            raise TypeError(f"recsep has no option {given!r}")
        if value is not None:
            encoded[name] = _encode(name, value)
    return encoded
