"""Guesses how a file is laid out."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from recsep._errors import Error
from recsep._reader import Reader

if TYPE_CHECKING:
    from recsep._reader import Source


class Guess(dict[str, Any]):
    """Keywords for `read`, `read_table` or `count`.

    description: the layout, in words.
    runner_up: the next likeliest guess if this one is not certain, and otherwise None.
    """

    __module__ = "recsep"

    description = ""
    runner_up: Guess | None = None


def sniff(source: Source, **options: Any) -> Guess:
    """Guess the encoding, the rule and any fields from a file's head.

    It takes the sources of `read` and its options for input, and raises `Error` if it finds no
    layout. A file object moves on by what is read of it.
    """
    reader: Reader[Any]
    with Reader(source, **options) as reader:
        found, why_none = reader._sniff()
        if not found:
            name = next((f"{name}: " for name, *_ in reader._files()), "")
            raise Error(f"{name}found no layout, as {why_none}")
    guesses = [Guess((name.replace("-", "_"), value) for name, value in one) for _, one in found]
    for guess, (description, _) in zip(guesses, found, strict=True):
        guess.description = description
    guesses[0].runner_up = guesses[1] if len(guesses) > 1 else None
    return guesses[0]
