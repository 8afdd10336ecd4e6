"""The conformance cases, through DataFrames, in splits as small as a few bytes."""

import json
import math
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from decimal import Decimal
from queue import SimpleQueue

import pytest

import recsep
from spark.helpers import MAX_LENGTH, SPLIT_SIZE, one_version
from support import cases_in

THREADS = 2


@pytest.fixture(scope="module")
def for_each(spark):
    """Calls `check(load, i, case)` on two threads, each with the settings of its own session."""
    sessions = SimpleQueue()
    for _ in range(THREADS):
        session = spark.newSession()
        # The splits then share one task.
        session.conf.set("spark.sql.files.maxPartitionNum", 1)
        session.conf.set("spark.sql.timestampType", "TIMESTAMP_NTZ")
        sessions.put(session)

    def run(check, i, case):
        session = sessions.get()

        def load(path, split_size, options):
            session.conf.set(SPLIT_SIZE, split_size)
            return session.read.format("recsep").options(**options).load(str(path))

        try:
            check(load, i, case)
        finally:
            sessions.put(session)

    def for_each(cases, check):
        with ThreadPoolExecutor(THREADS) as pool:
            for done in [pool.submit(run, check, i, case) for i, case in enumerate(cases)]:
                done.result()

    return for_each


def split_size_for(path, i):
    return max((1, 2, 3, 7)[i % 4], path.stat().st_size // 40)


def is_text(value):
    return value.decode(errors="ignore").encode() == value


def check_records(load, i, case):
    options = {name: value.decode() for name, value in case.options.items() if is_text(value)}
    if len(options) < len(case.options):
        return  # a DataFrame's options are strings
    # With numbers, every rule takes the first pass.
    names = ("number" if i % 3 else "null", "offset", "cast(value as binary)")

    def read():
        return load(case.path, split_size_for(case.path, i), options).selectExpr(*names)

    if case.fails:
        with pytest.raises(Exception, match="recsep: "):
            read().collect()
    elif "sha256" in case.expected:  # so many rows would take long to reach Python
        pieces = "collect_list(concat(octet_length(value), ':', string(value)))"
        digest = f"sha2(concat_ws('', {pieces}), 256)"
        found = read().toDF("number", "offset", "value").coalesce(1)
        found = found.selectExpr("count(offset)", digest, "max(number)").head()
        assert found[:2] == (case.expected["count"], case.expected["sha256"]), case.name
    else:
        case.check([(number, offset, bytes(value)) for number, offset, value in read().collect()])


def untidy_names():
    return {case["name"] for case in cases_in("conformance/cases/untidy.jsonl")}


def test_untidy_cases(cases, for_each):
    names = untidy_names()
    for_each([case for case in cases if case.name in names], check_records)


@one_version
def test_other_cases_of_records(cases, for_each):
    names = untidy_names()
    for_each([case for case in cases if case.name not in names], check_records)


@one_version
def test_the_inputs_that_hadoop_gets_wrong(for_each, write):
    def check(load, i, fault):
        options = {
            "lineSep": fault["delimiter_hex"] and bytes.fromhex(fault["delimiter_hex"]).decode(),
            MAX_LENGTH: fault["max_length"],
        }
        frame = load(write(str(i), bytes.fromhex(fault["input_hex"])), fault["split_size"], options)
        found = [row[0].encode().hex() for row in frame.collect()]
        assert found == [value for _, value in fault["unsplit"]]

    for_each(cases_in("hadoop/split-faults.jsonl"), check)


def outcome(path, options):
    try:
        table = recsep.read_table(path, **options)
        return table.schema, repr(list(table))
    except (recsep.Error, ValueError):
        return None


def as_in_a_case(value, kind):
    if isinstance(value, float) and not math.isfinite(value):
        return json.dumps(value)
    if isinstance(value, date):
        return value.isoformat() + ("Z" if kind == "timestamp" else "")
    return f"{value:f}" if isinstance(value, Decimal) else value


@pytest.mark.filterwarnings("ignore::recsep.ReadWarning")
def test_table_cases(for_each, write, monkeypatch):
    names = {"timestamp_ntz": "timestamp", "timestamp": "timestamptz"}
    left_out = []

    def check(load, i, case):
        path = write(str(i), case["input"].encode("latin-1"))
        options = {"infer": "all"} | {
            name: value.encode("latin-1").decode() if isinstance(value, str) else value
            for name, value in case["options"].items()
        }
        # In Spark there is no header unless one is set, so set what the library would find.
        if "header" not in options:
            found = outcome(path, options)
            fitting = [
                rows for rows in (1, 0) if outcome(path, options | {"header": rows}) == found
            ]
            if not fitting:
                return left_out.append(case["name"])
            options["header"] = fitting[0]
        if case.get("error"):
            with pytest.raises(Exception, match="recsep: "):
                load(path, split_size_for(path, i), options).collect()
            return None
        frame = load(path, split_size_for(path, i), options)
        types = [(name, kind) for name, kind in frame.dtypes if name != "_error"]
        assert [[name, names.get(kind, kind)] for name, kind in types] == case["columns"], case[
            "name"
        ]
        found = [
            [
                row[0],
                [
                    as_in_a_case(value, kind)
                    for value, (_, kind) in zip(row[1:], types, strict=False)
                ],
                len(row) > len(types) + 1 and row[-1] is not None,
            ]
            for row in frame.select("_number", "*").collect()
        ]
        assert found == case["rows"], case["name"]
        return None

    for_each(cases_in("conformance/cases/tables.jsonl"), check)
    assert set(left_out) <= {"header/looks-like-data"}
