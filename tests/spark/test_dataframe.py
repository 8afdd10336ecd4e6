import gzip
import json
import os
import threading
import time
from pathlib import Path

import pytest
from pyspark.sql import functions as f

import recsep
from support import SHARED, missing, quoted_rows, rows

RECORDS = rows(20000)
TEXT = "||".join(RECORDS)


def column(frame, name="value"):
    return [row[0] for row in frame.select(name).collect()]


def plan(frame):
    return frame._jdf.queryExecution().executedPlan().toString()


def jobs_during(spark, action):
    group = f"group {time.monotonic()}"
    spark.sparkContext.setJobGroup(group, "")
    result = action()
    spark.sparkContext._jsc.sc().listenerBus().waitUntilEmpty()
    return result, len(spark.sparkContext.statusTracker().getJobIdsForGroup(group))


def is_text(value):
    return value.decode(errors="ignore").encode() == value


def test_conformance_cases(cases, load):
    for i, case in enumerate(cases):
        options = {name: value.decode() for name, value in case.options.items() if is_text(value)}
        if len(options) < len(case.options):
            continue  # a DataFrame's options are strings
        split_size = case.path.stat().st_size // (2 + i % 4) + 1
        # With numbers, every rule takes the first pass.
        names = ("number" if i % 2 else "null", "offset", "cast(value as binary)")
        if case.fails:
            with pytest.raises(Exception, match="recsep: "):
                load(case.path, split_size, **options).selectExpr(*names).collect()
        else:
            found = load(case.path, split_size, **options).selectExpr(*names).collect()
            case.check([(number, offset, bytes(value)) for number, offset, value in found])


def test_the_inputs_that_hadoop_gets_wrong(load, write):
    faults = SHARED / "hadoop/split-faults.jsonl"
    if not faults.exists():
        missing("../shared")
    for fault in map(json.loads, faults.read_text().splitlines()):
        options = {
            "lineSep": fault["delimiter_hex"] and bytes.fromhex(fault["delimiter_hex"]).decode(),
            "mapreduce.input.linerecordreader.line.maxlength": fault["max_length"],
        }
        frame = load(write("a", bytes.fromhex(fault["input_hex"])), fault["split_size"], **options)
        assert [value.encode().hex() for value in column(frame)] == [
            value for _, value in fault["unsplit"]
        ]


def test_metadata_columns_and_sql(spark, load, write):
    path = write("a b.txt", "aXbXc")
    frame = load(path, 2, **{"textinputformat.record.delimiter": "X"})
    assert frame.columns == ["value"]
    wanted = [(i + 1, value, 2 * i, f"file:{path}") for i, value in enumerate("abc")]
    assert frame.select("number", "value", "offset", "path").collect() == wanted
    assert column(frame, "path") == [f"file:{path}"] * 3
    spark.sql(
        "create temporary view t using recsep "
        f"options (path '{path}', delimiter 'X', columns 'number,value')"
    )
    assert spark.sql("select * from t where number > 1").collect() == [(2, "b"), (3, "c")]


def test_pushdown(load, write):
    frame = load(write("a", TEXT), 100000, delimiter="||")
    chosen = frame.where(f.col("value").contains("77 "))
    wanted = [record for record in RECORDS if "77 " in record]
    assert column(chosen) == wanted
    assert "StringContains(value,77 )" in plan(chosen)
    assert "Filter (" not in plan(chosen)
    counted = chosen.agg(f.count("*"), f.count("value"))
    assert "PushedCount" in plan(counted)
    assert counted.collect() == [(len(wanted), len(wanted))]
    assert "PushedLimit: 3" in plan(frame.limit(3))
    assert column(frame.limit(3)) == RECORDS[:3]
    assert frame.limit(7).count() == 7
    assert chosen.where("value like '%alpha%'").count() == sum(
        "alpha" in record for record in wanted
    )
    assert frame.where(f.col("path").contains("77 ")).count() == 0
    assert frame.selectExpr("count(distinct value)", "sum(1)").collect() == [(20000, 20000)]
    assert frame.selectExpr("sum(1)").collect() == [(20000,)]
    assert [row[0] for row in frame.orderBy("value").collect()] == sorted(RECORDS, key=str.encode)


def test_the_first_pass_is_a_job_of_at_most_three_rounds(spark, load, write):
    quoted = load(write("a", "\n".join(quoted_rows(20000))), 200000, quote='"')
    assert jobs_during(spark, lambda: column(quoted)) == (quoted_rows(20000), 2)
    assert quoted.rdd.getNumPartitions() > 3
    assert jobs_during(spark, lambda: quoted.head()[0]) == (quoted_rows(1)[0], 1)
    hidden = load(
        write("b", "<r/><![CDATA[" + "<r>a</r>" * 100000 + "]]><r>z</r>"), 100000, xml="r"
    )
    assert jobs_during(spark, lambda: column(hidden)) == (["<r/>", "<r>z</r>"], 4)


@pytest.mark.parametrize("options", [{"delimiter": "||"}, {"quote": '"'}])
def test_shards_are_those_of_a_plain_reader(load, write, tmp_path, options):
    text = TEXT if "delimiter" in options else "\n".join(quoted_rows(20000))
    for name, data in {
        "a": "1||",
        "b": text,
        "c.gz": gzip.compress(text.encode()),
        "d": "2||",
    }.items():
        write(f"in/{name}", data)
    for shard in ("0/3", "1/3", "2/3"):
        frame = load(tmp_path / "in", 100000, shard=shard, **options)
        wanted = list(recsep.read(tmp_path / "in", shard=shard, **options))
        assert column(frame) == wanted
        assert frame.count() == len(wanted) > 0
        assert column(frame.limit(2)) == wanted[:2]


def test_pushed_filters_add_to_those_given(load, write):
    frame = load(write("a", "abc\nab\nbc\nac\n"), contains="a")
    chosen = frame.where("value like '%b%' and value like '%c%'")
    assert (column(chosen), "Filter (" in plan(chosen)) == (["abc"], False)
    assert frame.count() == 3


def test_listing_and_packing(load, write, tmp_path):
    for i in range(60):
        write(f"in/{i:02}.txt", f"{i}\n")
    for name in (
        "in/_SUCCESS",
        "in/x._COPYING_",
        "in/z.csv",
        "top/sub/a",
        "top/_temporary/a",
        "odd,[name]",
        "table/_zone=n/day=1/a",
    ):
        write(name, name)
    frame = load(tmp_path / "in", pathGlobFilter="*.txt")
    assert column(frame) == list(map(str, range(60)))
    assert frame.rdd.getNumPartitions() <= 3
    assert (
        column(load(tmp_path / "top", recursiveFileLookup=True))
        == column(load(tmp_path / "top/*/a"))
        == ["top/sub/a"]
    )
    assert column(load([tmp_path / "odd,[name]", f"{tmp_path}/in/0[12].txt,{tmp_path}/in/z*"])) == [
        "odd,[name]",
        "1",
        "2",
        "in/z.csv",
    ]
    assert load(tmp_path / "in", pathGlobFilter="none").count() == 0
    assert column(load(tmp_path / "table", threads=2)) == ["table/_zone=n/day=1/a"]
    assert column(load(tmp_path / "in/{01.txt,_SUCCESS}")) == ["1", "in/_SUCCESS"]
    write(os.fsdecode(b"latin/caf\xe9"), "Java cannot spell this name")
    (tmp_path / "links").mkdir()
    (tmp_path / "links/broken").symlink_to("nowhere")
    for path, options, cause in [
        ("top", {}, "sub: set recursive"),
        ("gone", {}, "gone: cannot open"),
        ("in/{01,gone}.txt", {}, "braces name a path that is missing"),
        ("*/" * 3000, {}, "256 levels"),
        ("links", {}, "broken: cannot open"),
        ("latin", {}, "latin/caf.*: cannot open"),
        ("in", {"delimiter": "a", "lineSep": "b"}, "given twice"),
        ("in", {"columns": "value,size"}, "the columns are value, path"),
        ("in", {"delimeter": "x"}, "unknown option"),
        ("in", {"sep": ","}, "not tables"),
    ]:
        with pytest.raises(Exception, match=cause):
            load(tmp_path / path, **options)


def test_skipped_records_show_in_a_metric_and_on_the_driver(spark, load, write):
    frame = load(write("a", "aaa\nb\nccc\nddd\n"), maxLength=2, tooLong="skip")
    assert frame.collect() == [("b",)]
    scan = frame._jdf.queryExecution().executedPlan().collectLeaves().head()
    assert scan.metrics().apply("skippedRecords").value() == 3
    assert "skipped 3 records" in spark.driver_log.read_text()


def test_a_corrupt_file_is_an_exception(load, write):
    with pytest.raises(Exception, match=r"a\.gz: byte 999: the gzip data is cut short"):
        load(write("a.gz", gzip.compress(TEXT.encode())[:999]), delimiter="||").count()


def test_a_cancelled_count_stops(spark, load, tmp_path):
    with (tmp_path / "a").open("wb") as file:
        file.truncate(1 << 40)
    frame = load(tmp_path / "a", 1 << 40, tooLong="skip")
    timer = threading.Timer(2, spark.sparkContext.cancelAllJobs)
    timer.start()
    with pytest.raises(Exception, match="cancel"):
        frame.count()
    timer.join()
    assert spark.range(0, 2, 1, 2).count() == 2  # it needs a core back


def test_early_ends_free_native_memory(spark, load, write):
    process = Path("/proc", str(spark._jvm.ProcessHandle.current().pid()))
    path = write("a", TEXT * 4)
    frame = load(path, delimiter="||")._jdf

    def resident_after(queries):
        for _ in range(queries):
            assert frame.limit(1).collectAsList().size() == 1
        return int((process / "statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")

    before = resident_after(100)
    # Each reader that leaked would hold over 256 KiB, and its file.
    assert resident_after(1000) - before < 100 << 20
    assert path not in [link.resolve() for link in (process / "fd").iterdir()]
