"""Runs recsep beside its peers, checks each timed answer, and prints tables in Markdown.

A speed ratio is the other's median time over recsep's: above 1, recsep is faster.
"""

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import harness


def suites() -> tuple[list[Callable[..., None]], list[Callable[..., None]]]:
    """Gives the suites of `targets`, and the others."""
    import headline
    import targets_command
    import targets_compressed
    import targets_json
    import targets_logs
    import targets_python
    import targets_serial
    import targets_sniff
    import targets_spark
    import targets_tables
    import widest

    targets: list[Callable[..., None]] = [
        targets_command.core,
        targets_command.pipe,
        targets_command.edges,
        targets_command.rules,
        targets_command.stored,
        targets_compressed.compressed,
        targets_compressed.compressed_memory,
        targets_json.json_values,
        targets_logs.logs,
        targets_sniff.sniff,
        targets_serial.serial,
        targets_python.python,
        targets_python.dask,
        targets_tables.tables,
        targets_tables.table_streams,
        targets_tables.table_work,
        targets_spark.spark,
        targets_spark.pyspark,
        targets_spark.spark_rules,
        targets_spark.spark_extension,
        targets_spark.spark_tables,
        targets_spark.hadoop,
    ]
    return targets, [
        headline.headline,
        targets_command.memory,
        targets_command.scale,
        widest.widest,
    ]


def keep_to_two_cpus() -> None:
    """Every contender inherits this. The libraries size their pools as they are imported."""
    cpus = sorted(os.sched_getaffinity(0))
    if len(cpus) < 2:
        raise SystemExit("the benchmarks need two CPUs")
    os.sched_setaffinity(0, cpus[:2])
    os.environ.update(POLARS_MAX_THREADS="2", OMP_NUM_THREADS="2")


def main() -> None:
    keep_to_two_cpus()
    from inputs import MIB, Corpus

    targets, others = suites()
    chosen = {"targets": targets} | {suite.__name__: [suite] for suite in (*targets, *others)}
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument(
        "suites",
        nargs="*",
        default=["headline"],
        metavar="SUITE",
        help="headline, which is the default; memory and scale, which write ten times the size; "
        f"widest; or targets, which is all of {', '.join(suite.__name__ for suite in targets)}",
    )
    parser.add_argument("--mib", type=int, default=1024, help="the size of the largest inputs")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--turns", type=int, help="give every contender exactly so many turns")
    parser.add_argument(
        "--dir",
        type=Path,
        default=Path(tempfile.gettempdir(), "recsep-bench"),
        help="where inputs are kept",
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.suites) - set(chosen):
        parser.error(f"there is no suite {unknown.pop()}")
    if arguments.mib < 1 or (arguments.turns is not None and arguments.turns < 1):
        parser.error("--mib and --turns must be at least 1")
    harness.exact_turns = arguments.turns
    corpus = Corpus(arguments.dir.resolve(), arguments.mib * MIB, arguments.seed)
    for name in arguments.suites:
        for suite in chosen[name]:
            began = time.monotonic()
            suite(corpus)
            print(f"{suite.__name__} took {time.monotonic() - began:.0f} s", file=sys.stderr)


if __name__ == "__main__":
    main()
