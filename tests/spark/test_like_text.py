"""format("recsep"), and `text` under the extension, beside Spark's own `text`."""

import bz2
import gzip
import lzma
import os
import zlib

import pytest
from pyspark.sql import functions as f

import recsep.spark
from spark.helpers import DELIMITER, MAX_LENGTH, column, in_any_order, one_version, plan, settings
from support import rows, run

TEXT = "\n".join(rows(3000)).encode()
AS_BYTES = "cast(value as binary)"
MARK = b"\xef\xbb\xbf"


@pytest.fixture
def extension(spark):
    with settings(spark, {"spark.recsep.enabled": True}):
        yield


@pytest.fixture
def agree(spark, load):
    """Checks that `look` sees the same in all three, and gives that."""

    def agree(path, look=in_any_order, sources=("text", "recsep"), **options):
        stock = load(path, source="text", **options)
        assert "recsep" not in plan(stock).lower().split("location")[0]
        wanted = look(stock)
        with settings(spark, {"spark.recsep.enabled": True}):
            for source in sources:
                frame = load(path, source=source, **options)
                assert look(frame) == wanted, source
        return wanted

    return agree


def selecting(*expressions):
    return lambda frame: in_any_order(frame.selectExpr(*expressions))


def test_the_extension_obeys_the_delimiter_and_shows_in_the_plan(spark, load, write, extension):
    path = write("a", "a|||b\nc||d")
    frame = load(path, 2, "text", **{DELIMITER: "||"})
    assert (column(frame), frame.count()) == (["a", "|b\nc", "d"], 3)
    assert "FileScan recsep" in plan(frame)
    assert column(spark.read.text(str(path), lineSep="||")) == ["a", "|b\nc", "d"]
    assert spark.sql(f"select count(1) from text.`{path}`").head() == (2,)
    with settings(spark, {"spark.recsep.enabled": False}):
        frame = load(path, source="text", **{DELIMITER: "||"})
        assert (column(frame), "FileScan text" in plan(frame)) == (["a|||b", "c||d"], True)
    for options, cause in [
        ({"lineSep": "x", DELIMITER: "||"}, "differ"),
        ({DELIMITER: ""}, "empty"),
    ]:
        with pytest.raises(Exception, match=cause):
            load(path, source="text", **options).collect()


def test_the_extension_leaves_alone_what_it_cannot_reproduce(spark, load, write, extension):
    path = write("a", "a||b,c\nd,e\n")
    for options in ({"wholetext": True}, {"lineSep": "\ufeff"}, {"lineSep": "x" * 70000}):
        assert "FileScan text" in plan(load(path, source="text", **options))
    csv = load(path, source="csv", header=True, **{DELIMITER: "||"})
    assert (csv.columns, csv.collect()) == (["a||b", "c"], [("d", "e")])


def test_partitions_metadata_and_file_names(agree, write, tmp_path):
    for name in (
        "day=2031-01-02/_n=1/a b",
        "day=2031-01-03/_n=2/b",
        "day=__HIVE_DEFAULT_PARTITION__/_n=3/c",
    ):
        write(f"t/{name}", TEXT[: 500 + len(name)].replace(b"alpha", b"\n\n\n\n\n"))
    write("t/_SUCCESS", "no")
    names = (
        AS_BYTES,
        "day",
        "_n",
        "_metadata",
        "input_file_name()",
        "input_file_block_start()",
        "spark_partition_id()",
    )
    assert len(agree(tmp_path / "t", selecting(*names), split_size=37)) > 100
    assert (
        len(agree(tmp_path / "t", lambda frame: (frame.schema, sorted(frame.inputFiles())))[1]) == 3
    )
    by_name = agree(
        tmp_path / "t/day=2031-01-03",
        lambda frame: (frame.columns, frame.where(f.input_file_name().endswith("/b")).count()),
        basePath=tmp_path / "t",
    )
    assert by_name[0] == ["value", "day", "_n"] and by_name[1] > 0


def test_a_corrupt_file_in_a_pruned_partition_is_never_opened(spark, agree, load, write, tmp_path):
    write("t/p=1/a", "a\nb\n")
    write("t/p=2/a.gz", b"no gzip" * 100)
    assert agree(tmp_path / "t", lambda frame: frame.where("p = 1").count(), split_size=3) == 2
    # To open a FIFO is to wait for ever, and not just to fail.
    trap = write("t/p=3/a", "x\n" * 100)
    frames = [
        load(tmp_path / "t", 3, quote='"'),
        load(tmp_path / "t", 3, declared="a string", sep=","),
    ]
    trap.unlink()
    os.mkfifo(trap)
    keys = spark.range(5).selectExpr("int(id) as p", "id * 7 as other").where("other = 7")
    for frame in frames:
        assert frame.where("p = 1").count() == 2
        joined = frame.join(f.broadcast(keys), "p")
        assert joined.count() == 2
        assert "dynamicpruning" in plan(joined)


def test_globs_and_file_filters(agree, write, tmp_path):
    for i, name in enumerate(("a.txt", "b.txt", "c.csv", "_d", ".e", "f._COPYING_", "sub/g.txt")):
        os.utime(write(f"in/{name}", name), (0, 86400 * (i + 1)))
    folder = tmp_path / "in"
    for path, options, count in [
        (folder, {}, 3),
        (folder / "{a,c,gone}.*", {}, 2),
        ([folder / "a.txt", folder / "s*"], {}, 2),
        (folder, {"pathGlobFilter": "*.txt", "recursiveFileLookup": True}, 3),
        (
            folder,
            {"modifiedAfter": "1970-01-02T12:00:00", "modifiedBefore": "1970-01-03T12:00:00"},
            1,
        ),
        (folder, {"pathGlobFilter": "none"}, 0),
    ]:
        assert len(agree(path, **options)) == count


def test_codecs_marks_invalid_text_and_empty_files(agree, write, tmp_path):
    for name, data in {
        "plain": TEXT,
        "a.gz": gzip.compress(MARK + TEXT) * 2,
        "a.deflate": zlib.compress(TEXT),
        "a.bz2": bz2.compress(TEXT * 3, 1),
        "a.own": gzip.compress(TEXT),
        "marked": MARK + b"a\r\n" + MARK + b"b\rc\n\n",
        "only a mark": MARK,
        "invalid": b"a\xff\n\xe2\x82\n\xed\xa0\x80",
        "empty": b"",
    }.items():
        write(f"in/{name}", data)
    for codec in ("hadoop-lz4", "snappy"):
        run("split", "--compress", codec, "--to", tmp_path / codec, tmp_path / "in/plain")
    paths = [tmp_path / name for name in ("in", "hadoop-lz4", "snappy")]
    digest = ("count(1)", f"sum(crc32({AS_BYTES}))")
    assert agree(paths, selecting(*digest), split_size=20000)[0][0] > 30000
    for options in ({}, {"lineSep": "a\r"}):
        agree(
            paths,
            lambda frame: (frame.count(), frame.where("value like '%77 %'").count()),
            **options,
        )
    agree([tmp_path / "in/a.gz", tmp_path / "in/marked"], selecting(*digest), **{MAX_LENGTH: 30})
    assert len(agree([tmp_path / "in/marked", tmp_path / "in/empty"], wholetext=True)) == 1


def test_the_extension_converts_refuses_and_limits_nothing(agree, load, write, tmp_path):
    for name, data in {
        "utf-16": "a\nb".encode("utf-16"),
        "gzip inside": gzip.compress(TEXT),
        "a.xz": lzma.compress(TEXT),
        "a.gz.gz": gzip.compress(gzip.compress(TEXT)),
        "a.gzip": gzip.compress(TEXT),
        "a.parquet": b"PAR1\x15\x04\n\0PAR1",
    }.items():
        write(f"in/{name}", data)
    agree(tmp_path / "in", selecting("count(1)", f"sum(crc32({AS_BYTES}))"), ["text"])
    latin = write("latin", b"caf\xe9\xffb")
    assert (
        len(agree(latin, selecting(AS_BYTES), ["text"], lineSep="\xff", encoding="iso-8859-1")) == 2
    )
    with (tmp_path / "long").open("wb") as file:
        file.truncate((1 << 30) + 1)
    with settings(load(latin).sparkSession, {"spark.recsep.enabled": True}):
        assert load(tmp_path / "long", 1 << 31, "text").count() == 1


def test_missing_and_corrupt_files_can_be_ignored(spark, agree, load, write, tmp_path):
    write("in/good", "a\nb\n")
    write("in/cut.gz", gzip.compress(b"c\n" * 5) + b"\x1f\x8b\x08")

    def without_one(frame):
        (tmp_path / "in/gone").unlink()
        try:
            return frame.count()
        finally:
            write("in/gone", "x\n")

    write("in/gone", "x\n")
    assert (
        agree(tmp_path / "in", without_one, ignoreCorruptFiles=True, ignoreMissingFiles=True) == 7
    )
    assert "cut.gz: byte 27: skipped the rest of this file" in spark.driver_log.read_text()
    for options, cause in [
        ({"ignoreMissingFiles": True}, "cut short"),
        ({"ignoreCorruptFiles": True}, "gone"),
    ]:
        with pytest.raises(Exception, match=cause):
            without_one(load(tmp_path / "in", **options))
    with pytest.raises(Exception, match="bad row"):
        load(write("bad", "a,b\n1\n2,3\n"), sep=",", ignoreCorruptFiles=True).count()


@one_version
def test_bad_files_in_tables_rdds_and_input_formats(spark, load, read_splits, write, tmp_path):
    write("in/a.gz", "no gzip")
    cut = write("in/b.gz", gzip.compress(b"n\n1\n") + b"\x1f\x8b\x08")
    write("in/c", "n\n2\n")
    folder = tmp_path / "in"
    for skip in ({"bad-files": "skip"}, {"ignoreCorruptFiles": True}):
        table = load(folder, header=True, inferSchema=True, **skip)
        assert table.dtypes == [("n", "bigint")] and sorted(table.collect()) == [(1,), (2,)]
    paths = f"{folder},{tmp_path}/gone*"
    rdd = recsep.spark.text_file(spark.sparkContext, paths, bad_files="skip")
    assert rdd.collect() == ["n", "1", "n", "2"]
    assert "gone*: skipped this file" in spark.driver_log.read_text()
    api, skip = "recsep.mapreduce.TextInputFormat", {"recsep.bad-files": "skip"}
    assert read_splits(api, cut, 5, skip) == [(0, b"n"), (2, b"1")]


@one_version
def test_a_failed_checksum_of_hadoops_is_corruption(spark, load, tmp_path):
    spark.range(3).selectExpr("string(id)").coalesce(1).write.text(str(tmp_path / "out"))
    next((tmp_path / "out").glob("part-*")).write_text("7\n8\n9\n")
    with pytest.raises(Exception, match="Checksum"):
        load(tmp_path / "out").count()
    assert load(tmp_path / "out", ignoreCorruptFiles=True).count() == 0


def test_the_settings_for_files_joins_and_caching(spark, agree, load, write):
    path = write("a", TEXT)
    with settings(spark, {"spark.sql.files.maxPartitionNum": 3}):
        assert agree(path, lambda frame: frame.rdd.getNumPartitions(), split_size=1000) < 5

    def joined(frame):
        counts = frame.groupBy("value").count()
        both = counts.join(counts.withColumnRenamed("count", "other"), "value").selectExpr(
            "sum(count * other)"
        )
        return both.collect(), "ReusedExchange" in plan(both)

    with settings(spark, {"spark.sql.autoBroadcastJoinThreshold": -1}):
        assert agree(path, joined, split_size=50000)[1]
    with settings(spark, {"spark.recsep.enabled": True}):
        for source in ("text", "recsep"):
            cached = load(path, source=source).cache()
            assert cached.count() == TEXT.count(b"\n") + 1
            assert "InMemoryTableScan" in plan(cached.where("value = ''"))
            # Spark 3's own text source does not know a second load for the same.
            is_known = source == "recsep" or not spark.version.startswith("3")
            assert ("InMemoryTableScan" in plan(load(path, source=source))) == is_known
            assert "InMemoryTableScan" not in plan(load(path, source=source, lineSep="x"))
            cached.unpersist()
    with settings(spark, {"spark.sql.codegen.wholeStage": False}):
        agree(path, selecting("value", "_metadata.file_name"))
