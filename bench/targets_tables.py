"""The targets of tables. They have half the size, as peers need several times that in memory."""

from dataclasses import replace

import python_tables
from commands import count, floor
from inputs import Corpus
from python_tables import read_table, readers
from report import compare, heading

READ_TARGETS = {
    "orders": 3,
    "wide": 3,
    "hive": 2.5,
    "all-quoted": 2,
    "floats": 2,
    "fixed": 3,
    "requests": 2,
}
STRAY_QUOTES = "sed '0~100s/,open,/,op\"n,/; 0~100s/,\\(packed\\|delivered\\|returned\\),/,\\1\",/'"


def tables(corpus: Corpus) -> None:
    heading("Tables into Arrow")
    table = corpus.part(2).table
    for name, target in READ_TARGETS.items():
        file = table(name)
        compare("read_table", file.label, read_table(file), readers(file), target)
    export, orders = table("export"), table("orders")
    on_hive = replace(read_table(table("hive")), name="recsep on hive")
    compare("read_table", export.label, read_table(export), [on_hive], 0.8)
    ours = read_table(orders, infer="none")
    compare("all as text", orders.label, ours, [python_tables.polars_as_text(orders)], 2)
    ours = read_table(orders, columns=python_tables.TWO_COLUMNS)
    compare("two columns", orders.label, ours, [python_tables.polars_two_columns(orders)], 1.5)


def table_streams(corpus: Corpus) -> None:
    heading("Tables as a stream of Arrow batches, beside peers that keep them all")
    for file in map(corpus.part(2).table, ("orders", "wide", "all-quoted", "floats")):
        ours = python_tables.stream(file)
        compare("a stream, with inference", file.label, ours, readers(file), 1.5)


def table_work(corpus: Corpus) -> None:
    heading("Other work on tables")
    orders = corpus.part(2).table("orders")
    stray = orders.derived("with stray quotes", "stray", f'{STRAY_QUOTES} "$1" > "$2"')
    for file, target in ((orders, 0.3), (stray, 0.2)):
        compare("count -s ,", file.label, count(file), [floor(file)], target)
    label = orders.label
    ours = python_tables.to_json(orders)
    compare("cat --format jsonl", label, ours, [python_tables.polars_to_json(orders)], 3)
    ours = python_tables.tuples(orders)
    compare("tuples in a loop", label, ours, [python_tables.csv_reader(orders)], 3)
    writers = python_tables.Writers(orders, corpus.folder)
    compare("recsep.write", label, writers.ours(), [writers.polars()], 1)
    writers.clean()
