"""The targets of tables."""

import csv
import itertools
import os
import subprocess
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import recsep
import table_peers
from harness import (
    RECSEP,
    Contender,
    Corpus,
    Input,
    command,
    compare,
    count,
    floor,
    heading,
    race,
    warm,
)

TURNS = 3


def rows_of(name: str, file: Input, read: Callable[[Input], Any]) -> Contender:
    return Contender(name, lambda: len(read(file)), file.records)


def read_table(file: Input, **more: Any) -> Any:
    return recsep.read_table(file.path, threads=2, conf=file.options, **more).to_pyarrow()


def check_values(ours: Any, theirs: Any, peer: str) -> None:
    import pyarrow as pa

    for name, own, other in zip(ours.column_names, ours, pa.table(theirs), strict=True):
        if not own.equals(other.cast(own.type)):
            raise SystemExit(f"recsep and {peer} differ in the column {name}")


def race_tables(
    file: Input, read: Callable[[Input], Any], peers: Mapping[str, table_peers.Peer]
) -> tuple[Contender, Contender]:
    """Ours and the fastest peer's, whose values are checked to be the same."""
    warm(file.path)
    others = [rows_of(name, file, peer) for name, peer in peers.items()]
    race(*others, seconds=0)
    # One that took half as long again as another is not worth more turns.
    others = [one for one in others if one.seconds < 1.5 * min(o.seconds for o in others)]
    ours = rows_of("recsep", file, read)
    for one in (ours, *others):  # in a row, as a virtual machine takes back memory that lies free
        race(one, seconds=0, least_turns=one.turns + TURNS)
    fastest = min(others, key=lambda one: one.seconds)
    check_values(read(file), peers[fastest.name](file), fastest.name)
    return ours, fastest


def measure(
    work: str,
    file: Input,
    read: Callable[[Input], Any],
    peers: Mapping[str, table_peers.Peer],
    target: float,
) -> tuple[Contender, Contender]:
    ours, fastest = race_tables(file, read, peers)
    compare(work, file.name, ours, [fastest], target)
    return ours, fastest


def streamed(file: Input) -> Contender:
    import pyarrow as pa

    def run() -> int:
        with recsep.read(file.path, threads=2, conf=file.options) as reader:
            return sum(map(len, pa.RecordBatchReader.from_stream(reader)))

    return Contender("stream", run, file.records)


def check_stream(file: Input) -> None:
    """The whole table has been checked against the peer's."""
    import pyarrow as pa

    with recsep.read(file.path, threads=2, conf=file.options) as reader:
        check_values(read_table(file), pa.table(reader), "its own stream")


def tables(corpus: Corpus) -> None:
    heading("Tables into Arrow")
    raced = {}
    for name, target in {"orders": 3, "wide": 3, "hive": 2.5, "all-quoted": 2, "floats": 2}.items():
        raced[name] = measure(
            "read_table", corpus.table(name), read_table, table_peers.SEPARATED, target
        )
    export = corpus.table("export")
    warm(export.path)
    on_export = rows_of("recsep", export, read_table)
    race(on_export, least_turns=TURNS)
    compare(
        "read_table", "export", on_export, [replace(raced["hive"][0], name="ours on hive")], 0.8
    )
    slices, groups = table_peers.with_slices, table_peers.with_groups
    measure("read_table", corpus.table("fixed"), read_table, {"Polars slices": slices}, 3)
    measure("read_table", corpus.table("requests"), read_table, {"Polars groups": groups}, 2)

    orders = corpus.table("orders")
    as_text = partial(table_peers.with_polars, infer_schema=False, try_parse_dates=False)
    measure("all as text", orders, partial(read_table, infer="none"), {"Polars": as_text}, 2)
    two = ["quantity", "price"]
    chosen = partial(table_peers.with_polars, columns=two)
    measure("two columns", orders, partial(read_table, columns=two), {"Polars": chosen}, 1.5)
    for name in ("orders", "wide", "all-quoted", "floats"):
        stream = streamed(corpus.table(name))
        race(stream, least_turns=TURNS)
        check_stream(corpus.table(name))
        compare("a stream, with inference", name, stream, [raced[name][1]], 1.5)


def loops(file: Input) -> tuple[Contender, Contender]:
    def ours() -> int:
        return sum(1 for _ in recsep.read(file.path, threads=2, conf=file.options, infer="none"))

    def theirs() -> int:
        with file.path.open(encoding="utf-8", newline="") as source:
            return sum(1 for _ in csv.reader(source)) - 1

    return Contender("loop", ours, file.records), Contender("csv.reader", theirs, file.records)


def check_tuples(file: Input) -> None:
    with file.path.open(encoding="utf-8", newline="") as source:
        theirs = itertools.islice(csv.reader(source), 1, None)
        ours = recsep.read(file.path, conf=file.options, infer="none")
        for own, other in zip(ours, theirs, strict=True):
            if [text or "" for text in own] != other:
                raise SystemExit(f"recsep gave {own}, and csv.reader {other}")


def check_json(file: Input) -> None:
    import polars as pl

    line = [str(RECSEP), "cat", *file.flags, "--format", "jsonl", str(file.path)]
    printed = subprocess.run(line, stdout=subprocess.PIPE, check=True).stdout
    theirs = table_peers.with_polars(file)
    if not pl.read_ndjson(printed, schema=theirs.schema).equals(theirs):
        raise SystemExit("recsep's JSON does not hold the values that Polars reads")


def measure_writing(corpus: Corpus, file: Input) -> None:
    import polars as pl

    table, out = read_table(file), corpus.folder / "written.csv"
    frame = pl.DataFrame(table)

    def clean() -> None:
        out.unlink(missing_ok=True)
        os.sync()

    pair = (
        Contender("recsep", lambda: recsep.write(out, table, threads=2), before=clean),
        Contender("Polars write_csv", lambda: frame.write_csv(out), before=clean),
    )
    for one in pair:
        race(one, seconds=0, least_turns=TURNS)
        check_values(table, read_table(replace(file, path=out)), one.name)
    compare("recsep.write", file.name, pair[0], pair[1:], 1)
    clean()


def table_work(corpus: Corpus) -> None:
    import polars as pl

    heading("Other work on tables")
    orders = corpus.table("orders")
    script = "sed '0~100s/,open,/,op\"n,/; 0~100s/,\\(packed\\|delivered\\|returned\\),/,\\1\",/'"
    stray = replace(corpus.derived(orders, "stray", f'{script} "$1" > "$2"'), name="stray quotes")
    for file, target in ((orders, 0.3), (stray, 0.2)):
        warm(file.path)
        compare("count -s ,", file.name, count(file), [floor(file.path)], target)

    def sink() -> None:
        pl.scan_csv(orders.path, try_parse_dates=True).sink_ndjson(os.devnull)

    cat = command("cat", RECSEP, "cat", "-j2", *orders.flags, "--format", "jsonl", orders.path)
    pair = cat, Contender("Polars sink_ndjson", sink)
    race(*pair, least_turns=TURNS)
    check_json(orders)
    compare("cat --format jsonl", "orders", pair[0], pair[1:], 3)
    pair = loops(orders)
    race(*pair, least_turns=2)
    check_tuples(orders)
    compare("tuples in a loop", "orders", pair[0], pair[1:], 3)
    measure_writing(corpus, orders)
