"""Rows of Python values as Arrow columns."""

from __future__ import annotations

import itertools
import numbers
import sys
from array import array
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import UTC, date, datetime, timedelta
from decimal import Context, Decimal
from typing import Any

from recsep import _native

_MOST_DIGITS = 38
_EPOCH = datetime(1970, 1, 1)
_MICROSECOND = timedelta(microseconds=1)

_Layout = tuple[Any, ...]  # an Arrow format, and the buffers that follow the validity


def _bits(flags: Iterable[object]) -> bytes:
    digits = "".join(["1" if flag else "0" for flag in flags])
    return int(digits[::-1] or "0", 2).to_bytes((len(digits) + 7) // 8, "little")


def _numbers(code: str, values: list[Any], convert: Callable[[Any], Any]) -> bytes:
    return array(code, [0 if one is None else convert(one) for one in values]).tobytes()


def _texts(form: str, texts: list[bytes]) -> _Layout:
    edges = array("q", itertools.accumulate(map(len, texts), initial=0))
    return form, edges.tobytes(), b"".join(texts)


def _decimals(values: list[Any]) -> _Layout:
    exact = [one if isinstance(one, Decimal) else Decimal(int(one or 0)) for one in values]
    if not all(one.is_finite() for one in exact):
        raise ValueError("a Decimal is not finite")
    scale = max(0, *(-int(one.as_tuple().exponent) for one in exact))
    if scale + max(0, *(one.adjusted() + 1 if one else 0 for one in exact)) > _MOST_DIGITS:
        raise ValueError(f"the numbers need more than {_MOST_DIGITS} digits")
    context = Context(prec=_MOST_DIGITS)
    scaled = (int(one.scaleb(scale, context)) for one in exact)
    data = b"".join(one.to_bytes(16, sys.byteorder, signed=True) for one in scaled)
    return f"d:{_MOST_DIGITS},{scale}", data


def _exact_float(number: Any) -> float:
    if not isinstance(number, float) and float(number) != int(number):
        raise ValueError(f"{number} would be rounded among floats")
    return float(number)


def _timestamps(values: list[Any]) -> _Layout:
    zoned = {one.utcoffset() is not None for one in values if one is not None}
    if len(zoned) > 1:
        raise TypeError("some times have a zone and some have none")
    epoch = _EPOCH.replace(tzinfo=UTC) if True in zoned else _EPOCH

    def microseconds(moment: datetime) -> int:
        if getattr(moment, "nanosecond", 0):
            raise ValueError(f"{moment} is finer than a microsecond")
        return (moment - epoch) // _MICROSECOND

    return "tsu:UTC" if epoch.tzinfo else "tsu:", _numbers("q", values, microseconds)


def _kind(given: type) -> type:
    if given is not bool and issubclass(given, numbers.Integral):
        return int
    kinds = (bool, float, str, bytes, Decimal, datetime, date)
    return next((kind for kind in kinds if issubclass(given, kind)), given)


def _lay_out(values: list[Any]) -> _Layout:
    kinds = {_kind(given) for given in set(map(type, values)) - {type(None)}}
    if kinds <= {str}:
        return _texts("U", [(one or "").encode() for one in values])
    if kinds == {bytes}:
        return _texts("Z", [one or b"" for one in values])
    if kinds == {bool}:
        return "b", _bits(values)
    if kinds == {int} and all(one is None or -(2**63) <= one < 2**63 for one in values):
        return "l", _numbers("q", values, int)
    if kinds <= {int, Decimal}:
        return _decimals(values)
    if kinds <= {int, float}:
        return "g", _numbers("d", values, _exact_float)
    if kinds == {date}:
        return "tdD", _numbers("i", values, lambda one: one.toordinal() - _EPOCH.toordinal())
    if kinds == {datetime}:
        return _timestamps(values)
    names = " and ".join(sorted(kind.__name__ for kind in kinds))
    raise TypeError(f"no column type holds {names}; convert the values, as with str")


def _column(name: str, values: list[Any]) -> _Layout:
    try:
        form, *buffers = _lay_out(values)
    except (TypeError, ValueError, OverflowError) as error:
        kind = TypeError if isinstance(error, TypeError) else ValueError
        raise kind(f"column {name!r}: {error}") from None
    return name, form, _bits(one is not None for one in values), *buffers


def stream_of(rows: Iterable[Any], names: Sequence[str] | None) -> object:
    """A column's type follows from all of its values, so they are all held at once."""
    columns: list[tuple[str, list[Any]]] = [(name, []) for name in names or ()]
    known = set(names or ())
    count = 0
    for row in rows:
        if isinstance(row, Mapping):
            for name in () if row.keys() <= known else [one for one in row if one not in known]:
                if names is not None:
                    raise ValueError(f"row {count + 1} has the key {name!r}, which columns lacks")
                known.add(name)
                columns.append((name, [None] * count))
            row = [row.get(name) for name, _ in columns]
        elif not isinstance(row, tuple | list):
            kind = type(row).__name__
            raise TypeError(f"row {count + 1} is of type {kind}, and not a tuple, list or dict")
        elif names is None:
            raise TypeError("tuples and lists need columns, with a name for each value")
        elif len(row) != len(columns):
            raise ValueError(f"row {count + 1} has {len(row)} values for {len(columns)} columns")
        for (_, values), value in zip(columns, row, strict=True):
            values.append(value)
        count += 1
    return _native.columns_stream(count, tuple(itertools.starmap(_column, columns)))
