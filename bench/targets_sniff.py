"""How often sniff is right, and how long it takes."""

import tempfile
from collections import Counter
from pathlib import Path

import make_layouts
from harness import RECSEP, Corpus, command, duration, heading, race, row, verdict

LAYOUTS = 900
LONGEST = 0.2
LEAST_RIGHT = 0.95
CODECS = {
    "gz": 'gzip < "$1" > "$2"',
    "bz2": 'lbzip2 < "$1" > "$2"',
    "zst": 'zstd < "$1" > "$2"',
    "xz": 'xz -1 -T0 < "$1" > "$2"',
    "lz4": 'lz4 < "$1" > "$2"',
}


def accuracy(seed: int) -> None:
    heading("sniff: is the first suggestion right?", "Layout", "Files", "Right", "Target")
    files: Counter[str] = Counter()
    right: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        for layout in make_layouts.layouts(seed, LAYOUTS):
            files[layout.kind] += 1
            right[layout.kind] += make_layouts.is_guessed(RECSEP, layout, Path(folder))
    for kind, count in files.items():
        row(kind, count, right[kind], "")
    share = right.total() / LAYOUTS
    goal = verdict(f"{LEAST_RIGHT:.0%}", share >= LEAST_RIGHT)
    row("all", LAYOUTS, f"{right.total()} ({share:.1%})", goal)


def sniff(corpus: Corpus) -> None:
    accuracy(corpus.seed)
    heading("sniff: time", "Input", "recsep", "Target")
    plain = [corpus.shape(name) for name in ("sentences", "pipes", "pages", "logs")]
    plain.append(corpus.table("orders"))
    packed = corpus.shape("logs", corpus.size // 4)
    for file in plain + [corpus.derived(packed, *codec) for codec in CODECS.items()]:
        ours = command("sniff", "bash", "-c", '"$@"; (($? < 2))', "-", RECSEP, "sniff", file.path)
        race(ours, least_turns=3)
        row(file.name, duration(ours.seconds), verdict("0.2 s", ours.seconds < LONGEST))
