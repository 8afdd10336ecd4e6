"""Zips and tars in DataFrames, RDDs and input formats."""

import pytest

import recsep.spark
from spark.helpers import column, in_any_order, one_version, settings
from support import tarred, zipped

pytestmark = one_version

MEMBERS = {"a.csv": "n\n1\n", "d/é.csv": "n\n" + "2\n" * 3000, "c.log": "n\n2.5\n"}
LINES = "".join(MEMBERS.values()).split()
DATA = {"a.zip": zipped(MEMBERS), "a.tar": tarred(MEMBERS), "a.tar.bz2": tarred(MEMBERS, "bz2")}
each_kind = pytest.mark.parametrize("name", DATA)


@each_kind
def test_a_dataframe_has_each_members_path_and_numbers(load, write, name):
    path = write(name, DATA[name])
    frame = load(path, 100)
    assert frame.rdd.getNumPartitions() == 1 and column(frame) == LINES
    last = frame.select("path", "number").groupBy("path").max("number")
    assert in_any_order(last) == sorted(
        (f"file:{path}/{member}", text.count("\n")) for member, text in MEMBERS.items()
    )
    assert column(load(path, members="*.log")) == ["n", "2.5"]


def test_a_table(load, write):
    path = write("a.zip", DATA["a.zip"])
    table = load(path, 100, header=True, inferSchema=True)
    assert table.dtypes == [("n", "double")] and table.count() == 3002
    wanted = [
        (f"file:{path}/{member}", n) for member, n in [("a.csv", 1), ("c.log", 2.5), ("d/é.csv", 2)]
    ]
    assert in_any_order(table.select("_path", "n").distinct()) == wanted
    assert in_any_order(table.select("_path").distinct()) == [row[:1] for row in wanted]


@each_kind
def test_rdds_and_input_formats(spark, read_splits, write, name):
    path = write(name, DATA[name])
    for api in ("recsep.mapreduce.TextInputFormat", "recsep.mapred.TextInputFormat"):
        pairs = read_splits(api, path, 100, {"recsep.members": "*.*"})
        assert pairs == [(0, b"n"), (2, b"1"), (0, b"n"), (2, b"2.5")]
    paths = f"{write('plain', 'x' * 99)},{path},{path}/*.log"
    assert recsep.spark.text_file(spark.sparkContext, paths, 9).collect() == [
        "x" * 99,
        *LINES,
        "n",
        "2.5",
    ]


def test_an_archive_that_hadoop_reads(spark, load, tmp_path):
    """With a checksum beside it, a local file goes through Hadoop's stream."""
    to = spark._jvm.org.apache.hadoop.fs.Path(f"{tmp_path}/in/a.zip")
    stream = to.getFileSystem(spark._jsc.hadoopConfiguration()).create(to)
    stream.write(bytearray(DATA["a.zip"]))
    stream.close()
    assert column(load(tmp_path / "in")) == LINES
    assert recsep.spark.text_file(spark.sparkContext, f"{tmp_path}/in/*.zip/c.log").collect() == [
        "n",
        "2.5",
    ]
    with pytest.raises(Exception, match='no member matches "gone"'):
        recsep.spark.text_file(spark.sparkContext, f"{tmp_path}/in/a.zip/gone").count()


@each_kind
def test_sparks_own_text_still_gives_the_archives_bytes(spark, load, write, name):
    path = write(name, DATA[name])
    found = []
    for enabled in (False, True):
        with settings(spark, {"spark.recsep.enabled": enabled}):
            found.append(load(path, source="text").selectExpr("cast(value as binary)").collect())
    assert found[0] and found[0] == found[1]
