"""The targets of the rule json."""

import python_records
import works
from commands import count, floor, peak_memory, recsep
from inputs import Corpus
from report import compare, heading, row, verdict


def json_values(corpus: Corpus) -> None:
    heading("JSON values")
    file = corpus.array()
    compare("count", file.label, count(file), [python_records.duckdb_count(file)], 8)
    compare("count", file.label, count(file), [floor(file)], 1 / 3)
    less = corpus.part(8).array()  # jq needs a minute for each GiB
    for peer, target in ((works.jq(less), 30), (python_records.duckdb_compact(less), None)):
        compare("to lines", less.label, works.json_lines(less), [peer], target)
    heading("Memory for JSON values, on two threads", ("Work", "Input", "MiB", "Target"))
    peak = peak_memory(recsep("cat", file, 2, "--format=json"))
    row("to lines", file.label, f"{peak:.1f}", verdict("64", peak < 64))
