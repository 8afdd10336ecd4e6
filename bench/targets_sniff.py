"""How often sniff is right, and how long it takes."""

import functools
import json
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

import make_layouts
from commands import command, execute, first_number, recsep
from harness import Contender, race
from inputs import RECSEP, Corpus, Input
from report import duration, heading, row, verdict

LAYOUTS = 900
LONGEST = 0.2
LEAST_RIGHT = 0.95


def accuracy(corpus: Corpus) -> None:
    heading("sniff: is the first suggestion right?", ("Layout", "Files", "Right", "Target"))
    files: Counter[str] = Counter()
    right: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        for layout in make_layouts.layouts(corpus.seed, corpus.scaled(LAYOUTS)):
            files[layout.kind] += 1
            right[layout.kind] += make_layouts.is_guessed(RECSEP, layout, Path(folder))
    for kind, count in files.items():
        row(kind, count, right[kind], "")
    share = right.total() / files.total()
    goal = verdict(f"{LEAST_RIGHT:.0%}", share >= LEAST_RIGHT)
    row("all", files.total(), f"{right.total()} ({share:.1%})", goal)


def guesser(file: Input) -> Contender:
    """Its first suggestion must read as many records as were written."""

    @functools.cache
    def records_by(output: bytes) -> int:
        guessed = replace(file, options=json.loads(output.splitlines()[0])["options"])
        return first_number(execute(recsep("count", guessed, 2)))

    line = [RECSEP, "sniff", "--format=jsonl", file.path]
    return command("recsep", 1, line, file.records, records_by)


def sniff(corpus: Corpus) -> None:
    accuracy(corpus)
    heading("sniff: time", ("Input", "recsep", "Turns", "Target"))
    plain = [
        *map(corpus.shape, ("lines", "ctrl-a", "pages", "logs")),
        corpus.part(2).table("orders"),
    ]
    packed = map(corpus.part(4).shape("logs").stored, ("gzip", "bzip2", "zstd", "xz", "LZ4"))
    for file in (*plain, *packed):
        ((_, seconds, turns),) = race(f"sniff, {file.label}", [guesser(file)])
        row(file.label, duration(seconds), turns, verdict("0.2 s", seconds < LONGEST))
