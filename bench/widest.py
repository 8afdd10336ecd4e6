"""Every rule, codec and output, through every interface, at three sizes, on one and two threads."""

import bz2
import gzip
import lzma
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import IO

import peers
import targets_python
import targets_spark
from harness import (
    MIB,
    PROGRAMS,
    RECSEP,
    Contender,
    Corpus,
    Input,
    command,
    count,
    duration,
    evict,
    floor,
    heading,
    race,
    row,
    warm,
)

SECONDS_EACH = 0.25


@dataclass(frozen=True)
class Job:
    """A peer that cannot follow the rule does less work: it only finds what ends a record."""

    shape: str
    tools: list[list[str]]
    python_pattern: str | None = None
    codec: str | None = None
    script: str = ""
    opener: Callable[..., IO[str]] | None = None
    shrink: int = 1  # slow codecs get less than the largest size
    spark_reads: bool = True


def awk(separator: str) -> list[str]:
    return ["mawk", "-v", f"RS={separator}", "END {print NR}"]


def matches(pattern: str) -> list[str]:
    return ["rg", "--count-matches", pattern]


def by_split(codec: str) -> str:
    split = f'"$3" split --parts 1 --compress {codec} --to "$2.d" "$1"'
    return f'{split}; mv "$2.d"/part-* "$2"; rm -r "$2.d"'


# GNU grep stops at its first match if it writes to /dev/null.
JOBS = [
    Job("jsonl", [["wc", "-l"]]),
    Job("tildes", [matches(r"~\|~")]),
    Job("edi", [matches("~"), awk("~")]),
    Job("fasta", [["rg", "-c", "^>"], ["bash", "-c", 'grep -c "^>" "$0" | cat']], r"\n(?=>)"),
    Job("mail", [["rg", "-c", r"^From \S+ "]], r"\n(?=From \S+ )"),
    Job("subtitles", [awk(r"\r\n\r\n")]),
    Job("escaped", [["rg", "-cv", r"\\$"]], r"\n(?<!\\\n)"),
    Job("all-quoted", [awk(r"\n")]),
    Job("items", [matches("</i>")]),
    Job("posts", [matches("<row ")]),
    Job("jsonl", [["igzip", "-dc"]], codec="gz", script='igzip -c < "$1" > "$2"', opener=gzip.open),
    Job(
        "jsonl",
        [["bgzip", "-@2", "-dc"]],
        codec="bgzf.gz",
        script='bgzip -@2 -l2 < "$1" > "$2"',
        opener=gzip.open,
        shrink=4,
    ),
    Job("jsonl", [], codec="deflate", script=by_split("zlib"), shrink=4),
    Job("jsonl", [["zstd", "-dc"]], codec="zst", script='zstd -q -T2 < "$1" > "$2"'),
    Job(
        "jsonl", [["lz4", "-dc"]], codec="frames.lz4", script='lz4 < "$1" > "$2"', spark_reads=False
    ),
    Job("jsonl", [], codec="lz4", script=by_split("hadoop-lz4")),
    Job("jsonl", [], codec="snappy", script=by_split("snappy")),
    Job(
        "jsonl",
        [["lbzip2", "-dc"]],
        codec="bz2",
        script='lbzip2 < "$1" > "$2"',
        opener=bz2.open,
        shrink=32,
    ),
    Job(
        "jsonl",
        [["xz", "-T2", "-dc"]],
        codec="xz",
        script='xz -1 -T2 < "$1" > "$2"',
        opener=lzma.open,
        shrink=16,
        spark_reads=False,
    ),
    Job(
        "jsonl",
        [["iconv", "-f", "UTF-16", "-t", "UTF-8"]],
        codec="utf-16",
        script='iconv -f UTF-8 -t UTF-16 "$1" > "$2"',
        opener=open,
        shrink=4,
        spark_reads=False,
    ),
]


def size_name(size: int) -> str:
    return f"{size // MIB} MiB" if size >= MIB else f"{size // 1024} KiB"


def report(
    work: str, file: Input, size: int, make: Callable[[int], Contender], rivals: list[Contender]
) -> None:
    ours = [make(threads) for threads in (1, 2)]
    bottom = replace(floor(file.path), before=ours[0].before)
    race(*ours, *rivals, bottom, seconds=SECONDS_EACH)
    peer = min(rivals, key=lambda one: one.seconds, default=None)
    ratio = peer.seconds / ours[1].seconds if peer else 1
    beside = (
        (peer.name, duration(peer.seconds), f"{ratio:.2f}" if ratio >= 1 else f"**{ratio:.2f}**")
        if peer
        else ("",) * 3
    )
    row(
        work,
        file.name,
        size_name(size),
        *(duration(one.seconds) for one in ours),
        *beside,
        duration(bottom.seconds),
    )


def in_spark(file: Input, ours: bool, threads: int) -> Contender:
    def set_up() -> None:
        conf = targets_spark.session().conf
        conf.set("spark.sql.files.minPartitionNum", threads)
        conf.set("spark.sql.files.maxPartitionBytes", 128 * MIB if threads > 1 else 1 << 40)

    return replace(targets_spark.frame_lengths(file, ours), before=set_up)


def run_job(corpus: Corpus, job: Job, size: int) -> None:
    file = corpus.shape(job.shape, size)
    if job.codec:
        file = corpus.derived(file, job.codec, job.script)
    warm(file.path)
    tools = [
        command("grep" if tool[0] == "bash" else tool[0], *tool, file.path) for tool in job.tools
    ]
    report("count", file, size, lambda threads: count(file, threads=threads), tools)
    report(
        "C batches",
        file,
        size,
        lambda threads: command(
            "C", PROGRAMS, "pull", file.path, f"threads={threads}", *file.settings
        ),
        tools,
    )

    def opened() -> IO[str]:
        return (job.opener or open)(
            file.path, "rt", encoding="utf-16" if job.codec == "utf-16" else "utf-8", newline=""
        )

    loops = (
        [peers.python_loop(file, opened, job.python_pattern)] if job.opener or not job.codec else []
    )
    report("Python loop", file, size, lambda threads: targets_python.loop(file, threads), loops)
    tables = loops if job.codec or job.python_pattern else peers.arrow_tables(file)
    report("Arrow table", file, size, lambda threads: targets_python.table(file, threads), tables)
    stock = replace(
        file, options={} if job.python_pattern or job.codec else {"delimiter": file.ending}
    )
    report(
        "Spark lengths",
        file,
        size,
        lambda threads: in_spark(file, True, threads),
        [in_spark(stock, False, 2)] * job.spark_reads,
    )


def run_outputs(corpus: Corpus, size: int) -> None:
    file = corpus.shape("edi", size)
    warm(file.path)
    word = file.path.read_bytes()[:200].split(b"*")[1].decode()
    outputs: list[tuple[str, list[str], list[list[str]]]] = [
        ("cat", ["cat", *file.flags], [["tr", "-d", "~"]]),
        ("cat --with number", ["cat", "--with", "number"], [["cat", "-n"]]),
        (
            "cat as JSON",
            ["cat", "--format", "jsonl"],
            [["mawk", r'{print "{\"value\":\"" $0 "\"}"}']],
        ),
        ("head", ["head"], [["head"]]),
        ("show", ["show"], [["head"]]),
        ("stats", ["stats"], [["wc", "-L"]]),
        ("grep", ["grep", rf"{word}\*\w+"], [["rg", rf"{word}\*\w+"]]),
        ("grep -i", ["grep", "-iF", word], [["rg", "-iF", word]]),
    ]

    for name, arguments, tools in outputs:
        rivals = [from_standard_input(file, tool) for tool in tools]
        report(
            name, file, size, partial(from_standard_input, file, [str(RECSEP), *arguments]), rivals
        )


def from_standard_input(file: Input, line: list[str], threads: int = 0) -> Contender:
    def run() -> None:
        with file.path.open("rb") as source:
            words = [*line, f"-j{threads}"] if threads else line
            subprocess.run(words, stdin=source, stdout=subprocess.DEVNULL, check=True)

    return Contender(line[0], run)


def run_cold(corpus: Corpus) -> None:
    file = corpus.shape("jsonl")

    chill = partial(evict, file.path)

    def cold(mapped: str, threads: int) -> Contender:
        return replace(count(file, f"--mmap={mapped}", threads=threads), before=chill)

    wc = replace(command("wc", "wc", "-l", file.path, answer=file.records), before=chill)
    report("count, cold", file, corpus.size, partial(cold, "true"), [wc])
    report("count, cold, pread", file, corpus.size, partial(cold, "false"), [wc])


def widest(corpus: Corpus) -> None:
    heading(
        "Everything",
        "Work",
        "Input",
        "Size",
        "1 thread",
        "2 threads",
        "Fastest peer",
        "Its time",
        "Speed ratio",
        "Floor",
    )
    corpus = replace(corpus, seed=corpus.seed + 1)
    targets_spark.warm_up(corpus, targets_spark.frame_lengths)
    for size in (1024, MIB, corpus.size):
        for job in JOBS:
            run_job(corpus, job, size if size <= MIB else size // job.shrink)
        run_outputs(corpus, size)
    run_cold(corpus)
