"""Inputs, timing side by side, and the table that the benchmarks print."""

import os
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import make_corpus
import make_tables

ROOT = Path(__file__).resolve().parents[1]
RECSEP = ROOT / "build/recsep"
PROGRAMS = ROOT / "build/recsep-bench"
MIB = 1 << 20
LITERAL_SHAPES = ("sentences", "pipes", "ctrl-a", "paragraphs", "pages", "chinese", "lines")
# Each contender runs at least once, and then again until it has had this long or this many turns.
SECONDS_EACH = 0.8
MOST_TURNS = 30


@dataclass(frozen=True)
class Input:
    name: str
    path: Path
    ending: str
    options: dict[str, str]
    records: int

    @property
    def settings(self) -> list[str]:
        return [f"{name}={value}" for name, value in self.options.items()]

    @property
    def flags(self) -> list[str]:
        return [f"-D{setting}" for setting in self.settings]


@dataclass(frozen=True)
class Corpus:
    folder: Path
    size: int
    seed: int

    def shape(self, name: str, size: int | None = None) -> Input:
        size = size or self.size
        path = self.folder / f"{name}-{size}-{self.seed}.txt"
        count = path.with_suffix(".count")
        if not count.exists():
            self.folder.mkdir(parents=True, exist_ok=True)
            count.write_text(str(make_corpus.make(name, path, size, self.seed)))
            os.sync()
        ending, options, _ = make_corpus.SHAPES[name]
        return Input(name, path, ending, options, int(count.read_text()))

    def table(self, name: str) -> Input:
        """Tables have half the size, as the peers need several times that in memory."""
        shape = make_tables.SHAPES[name]
        path = self.folder / f"table-{name}-{self.size // 2}-{self.seed}.txt"
        count = path.with_suffix(".count")
        if not count.exists():
            self.folder.mkdir(parents=True, exist_ok=True)
            values = make_tables.Values(self.seed)
            count.write_text(str(make_tables.write(path, self.size // 2, shape, values)))
            os.sync()
        return Input(name, path, shape.ending, shape.options, int(count.read_text()))

    def derived(self, plain: Input, suffix: str, script: str) -> Input:
        """`script` makes "$2" from "$1", once."""
        path = plain.path.with_suffix(f".{suffix}")
        if not path.exists():
            unfinished = path.with_suffix(".unfinished")
            subprocess.run(["bash", "-ec", script, "-", plain.path, unfinished, RECSEP], check=True)
            unfinished.rename(path)
            os.sync()
        return Input(suffix, path, plain.ending, plain.options, plain.records)


@dataclass
class Contender:
    name: str
    run: Callable[[], object]
    answer: object = None  # what `run` must return, if that can be checked
    before: Callable[[], object] | None = None  # not timed
    seconds: float = float("inf")
    spent: float = 0
    turns: int = 0

    def take_turn(self) -> None:
        if self.before:
            self.before()
        began = time.perf_counter()
        found = self.run()
        elapsed = time.perf_counter() - began
        if self.answer is not None and found != self.answer:
            raise SystemExit(f"{self.name} answered {found!r}, not {self.answer!r}")
        self.seconds = min(self.seconds, elapsed)
        self.spent += elapsed
        self.turns += 1


def command(name: str, *line: object, answer: int | None = None) -> Contender:
    """Output goes to /dev/null, unless it is a number to check."""
    words = [str(word) for word in line]

    def run() -> int | None:
        output = subprocess.DEVNULL if answer is None else subprocess.PIPE
        done = subprocess.run(words, stdout=output, check=True)
        return None if answer is None else int(done.stdout.split()[0])

    return Contender(name, run, answer)


def shell(name: str, script: str, *arguments: object, answer: int | None = None) -> Contender:
    return command(name, "bash", "-o", "pipefail", "-ec", script, "-", *arguments, answer=answer)


def floor(path: Path, threads: int = 2) -> Contender:
    return command("the floor", PROGRAMS, "floor", path, threads, answer=path.stat().st_size)


def count(file: Input, *flags: object, threads: int = 2) -> Contender:
    return command(
        "count",
        RECSEP,
        "count",
        f"-j{threads}",
        *file.flags,
        *flags,
        file.path,
        answer=file.records,
    )


def evict(path: Path) -> None:
    with path.open("rb") as opened:
        os.posix_fadvise(opened.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def warm(path: Path) -> None:
    if path.is_file():
        floor(path).run()
    else:
        command("", RECSEP, "count", "-r", "-j32", path).run()


def race(*contenders: Contender, seconds: float = SECONDS_EACH, least_turns: int = 1) -> None:
    """Turns alternate, so that a slow spell of the machine falls on all alike."""
    while due := [
        one
        for one in contenders
        if one.turns < least_turns or (one.spent < seconds and one.turns < MOST_TURNS)
    ]:
        for one in due:
            one.take_turn()


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def heading(title: str, *columns: str) -> None:
    columns = columns or ("Work", "Input", "recsep", "Beside", "Its time", "Speed ratio", "Target")
    print(f"\n### {title}\n")
    row(*columns)
    print("|---" * len(columns) + "|")


def row(*cells: object) -> None:
    print("| " + " | ".join(str(cell).replace("|", r"\|") for cell in cells) + " |", flush=True)


def verdict(target: str, met: bool) -> str:
    return target if met else f"{target}, **missed**"


def compare(
    work: str,
    subject: str,
    ours: Contender,
    peers: Sequence[Contender],
    target: float | None,
    seconds: float = SECONDS_EACH,
) -> float:
    """Prints our speed over that of the fastest peer."""
    race(ours, *peers, seconds=seconds)
    peer = min(peers, key=lambda one: one.seconds)
    ratio = peer.seconds / ours.seconds
    goal = verdict(f"{target:.2g}", ratio >= target) if target else ""
    row(
        work,
        subject,
        duration(ours.seconds),
        peer.name,
        duration(peer.seconds),
        f"{ratio:.2f}",
        goal,
    )
    return ratio


def peak_memory(*line: object) -> float:
    """MiB of memory, beside the pages of mapped files, sampled as the command runs."""
    peak = 0
    with subprocess.Popen([str(word) for word in line], stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            fields = Path(f"/proc/{process.pid}/status").read_text().splitlines()
            own = [
                int(field.split()[1]) for field in fields if field.startswith(("RssAnon", "VmPTE"))
            ]
            peak = max(peak, sum(own))
            time.sleep(0.002)
    if process.returncode:
        raise SystemExit(f"{line} failed")
    return peak / 1024
