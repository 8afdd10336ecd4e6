import gzip
import os
import threading
from pathlib import Path

import pytest
from pyspark.sql import functions as f

import recsep
from spark.helpers import column, jobs_during, one_version, plan, settings
from support import quoted_rows, rows

RECORDS = rows(20000)
TEXT = "||".join(RECORDS)


def rows_scanned(frame):
    frame.collect()
    scan = frame._jdf.queryExecution().executedPlan().collectLeaves().head()
    return scan.metrics().apply("numOutputRows").value()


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
    assert spark.sql("select offset, t.path from t").collect() == [row[2:] for row in wanted]
    assert frame.where(frame["offset"] > 0).select("value", "number").collect() == [
        ("b", 2),
        ("c", 3),
    ]
    assert frame.select("number", "_metadata.file_size").collect() == [(1, 5), (2, 5), (3, 5)]
    pairs = frame.alias("a").crossJoin(frame.alias("b")).where("a.number + 1 = b.number")
    assert sorted(pairs.select("a.value", "b.value").collect()) == [("a", "b"), ("b", "c")]
    assert load(path, declared="line binary", delimiter="X").select("line", "number").head() == (
        b"a",
        1,
    )


def test_metadata_columns_need_no_setting_or_earlier_query(spark, write):
    path = str(write("a", "a\nb\n"))
    frame = spark.newSession().read.format("recsep").load(path)
    assert frame.select(frame["number"]).collect() == [(1,), (2,)]
    frame = spark.newSession().read.format("recsep").schema("line string").load(path)
    assert frame.select("line").select("offset").collect() == [(0,), (2,)]


def test_pushdown(load, write):
    frame = load(write("a", TEXT), 100000, delimiter="||")
    chosen = frame.where(f.col("value").contains("77 "))
    wanted = [record for record in RECORDS if "77 " in record]
    assert column(chosen) == wanted
    assert rows_scanned(chosen) == len(wanted)
    assert chosen.agg(f.count("*"), f.count("value")).collect() == [(len(wanted), len(wanted))]
    assert "under a limit" in plan(frame.limit(3))
    assert column(frame.limit(3)) == RECORDS[:3]
    assert frame.limit(7).count() == 7
    assert chosen.where("value like '%alpha%'").count() == sum(
        "alpha" in record for record in wanted
    )
    assert frame.where(f.col("path").contains("77 ")).count() == 0
    assert frame.selectExpr("count(distinct value)", "sum(1)").collect() == [(20000, 20000)]
    assert frame.selectExpr("sum(1)").collect() == [(20000,)]
    assert [row[0] for row in frame.orderBy("value").collect()] == sorted(RECORDS, key=str.encode)


@pytest.fixture
def no_open_cost(spark):
    """The driver does a first pass by itself if that is over fewer bytes than this."""
    with settings(spark, {"spark.sql.files.openCostInBytes": 0}):
        yield


def test_the_first_pass_is_a_job_of_at_most_three_rounds(spark, load, write, no_open_cost):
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
        assert sorted(column(frame)) == sorted(wanted)
        assert frame.count() == frame.limit(10**6).count() == len(wanted) > 0


def test_pushed_filters_add_to_those_given(load, write):
    frame = load(write("a", "abc\nab\nbc\nac\n"), contains="a")
    chosen = frame.where("value like '%b%' and value like '%c%'")
    assert (column(chosen), rows_scanned(chosen)) == (["abc"], 1)
    assert frame.count() == 3


def test_bad_options_are_refused_with_their_remedy(load, write):
    path = write("in/a", "a\n")
    for options, cause in [
        ({"delimiter": "a", "lineSep": "b"}, "given twice"),
        ({"columns": "value,size"}, "the columns are value, path"),
        ({"delimeter": "x"}, "unknown option"),
        ({"range": "0:1"}, "splits are the ranges"),
        ({"tail": 1}, "no task sees all"),
        ({"follow": True}, "tasks must end"),
        ({"recursive": True}, "set recursiveFileLookup"),
        ({"mode": "lenient"}, "takes PERMISSIVE"),
    ]:
        with pytest.raises(Exception, match=cause):
            load(path, **options)
    with pytest.raises(Exception, match="set recursiveFileLookup"):
        load(path.parent / "**").count()


@pytest.mark.parametrize("has_checksum", [False, True])
def test_a_file_replaced_after_load_gives_whole_records(spark, load, write, has_checksum):
    path = write("a", "amount=123")
    frame = load(path)
    if has_checksum:  # the bytes then come through Hadoop
        name = spark._jvm.org.apache.hadoop.fs.Path(str(path))
        stream = name.getFileSystem(spark._jsc.hadoopConfiguration()).create(name)
        stream.write(b"amount=123456\n")
        stream.close()
    else:
        write("a", "amount=123456\n")
    assert column(frame) == ["amount=123456"]


def test_warnings_reach_the_driver(spark, load, write):
    assert load(write("no bars", "a\nb\n"), delimiter="||").count() == 1
    assert "no bars: " in spark.driver_log.read_text()


def test_skipped_records_show_in_a_metric_and_on_the_driver(spark, load, write):
    frame = load(write("a", "aaa\nb\nccc\nddd\n"), maxLength=2, tooLong="skip")
    assert frame.collect() == [("b",)]
    node = frame._jdf.queryExecution().executedPlan()
    while node.nodeName() != "Recsep":
        node = node.children().head()
    assert node.metrics().apply("skippedRecords").value() == 3
    assert "skipped 3 records" in spark.driver_log.read_text()


def test_a_corrupt_file_is_an_exception(load, write):
    with pytest.raises(Exception, match=r"a\.gz: byte 999: the gzip data is cut short"):
        load(write("a.gz", gzip.compress(TEXT.encode())[:999]), delimiter="||").count()


def test_a_cancelled_count_stops(spark, load, tmp_path):
    with (tmp_path / "a").open("wb") as file:
        file.truncate(1 << 40)
    frame = load(tmp_path / "a", 1 << 40, tooLong="skip")
    timer = threading.Timer(1, spark.sparkContext.cancelAllJobs)
    timer.start()
    with pytest.raises(Exception, match="cancel"):
        frame.count()
    timer.join()
    assert spark.range(0, 2, 1, 2).count() == 2  # it needs a core back


@one_version
def test_early_ends_free_native_memory(spark, load, write):
    process = Path("/proc", str(spark._jvm.ProcessHandle.current().pid()))
    path = write("a", TEXT * 4)
    frame = load(path, delimiter="||")._jdf

    def resident_after(queries):
        for _ in range(queries):
            assert frame.limit(1).collectAsList().size() == 1
        return int((process / "statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")

    before = resident_after(30)
    # Each reader that leaked would hold over 256 KiB, and its file.
    assert resident_after(300) - before < 50 << 20
    assert path not in [link.resolve() for link in (process / "fd").iterdir()]
