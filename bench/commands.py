"""Contenders that are processes: recsep's command, the C programs, and other tools."""

import functools
import json
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

from answers import Digest, Records, contents, digest, pieces_of
from harness import Contender, Proof
from inputs import KIB, MIB, RECSEP, ROOT, Input

PROGRAMS = ROOT / "build/recsep-bench"
PYTHON_TOOLS = Path(sys.executable).parent
Line = Sequence[object]
# For each form, the threads and the line of each tool that decodes it.
DECODERS: dict[str, list[tuple[int, Line]]] = {
    "gzip": [(1, ["igzip", "-dc"]), (2, [PYTHON_TOOLS / "rapidgzip", "-P2", "-dc"])],
    "BGZF": [(2, ["bgzip", "-@2", "-dc"])],
    "bzip2": [(2, [PYTHON_TOOLS / "ibzip2", "-P2", "-dc"])],
    "zstd": [(1, ["zstd", "-dc"])],
    "xz": [(2, ["xz", "-T2", "-dc"])],
    "LZ4": [(1, ["lz4", "-dc"])],
    "UTF-16": [(1, ["iconv", "-f", "UTF-16", "-t", "UTF-8"])],
    "GBK": [(1, ["iconv", "-f", "GBK", "-t", "UTF-8"])],
}
DECODERS["gzip by igzip"] = DECODERS["gzip"]


def words(line: Line) -> list[str]:
    return [str(word) for word in line]


def shell(script: str, *arguments: object) -> Line:
    return ["bash", "-o", "pipefail", "-ec", script, "-", *arguments]


def behind_cat(path: Path, line: Line) -> Line:
    return shell('cat "$1" | "${@:2}"', path, *line)


def into_cat(line: Line) -> Line:
    """GNU grep stops at its first match if it writes to /dev/null."""
    return shell('"$@" | cat', *line)


def execute(line: Line, output: int = subprocess.PIPE, source: Path | None = None) -> bytes:
    with source.open("rb") if source else nullcontext(None) as opened:
        done = subprocess.run(words(line), stdin=opened, stdout=output, stderr=subprocess.PIPE)
    if done.returncode:
        raise SystemExit(f"{words(line)} failed with status {done.returncode}: {done.stderr!r}")
    return done.stdout


def discard(line: Line, source: Path | None = None) -> None:
    execute(line, subprocess.DEVNULL, source)


def output_digest(line: Line, source: Path | None = None) -> Digest:
    with (
        source.open("rb") if source else nullcontext(None) as opened,
        subprocess.Popen(words(line), stdin=opened, stdout=subprocess.PIPE) as process,
    ):
        assert process.stdout
        found = digest(pieces_of(process.stdout))
    if process.returncode:
        raise SystemExit(f"{words(line)} failed with status {process.returncode}")
    return found


def first_number(output: bytes) -> int:
    return int(output.split()[0])


def command(
    name: str,
    threads: int,
    line: Line,
    answer: object,
    judge: Callable[[Any], object] = first_number,
    source: Path | None = None,
) -> Contender:
    """For a short output, which is checked at every turn. `source` is its standard input."""
    return Contender(name, threads, lambda: execute(line, source=source), answer, judge)


def printer(
    name: str, threads: int, line: Line, output: Digest, source: Path | None = None
) -> Contender:
    """For a long output, which goes to /dev/null in the timed turns."""
    proof = Proof(lambda: output_digest(line, source), output)
    return Contender(name, threads, lambda: discard(line, source), None, proof=proof)


def only(work: str, peer: Contender) -> Contender:
    return replace(peer, lesser_work=f"only {work}")


def recsep(verb: str, file: Input, threads: int, *flags: object) -> Line:
    return [RECSEP, verb, f"-j{threads}", *file.flags, *flags, file.path]


def floor(file: Input) -> Contender:
    return command("the floor", 2, [PROGRAMS, "floor", file.path, 2], file.path.stat().st_size)


def count(file: Input, threads: int = 2, *flags: object) -> Contender:
    return command("recsep", threads, recsep("count", file, threads, *flags), file.records)


def count_from_pipe(file: Input, threads: int = 2) -> Contender:
    line = recsep("count", replace(file, path=Path("-")), threads)
    return command("recsep", threads, behind_cat(file.path, line), file.records)


def pipe_limits(file: Input) -> list[Contender]:
    """A reader that does nothing with the bytes, of a usual pipe and of the largest."""
    drains = (behind_cat(file.path, [PROGRAMS, "drain", size]) for size in (64 * KIB, MIB))
    return [command("the pipe's limit", 1, line, file.path.stat().st_size) for line in drains]


def wc_from_pipe(file: Input) -> Contender:
    return command("wc -l", 1, behind_cat(file.path, ["wc", "-l"]), file.records)


def summed_lengths(file: Input, threads: int, call: str, *settings: str) -> Contender:
    line = [PROGRAMS, call, file.path, f"threads={threads}", *settings, *file.settings]
    return command("recsep", threads, line, file.values().size())


def cat(file: Input, threads: int = 2) -> Contender:
    return printer("recsep", threads, recsep("cat", file, threads), file.values().digest())


def as_json(records: Records) -> Digest:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    return records.map(lambda text: f'{{"value":{encode(text)}}}').digest()


def cat_as_json(file: Input, threads: int = 2) -> Contender:
    line = recsep("cat", file, threads, "--format=jsonl")
    return printer("recsep", threads, line, as_json(file.values()))


def line_printers(file: Input) -> list[Contender]:
    output = file.values().digest()
    separator = file.ending.replace("|", "[|]").replace("\r", r"\r").replace("\n", r"\n")
    tools = [printer("mawk", 1, ["mawk", "-v", f"RS={separator}", "1", file.path], output)]
    if len(file.ending.encode()) == 1:
        tools.append(printer("tr", 1, ["tr", file.ending, "\n"], output, file.path))
    return tools


def tool(name: str, file: Input, *arguments: str, answer: int | None = None) -> Contender:
    """A tool of one thread that prints a number, by default that of the records."""
    line = [*name.split(), *arguments, file.path]
    return command(name, 1, line, file.records if answer is None else answer)


def awk_count(file: Input, separator: str, answer: int | None = None) -> Contender:
    return tool("mawk", file, "-v", f"RS={separator}", "END {print NR}", answer=answer)


def first_line_counters(file: Input) -> list[Contender]:
    anchored = "^" + file.options["starts_with"]
    return [tool("rg -c", file, anchored), tool("grep -cP", file, anchored)]


@functools.cache
def file_digest(path: Path) -> Digest:
    return digest(contents(path))


def decoder(file: Input, threads: int, line: Line, work: str = "decodes") -> Contender:
    name = " ".join([Path(str(line[0])).name, *words(line[1:])])
    return only(work, printer(name, threads, [*line, file.path], file_digest(file.plain)))


def decoders(file: Input) -> list[Contender]:
    return [decoder(file, *each) for each in DECODERS.get(file.form, [])]


def peak_memory(line: Line) -> float:
    """MiB of memory, beside the pages of mapped files, sampled as the command runs."""
    peak = 0
    with subprocess.Popen(words(line), stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            fields = Path(f"/proc/{process.pid}/status").read_text().splitlines()
            own = [
                int(field.split()[1]) for field in fields if field.startswith(("RssAnon", "VmPTE"))
            ]
            peak = max(peak, sum(own))
            time.sleep(0.002)
    if process.returncode:
        raise SystemExit(f"{words(line)} failed with status {process.returncode}")
    return peak / 1024
