"""The targets of the Python package."""

import array
import ctypes
import itertools
import sys
import sysconfig

import python_records
import recsep.dask
import works
from commands import command, execute, floor
from harness import Contender, race
from inputs import KIB, LITERAL_SHAPES, MIB, ROOT, Corpus, Input
from python_records import loop, split_loop
from report import compare, duration, heading, peer_cells, row, verdict


def only_strings(file: Input) -> Contender:
    library, headers = ROOT / "build/string_floor.so", sysconfig.get_path("include")
    source = ROOT / "bench/string_floor.c"
    execute(["cc", "-O2", "-shared", "-fPIC", f"-I{headers}", "-o", library, source])
    make_type = ctypes.PyDLL(str(library)).string_floor_type
    make_type.restype = ctypes.py_object
    strings, data, gap = make_type(), file.path.read_bytes(), len(file.ending.encode())
    right = file.values()
    spans = array.array("I", (len(text.encode()) + gap for text in right.block)) * right.repeats
    spans[0] -= gap
    ends = array.array("I", itertools.accumulate(spans)).tobytes()
    name = "only making the strings"
    return python_records.loop_over(name, 1, lambda: strings(data, ends, gap), right)


def measure_shape(file: Input) -> None:
    work, label = "for text in read()", file.label
    bound_by_strings = file.name in ("ctrl-a", "chinese")
    compare(work, label, loop(file), [split_loop(file)], None if bound_by_strings else 2)
    if bound_by_strings:
        compare(work, label, loop(file), [only_strings(file)], 0.85)
    peers = python_records.arrow_tables(file)
    compare("pyarrow.table", label, python_records.table(file), peers, 2)
    compare("recsep.count", label, python_records.count(file), [floor(file)], 0.6)


def measure_import() -> None:
    def interpreter(name: str, script: str, output: str) -> Contender:
        return command(name, 1, [sys.executable, "-c", script], output, bytes.decode)

    work = "import, and a read"
    script = "import recsep; print(*recsep.read(b'aXbXcXd', delimiter='X'))"
    ours, empty = race(
        work, [interpreter("recsep", script, "a b c d\n"), interpreter("an empty script", "", "")]
    )
    extra = ours.seconds - empty.seconds
    cells = *peer_cells(empty), f"{duration(extra)} more", verdict("10 ms", extra < 0.01)
    row(work, "7 bytes", duration(ours.seconds), 1, *cells)


def python(corpus: Corpus) -> None:
    heading("Python")
    for name in LITERAL_SHAPES:
        measure_shape(corpus.shape(name))
    for name, pattern in (("fasta", works.FASTA_START), ("mail", works.MAIL_START)):
        file = corpus.sized(KIB).shape(name)
        compare("a loop by a regex", file.label, loop(file), [split_loop(file, pattern=pattern)], 1)
    measure_import()


def measure_bags(file: Input) -> None:
    import dask.bag

    def by_recsep() -> object:
        return recsep.dask.read_bag(file.path, conf=file.options).count().compute()

    def by_dask() -> object:
        bag = dask.bag.read_text(file.path, blocksize=64 * MIB, linedelimiter=file.ending)
        return bag.count().compute()

    ours = Contender("recsep", 2, by_recsep, file.records)
    compare("bag count", file.label, ours, [Contender("read_text", 2, by_dask, file.records)], 3)


def dask(corpus: Corpus) -> None:
    from distributed import Client, LocalCluster

    heading("Dask, on two worker processes")
    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    )
    with cluster, Client(cluster):
        for name in LITERAL_SHAPES:
            measure_bags(corpus.shape(name))
