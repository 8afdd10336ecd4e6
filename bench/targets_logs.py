"""The targets for tail, and for grep's context."""

import subprocess
from pathlib import Path

from harness import MIB, RECSEP, Contender, Corpus, Input, compare, heading

HUGE = 10240 * MIB


def with_hole(log: Input) -> Path:
    """The log, a hole, and the log again. Reading the hole would take seconds."""
    path = log.path.with_suffix(".sparse")
    if not path.exists():
        text = log.path.read_bytes()
        with path.open("wb") as file:
            file.write(text)
            file.seek(HUGE - len(text))
            file.write(text)
    return path


def printed(*line: object) -> bytes:
    return subprocess.run([str(word) for word in line], capture_output=True, check=True).stdout


def printer(name: str, answer: bytes, *line: object) -> Contender:
    return Contender(name, lambda: printed(*line), answer)


def logs(corpus: Corpus) -> None:
    heading("Logs")
    small = corpus.shape("logs", 10 * MIB)
    ends = printed(RECSEP, "cat", *small.flags, "-o", r"\0", small.path).split(b"\0")[-11:-1]
    last = b"".join(record + b"\n" for record in ends)
    line = [RECSEP, "tail", "-j2", *small.flags]
    ours = printer("tail", last, *line, with_hole(small))
    compare(
        "tail by starts-with", "10 GiB", ours, [printer("on 10 MiB", last, *line, small.path)], 0.9
    )

    log = corpus.shape("logs", corpus.size // 4)
    line = ["grep", "-n", "-C2", "ERROR", log.path]
    lines = printed(*line)
    ours = printer("grep", lines, RECSEP, *line, "-j2")
    compare("grep -n -C2", "logs", ours, [printer("GNU grep", lines, *line)], None)
