"""The targets of the Python package."""

import array
import ctypes
import itertools
import subprocess
import sys
import sysconfig
from typing import Any

import peers
import recsep
import recsep.dask
from harness import (
    LITERAL_SHAPES,
    MIB,
    ROOT,
    Contender,
    Corpus,
    Input,
    command,
    compare,
    duration,
    floor,
    heading,
    race,
    row,
    verdict,
    warm,
)


def keywords(file: Input, threads: int = 2) -> dict[str, Any]:
    return {"threads": threads, **file.options}


def loop(file: Input, threads: int = 2) -> Contender:
    def run() -> int:
        with recsep.read(file.path, **keywords(file, threads)) as reader:
            for _ in reader:
                pass
            return int(reader._progress()[1])

    return Contender("loop", run, file.records)


def table(file: Input, threads: int = 2) -> Contender:
    import pyarrow as pa

    return Contender(
        "table",
        lambda: pa.table(recsep.read(file.path, **keywords(file, threads))).num_rows,
        file.records,
    )


def only_strings(file: Input) -> Contender:
    library = ROOT / "build/string_floor.so"
    source = ROOT / "bench/string_floor.c"
    subprocess.run(
        [
            "cc",
            "-O2",
            "-shared",
            "-fPIC",
            f"-I{sysconfig.get_path('include')}",
            "-o",
            library,
            source,
        ],
        check=True,
    )
    make_type = ctypes.PyDLL(str(library)).string_floor_type
    make_type.restype = ctypes.py_object
    strings, data, ending = make_type(), file.path.read_bytes(), file.ending.encode()
    spans = (
        len(record) + len(ending) for record in recsep.read(data, binary=True, conf=file.options)
    )
    ends = array.array(
        "I", itertools.islice(itertools.accumulate(spans, initial=-len(ending)), 1, None)
    ).tobytes()

    def run() -> None:
        for _ in strings(data, ends, len(ending)):
            pass

    return Contender("only making the strings", run)


def measure_shape(file: Input) -> None:
    warm(file.path)
    bound_by_strings = file.name in ("ctrl-a", "chinese")
    ours = loop(file)
    compare(
        "for text in read()",
        file.name,
        ours,
        [peers.python_loop(file)],
        None if bound_by_strings else 2,
    )
    if bound_by_strings:
        compare("for text in read()", file.name, loop(file), [only_strings(file)], 0.85)
    tables = [table(file), *peers.arrow_tables(file)]
    for one in tables:  # in a row, as a virtual machine takes back memory that lies free
        race(one, least_turns=4, seconds=2)
    compare("pyarrow.table", file.name, tables[0], tables[1:], 2)
    counting = Contender("count", lambda: recsep.count(file.path, **keywords(file)), file.records)
    compare("recsep.count", file.name, counting, [floor(file.path)], 0.6)


def python(corpus: Corpus) -> None:
    heading("Python")
    for name in LITERAL_SHAPES:
        measure_shape(corpus.shape(name))
    script = "import recsep; assert len(list(recsep.read(b'aXbXcXd', delimiter='X'))) == 4"
    ours, empty = (
        command("import", sys.executable, "-c", script),
        command("", sys.executable, "-c", ""),
    )
    race(ours, empty)
    extra = ours.seconds - empty.seconds
    row(
        "import, and a read",
        "7 bytes",
        duration(ours.seconds),
        "an empty interpreter",
        duration(empty.seconds),
        f"{duration(extra)} more",
        verdict("10 ms", extra < 0.01),
    )


def measure_bags(file: Input) -> None:
    import dask.bag

    def theirs() -> object:
        return (
            dask.bag.read_text(file.path, blocksize=64 * MIB, linedelimiter=file.ending)
            .count()
            .compute()
        )

    def ours() -> object:
        return recsep.dask.read_bag(file.path, conf=file.options).count().compute()

    warm(file.path)
    compare(
        "bag count",
        file.name,
        Contender("bag", ours, file.records),
        [Contender("read_text", theirs, file.records)],
        3,
    )


def dask(corpus: Corpus) -> None:
    from distributed import Client, LocalCluster

    heading("Dask, on two worker processes")
    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    )
    with cluster, Client(cluster):
        recsep.dask.read_bag(corpus.shape("lines", MIB).path, blocksize=MIB // 8).count().compute()
        for name in LITERAL_SHAPES:
            measure_bags(corpus.shape(name))
