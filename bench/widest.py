"""Every rule, codec and output, through every interface, at three sizes, on one and two threads."""

import bz2
import gzip
import itertools
import lzma
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import commands
import python_records
import spark_jobs
import works
from answers import Digest, digest_texts
from commands import Line, awk_count, command, count, only, printer, tool
from harness import Contender
from inputs import KIB, MIB, RECSEP, Corpus, Input
from report import THREAD_COLUMNS, compare_threads, heading, row

COLUMNS = (*THREAD_COLUMNS, "The floor")
BEHIND = 0.9
COUNTS_STRING = "counts a fixed string"
CUTS_AT_STRING = "cuts at a fixed string"


@dataclass(frozen=True)
class Job:
    shape: str
    form: str = ""
    tools: Callable[[Input], list[Contender]] = commands.decoders
    # These start no process, so they meet the command only where starting is not most of its time.
    libraries: Callable[[Input], list[Contender]] = lambda _: []
    python_pattern: str | None = None
    opener: python_records.Opener | None = open
    shrink: int = 1  # slow codecs get less than the largest size
    spark_reads: bool = True


def matches(file: Input, text: str) -> list[Contender]:
    return [only(COUNTS_STRING, tool("rg --count-matches", file, "-F", text))]


def by_string(shape: str, text: str) -> Job:
    def in_process(file: Input) -> list[Contender]:
        return [only(COUNTS_STRING, python_records.stringzilla_count(file, text))]

    return Job(shape, tools=partial(matches, text=text), libraries=in_process)


def first_lines(file: Input) -> list[Contender]:
    return [tool("rg -c", file, "^>"), tool("grep -c", file, "^>")]


def bzip2_decoders(file: Input) -> list[Contender]:
    """lbzip2 is the slower on a large file, but starts sooner."""
    return [*commands.decoders(file), commands.decoder(file, 2, ["lbzip2", "-n2", "-dc"])]


JOBS = [
    Job("jsonl", tools=lambda file: [tool("wc -l", file)], libraries=python_records.counters),
    Job(
        "tildes",
        tools=lambda file: [tool("rg --count-matches", file, "-F", file.ending)],
        libraries=python_records.counters,
    ),
    by_string("edi", "~"),
    Job("fasta", tools=first_lines, python_pattern=works.FASTA_START),
    Job("mail", tools=commands.first_line_counters, python_pattern=works.MAIL_START),
    Job(
        "subtitles",
        tools=lambda file: [only(COUNTS_STRING, awk_count(file, r"\r\n\r\n"))],
        libraries=lambda file: [only(COUNTS_STRING, python_records.stringzilla_count(file))],
    ),
    Job(
        "escaped", tools=lambda file: [tool("rg -cv", file, r"\\$")], python_pattern=r"\n(?<!\\\n)"
    ),
    Job(
        "all-quoted",
        tools=lambda file: [only(COUNTS_STRING, tool("wc -l", file))],
        libraries=lambda file: [python_records.polars_count(file)],
    ),
    by_string("items", "</i>"),
    by_string("posts", "<row "),
    Job("jsonl", "gzip by igzip", opener=gzip.open),
    Job("jsonl", "BGZF", opener=gzip.open, shrink=4),
    Job("jsonl", "zlib", opener=None, shrink=4),
    Job("jsonl", "zstd", opener=None),
    Job("jsonl", "LZ4", opener=None, spark_reads=False),
    Job("jsonl", "Hadoop's LZ4", opener=None),
    Job("jsonl", "Snappy", opener=None),
    Job("jsonl", "bzip2", bzip2_decoders, opener=bz2.open, shrink=32),
    Job("jsonl", "xz", opener=lzma.open, shrink=16, spark_reads=False),
    Job("jsonl", "UTF-16", shrink=4, spark_reads=False),
]


@dataclass
class Table:
    behind: list[tuple[object, ...]] = field(default_factory=list)

    def add(
        self,
        work: str,
        file: Input,
        ours: Callable[[int], Contender],
        peers: Sequence[Contender],
        floor: Contender | None = None,
    ) -> None:
        ratio, cells = compare_threads(work, file.label, ours, peers, floor or commands.floor(file))
        if ratio < BEHIND:
            self.behind.append(cells)


def run_job(table: Table, corpus: Corpus, job: Job) -> None:
    file = corpus.shape(job.shape)
    file = file.stored(job.form) if job.form else file
    tools = job.tools(file) + (job.libraries(file) if corpus.size > MIB else [])
    table.add("count", file, partial(count, file), tools)
    counters = [one if one.lesser_work else only("counts", one) for one in tools]
    table.add("C batches", file, partial(commands.summed_lengths, file, call="pull"), counters)

    pattern = job.python_pattern
    loops = [python_records.split_loop(file, job.opener, pattern)] if job.opener else []
    if job.form or pattern:
        tables = [only("makes strings", one) for one in loops]
    else:
        tables = python_records.arrow_tables(file)
    if not pattern and set(file.options) - {"delimiter"}:
        loops, tables = ([only(CUTS_AT_STRING, one) for one in peers] for peers in (loops, tables))
    table.add("Python loop", file, partial(python_records.loop, file), loops)
    table.add("Arrow table", file, partial(python_records.table, file), tables)
    stock = [spark_jobs.frame_lengths(file, False)] if job.spark_reads else []
    table.add("Spark lengths", file, partial(spark_jobs.frame_lengths, file, True), stock)


def shown_values(output: bytes) -> list[str]:
    return [line.strip("| ") for line in output.decode().splitlines() if line[0] == "|"][1:]


def stated_totals(output: bytes) -> list[int]:
    totals = dict(line.split() for line in output.splitlines()[:5])
    return [int(totals[name]) for name in (b"records", b"bytes", b"longest")]


def run_outputs(table: Table, corpus: Corpus) -> None:
    """Each contender has the file as its standard input. All but the first row read it as lines."""
    file = corpus.shape("edi")
    lines = file.cut_at("\n")

    def prints(flags: Line, output: Digest, peer: Line, peer_output: Digest | None = None) -> None:
        def ours(threads: int) -> Contender:
            return printer("recsep", threads, [RECSEP, *flags, f"-j{threads}"], output, file.path)

        work = " ".join(str(word) for word in flags if word not in (*file.flags, *patterns))
        table.add(
            work, file, ours, [printer(str(peer[0]), 1, peer, peer_output or output, file.path)]
        )

    def says(verb: str, answer: object, judge: Callable[[Any], object], peer: Contender) -> None:
        def ours(threads: int) -> Contender:
            line = [RECSEP, verb, f"-j{threads}"]
            return command("recsep", threads, line, answer, judge, file.path)

        table.add(verb, file, ours, [peer])

    def numbered(width: int) -> Digest:
        return digest_texts(f"{number:{width}}\t{line}" for number, line in enumerate(lines, 1))

    def head(number: int) -> Contender:
        first = list(itertools.islice(lines, number))
        line = ["head", f"-n{number}"]
        return command("head", 1, line, first, lambda out: out.decode().splitlines(), file.path)

    word = lines.block[0].split("*")[1]
    patterns = pattern, capitals = rf"{word}\*\w+", word.upper()
    prints(["cat", *file.flags], file.values().digest(), ["tr", "-d", "~"])
    prints(["cat", "--with", "number"], numbered(1), ["cat", "-n"], numbered(6))
    quoting = ["mawk", r'{print "{\"value\":\"" $0 "\"}"}']
    prints(["cat", "--format", "jsonl"], commands.as_json(lines), quoting)
    prints(["grep", pattern], lines.filter(re.compile(pattern).search).digest(), ["rg", pattern])
    with_word = lines.filter(lambda line: capitals in line.upper()).digest()
    prints(["grep", "-iF", capitals], with_word, ["rg", "-iF", capitals])

    says("head", head(10).answer, head(10).judge, head(10))
    cut = [line if len(line) <= 20 else line[:17] + "..." for line in lines.block[:20]]
    says("show", cut, shown_values, only("prints the lines", head(20)))
    longest = command("wc -L", 1, ["wc", "-L"], lines.longest(), source=file.path)
    totals = [len(lines), lines.size(), lines.longest()]
    says("stats", totals, stated_totals, only("finds the longest", longest))


def run_cold(table: Table, corpus: Corpus) -> None:
    file = corpus.shape("jsonl")

    def evict() -> None:
        with file.path.open("rb") as opened:
            os.posix_fadvise(opened.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)

    def cold(flags: Line, threads: int) -> Contender:
        return replace(count(file, threads, *flags), before=evict)

    wc, floor = (replace(one, before=evict) for one in (tool("wc -l", file), commands.floor(file)))
    table.add("count, cold", file, partial(cold, []), [wc], floor)
    table.add("count, cold, pread", file, partial(cold, ["--mmap=false"]), [wc], floor)


def widest(corpus: Corpus) -> None:
    heading("Every rule, codec and interface", COLUMNS)
    corpus, table = replace(corpus, seed=corpus.seed + 1), Table()
    spark_jobs.warm_up(spark_jobs.frame_lengths, spark_jobs.small(corpus).shape("jsonl"))
    for size in sorted({KIB, MIB, corpus.size}):
        for job in JOBS:
            run_job(table, corpus.sized(size if size <= MIB else size // job.shrink), job)
        run_outputs(table, corpus.sized(size))
    run_cold(table, corpus)
    heading("Where two threads are behind the peer by more than a tenth", COLUMNS)
    for cells in table.behind:
        row(*cells)
