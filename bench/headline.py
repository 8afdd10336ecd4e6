"""The rows of docs/benchmarks.md: recsep on one and two threads, beside the fastest peer."""

from collections.abc import Callable, Sequence
from functools import partial

import commands
import python_records
import python_tables
import spark_jobs
import works
from commands import only, tool
from harness import Contender
from inputs import KIB, Corpus, Input
from report import THREAD_COLUMNS, compare_threads, heading


def measure(
    work: str, file: Input, ours: Callable[[Input, int], Contender], peers: Sequence[Contender]
) -> None:
    compare_threads(work, file.label, partial(ours, file), peers)


def records(corpus: Corpus) -> None:
    heading("Records", THREAD_COLUMNS)
    lines, sentences, pipes, logs, posts = map(
        corpus.shape, ("lines", "sentences", "pipes", "logs", "posts")
    )
    count, counters = commands.count, python_records.counters
    measure("count lines", lines, count, [tool("wc -l", lines), *counters(lines)])
    measure("count by one byte", sentences, count, counters(sentences))
    measure("count by two bytes", pipes, count, counters(pipes))
    measure("count log events", logs, count, commands.first_line_counters(logs))
    measure("count by a regex", works.by_regex(sentences), count, [works.regex_counter(sentences)])
    tags = only("counts a fixed string", python_records.stringzilla_count(posts, "<row "))
    measure("count XML elements", posts, count, [tags])
    measure("count from a pipe", lines, commands.count_from_pipe, [commands.wc_from_pipe(lines)])
    measure("count matching lines", logs, works.grep_count, [works.ripgrep_count(logs)])
    measure("print as lines", sentences, commands.cat, commands.line_printers(sentences))


def tables(corpus: Corpus) -> None:
    heading("Tables", THREAD_COLUMNS)
    for work, name in (
        ("CSV to Arrow", "orders"),
        ("CSV to Arrow", "floats"),
        ("fixed widths to Arrow", "fixed"),
        ("regex groups to Arrow", "requests"),
    ):
        file = corpus.table(name)
        measure(work, file, python_tables.read_table, python_tables.readers(file))
    orders = corpus.table("orders")
    two_columns = partial(python_tables.read_table, columns=python_tables.TWO_COLUMNS)
    measure("two columns to Arrow", orders, two_columns, [python_tables.polars_two_columns(orders)])
    measure("count CSV rows", orders, commands.count, [python_tables.polars_count(orders)])
    peer = python_tables.polars_to_json(orders)
    measure("CSV to JSON lines", orders, python_tables.to_json, [peer])
    writers = python_tables.Writers(orders, corpus.folder)
    compare_threads("write CSV", orders.label, writers.ours, [writers.polars()])
    writers.clean()


def compressed(corpus: Corpus) -> None:
    heading("Compressed input", THREAD_COLUMNS)
    for form in ("gzip", "bzip2", "zstd", "LZ4"):
        file = corpus.shape("sentences").stored(form)
        measure(f"count in {form}", file, commands.count, commands.decoders(file))
    file = corpus.part(2).table("orders").stored("gzip")
    measure("CSV in gzip to Arrow", file, python_tables.read_table, python_tables.readers(file))


def json(corpus: Corpus) -> None:
    heading("JSON", THREAD_COLUMNS)
    file = corpus.array()
    measure("count elements", file, commands.count, [python_records.duckdb_count(file)])
    file = corpus.part(32).array()
    peers = [works.jq(file), python_records.duckdb_compact(file)]
    measure("elements to lines", file, works.json_lines, peers)


def python(corpus: Corpus) -> None:
    heading("Python", THREAD_COLUMNS)
    file = corpus.shape("sentences")
    measure("loop over records", file, python_records.loop, [python_records.split_loop(file)])
    measure("records to Arrow", file, python_records.table, python_records.arrow_tables(file))
    file = corpus.part(8).table("orders")
    measure("loop over rows", file, python_tables.tuples, [python_tables.csv_reader(file)])
    file = corpus.sized(KIB).shape("mail")
    peer = python_records.split_loop(file, pattern=works.MAIL_START)
    measure("loop by a regex", file, python_records.loop, [peer])


def spark(corpus: Corpus) -> None:
    def in_spark(name: str, work: spark_jobs.Work, make: Callable[[Corpus], Input]) -> None:
        spark_jobs.warm_up(work, make(spark_jobs.small(corpus)))
        file = make(corpus)
        compare_threads(name, file.label, partial(work, file, True), [work(file, False, 2)])

    heading("Spark", THREAD_COLUMNS)
    in_spark("sum of lengths", spark_jobs.frame_lengths, lambda of: of.shape("sentences"))
    in_spark("sum of XML lengths", spark_jobs.frame_lengths, lambda of: of.shape("posts"))
    in_spark("count JSON elements", spark_jobs.frame_count, Corpus.array)
    in_spark("read all columns", spark_jobs.all_columns, lambda of: of.part(8).table("hive"))


def headline(corpus: Corpus) -> None:
    """Work with slow peers gets a smaller input, so that each of them can have every turn."""
    records(corpus)
    tables(corpus.part(4))
    compressed(corpus.part(4))
    json(corpus)
    python(corpus)
    spark(corpus)
