"""The targets for tail, and for grep's context."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from answers import digest_texts
from commands import command, into_cat, printer, recsep
from inputs import GIB, MIB, Corpus, Input, once
from report import compare, heading

HUGE = 10 * GIB
CONTEXT = 2


def with_hole(log: Input) -> Input:
    """The log, a hole, and the log again. Reading the hole would take seconds."""

    def make(path: Path) -> None:
        text = log.path.read_bytes()
        with path.open("wb") as file:
            file.write(text)
            file.seek(HUGE - len(text))
            file.write(text)

    path = once(log.path.with_suffix(".sparse"), make)
    return replace(log, path=path, size=HUGE, form="around a hole")


def errors_in_context(log: Input) -> Iterator[str]:
    lines = list(log.cut_at("\n"))
    matches = {i for i, line in enumerate(lines) if "ERROR" in line}
    near = {i + step for i in matches for step in range(-CONTEXT, CONTEXT + 1)}
    shown = sorted(i for i in near if 0 <= i < len(lines))
    for i in shown:
        if i != shown[0] and i - 1 not in near:
            yield "--"
        yield f"{i + 1}{':' if i in matches else '-'}{lines[i]}"


def logs(corpus: Corpus) -> None:
    heading("Logs")
    small = corpus.sized(10 * MIB).shape("logs")
    huge = with_hole(small)
    last = "".join(event + "\n" for event in small.values().block[-10:])
    ours, on_small = (
        command(name, 2, recsep("tail", file, 2), last, bytes.decode)
        for name, file in (("recsep", huge), (f"recsep on {small.label}", small))
    )
    compare("tail by starts-with", huge.label, ours, [on_small], 0.9)

    log = replace(corpus.part(4).shape("logs"), options={})
    right = digest_texts(errors_in_context(log))
    flags = ["-n", f"-C{CONTEXT}", "ERROR"]
    ours = printer("recsep", 2, into_cat(recsep("grep", log, 2, *flags)), right)
    peers = [printer(name, 1, into_cat([name, *flags, log.path]), right) for name in ("grep", "rg")]
    compare("grep -n -C2, into a pipe", log.label, ours, peers, None)
