"""The share of a job that only one thread can do at a time, and the speed-up that it allows."""

import statistics
import subprocess

import commands
import harness
import python_tables
from inputs import ROOT, Corpus, Input
from report import duration, heading, row, verdict

TIMED_COMMAND = ROOT / "build/recsep-serial"
KINDS = ("Locks", "Fetching", "Stitching", "Committing")
TURNS = 7
MANY_CORES = 16
MOST_SHARE = 0.02


def serial_seconds(verb: str, file: Input, flags: tuple[str, ...]) -> list[float]:
    """The median of each kind, on two threads. bench/serial_share.c says what they are."""
    line = commands.words([TIMED_COMMAND, *commands.recsep(verb, file, 2, *flags)[1:]])
    turns = [
        subprocess.run(line, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True).stderr
        for _ in range(TURNS)
    ]
    return [
        statistics.median(int(turn.splitlines()[-1].split()[kind]) for turn in turns) / 1e9
        for kind in range(len(KINDS))
    ]


def measure(verb: str, file: Input, alone: harness.Contender, *flags: str) -> None:
    work = " ".join((verb, *flags))
    (whole,) = harness.race(f"{work}, {file.label}", [alone])
    shares = [seconds / whole.seconds for seconds in serial_seconds(verb, file, flags)]
    share = sum(shares)
    row(
        work,
        file.label,
        duration(whole.seconds),
        *(f"{one:.1%}" for one in (*shares, share)),
        verdict(f"{MOST_SHARE:.0%}", share < MOST_SHARE),
        f"{1 / (share + (1 - share) / MANY_CORES):.1f}",
    )


def serial(corpus: Corpus) -> None:
    heading(
        "The share that is serial",
        ("Work", "Input", "1 thread", *KINDS, "In all", "Target", f"On {MANY_CORES} cores"),
    )
    plain = corpus.shape("sentences")
    for file in (plain, corpus.part(4).shape("sentences").stored("gzip")):
        measure("count", file, commands.count(file, 1))
        measure("cat", file, commands.cat(file, 1))
    table = corpus.part(4).table("orders")
    measure("count", table, commands.count(table, 1))
    measure("cat", table, python_tables.to_json(table, 1), "--format=jsonl")
