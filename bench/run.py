"""Runs recsep beside its peers, checks their answers, and prints tables in Markdown.

A speed ratio is the other's time over recsep's: above 1, recsep is faster.
"""

import argparse
import tempfile
from pathlib import Path

import targets_command
import targets_compressed
import targets_json
import targets_logs
import targets_python
import targets_sniff
import targets_spark
import targets_tables
import widest
from harness import MIB, Corpus

TARGETS = [
    targets_command.core,
    targets_command.edges,
    targets_command.rules,
    targets_command.stored,
    targets_compressed.compressed,
    targets_compressed.compressed_memory,
    targets_json.json_values,
    targets_logs.logs,
    targets_sniff.sniff,
    targets_python.python,
    targets_python.dask,
    targets_tables.tables,
    targets_tables.table_work,
    targets_spark.spark,
    targets_spark.spark_rules,
    targets_spark.spark_extension,
    targets_spark.spark_tables,
    targets_compressed.spark_bzip2,
    targets_json.spark_json,
    targets_spark.hadoop,
]
# These write ten times the size, or take long.
EXTRAS = [targets_command.memory, targets_command.scale, widest.widest]


def main() -> None:
    suites = {suite.__name__: suite for suite in (*TARGETS, *EXTRAS)}
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument(
        "suites",
        nargs="*",
        metavar="SUITE",
        help=f"{', '.join(suites)}; by default all but the last three",
    )
    parser.add_argument("--mib", type=int, default=1024, help="the size of an input")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--dir",
        type=Path,
        default=Path(tempfile.gettempdir(), "recsep-bench"),
        help="where inputs are kept",
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.suites) - set(suites):
        parser.error(f"there is no suite {unknown.pop()}")
    corpus = Corpus(arguments.dir.resolve(), arguments.mib * MIB, arguments.seed)
    for suite in [suites[name] for name in arguments.suites] or TARGETS:
        suite(corpus)


if __name__ == "__main__":
    main()
