"""Executors in processes of their own, which get the jar through spark.jars, with HDFS and S3."""

import bz2
import os
import signal

import pytest

import recsep.spark
from spark.helpers import DELIMITER, in_any_order, settings
from support import quoted_rows, rows, tarred, zipped

MASTER = "local-cluster[2,1,512]"
RECORDS = rows(20000)
TEXT = "|||".join(RECORDS).encode()
WANTED = TEXT.decode().split("||")
BLOCK = 1 << 18


@pytest.fixture(scope="module")
def hdfs(spark, tmp_path_factory):
    hadoop = spark._jvm.org.apache.hadoop
    conf = hadoop.conf.Configuration()
    conf.set("hdfs.minidfs.basedir", str(tmp_path_factory.mktemp("hdfs")))
    conf.set("dfs.blocksize", str(BLOCK))
    conf.set("dfs.namenode.fs-limits.min-block-size", str(BLOCK))
    cluster = getattr(hadoop.hdfs, "MiniDFSCluster$Builder")(conf).numDataNodes(1).build()

    def put(name, data):
        stream = cluster.getFileSystem().create(hadoop.fs.Path(f"/{name}"))
        stream.write(data)
        stream.close()
        return f"hdfs://127.0.0.1:{cluster.getNameNodePort()}/{name}"

    put.cluster = cluster
    yield put
    cluster.shutdown()


def check_every_interface(spark, load, url):
    sc = spark.sparkContext
    frame = load(url, BLOCK // 3, delimiter="||")
    assert sorted(frame.select("number", "value").collect()) == list(enumerate(WANTED, 1))
    with settings(spark, {"spark.recsep.enabled": True}):
        assert load(url, BLOCK // 3, "text", **{DELIMITER: "||"}).count() == len(WANTED)
    assert recsep.spark.text_file(sc, url, 5, delimiter="||").collect() == WANTED
    pairs = sc.newAPIHadoopFile(
        url,
        "recsep.mapreduce.TextInputFormat",
        "org.apache.hadoop.io.LongWritable",
        "org.apache.hadoop.io.Text",
        conf={
            "textinputformat.record.delimiter": "||",
            "mapreduce.input.fileinputformat.split.maxsize": str(BLOCK),
        },
    )
    assert pairs.values().collect() == WANTED
    return pairs


def test_hdfs_with_records_across_blocks(spark, load, hdfs):
    url = hdfs("a", TEXT)
    pairs = check_every_interface(spark, load, url)
    assert pairs.getNumPartitions() == -(-len(TEXT) // BLOCK) > 2
    rdd = load(url, BLOCK, delimiter="||")._jdf.queryExecution().toRdd()
    for placed in (rdd, pairs._jrdd.rdd()):
        assert spark._jsc.sc().getPreferredLocs(placed, 1).mkString() == "127.0.0.1"
    check_every_interface(spark, load, hdfs("a.bz2", bz2.compress(TEXT, 1)))


def check_tables(spark, load, url):
    frame = spark.range(0, 3000, 1, 2).selectExpr(
        "id", "concat('x\n', id) as note", "int(id % 2) as p"
    )
    frame.write.format("recsep").options(header=True).partitionBy("p").save(url)
    found = load(url, 5000, header=True, inferSchema=True)
    assert found.dtypes == frame.dtypes
    assert in_any_order(found) == in_any_order(frame)


def test_tables_and_path_rules_on_hdfs(spark, load, hdfs):
    for name in ("t/_zone=n/a", "t/_zone=s/b", "t/_SUCCESS", "t/top"):
        url = hdfs(name, name.encode()).removesuffix(name)
    wanted = ["t/_zone=n/a", "t/_zone=s/b", "t/top"]
    for path in ("t", "t/*", "t/**", f"t/*/{{a,b}},{url}t/top"):
        assert recsep.spark.text_file(spark.sparkContext, url + path).collect() == wanted
    with pytest.raises(Exception, match="nothing matches"):
        recsep.spark.text_file(spark.sparkContext, f"{url}t/top/*").collect()
    check_tables(spark, load, f"{url}table")


def test_archives_on_hdfs(spark, load, hdfs):
    long = [f"{i:01000}" for i in range(BLOCK // 500)]
    members = {"a": "||".join(long), "d/b.log": "y||z"}
    tar = hdfs("packed/a.tar", tarred(members))
    url = hdfs("packed/b.zip", zipped(members)).removesuffix("/b.zip")
    frame = load(url, BLOCK // 3, delimiter="||")
    assert sorted(frame.select("path", "number", "value").collect()) == [
        (f"{archive}/{name}", number, value)
        for archive in (tar, f"{url}/b.zip")
        for name, values in [("a", long), ("d/b.log", "yz")]
        for number, value in enumerate(values, 1)
    ]
    inside = recsep.spark.text_file(spark.sparkContext, f"{url}/*.zip/d/*.log", delimiter="||")
    assert inside.collect() == ["y", "z"]


def test_a_failing_stream_is_an_exception(spark, load, hdfs):
    frame = load(hdfs("gone", TEXT), delimiter="||")
    hdfs.cluster.getFileSystem().delete(spark._jvm.org.apache.hadoop.fs.Path("/gone"), False)
    with pytest.raises(
        Exception, match=r"(?s)/gone.*File does not exist|File does not exist.*/gone"
    ):
        frame.count()


def test_s3a(spark, load, s3):
    s3.pipe("data/spark/a", TEXT)
    for name, value in {
        "endpoint": s3.storage_options["endpoint_url"],
        "endpoint.region": "us-east-1",
        "aws.credentials.provider": "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
        "access.key": "test",
        "secret.key": "test",
        "path.style.access": "true",
    }.items():
        spark._jsc.hadoopConfiguration().set(f"fs.s3a.{name}", value)
    check_every_interface(spark, load, "s3a://data/spark")
    check_tables(spark, load, "s3a://data/table")


def test_a_task_that_fails_in_mid_write_leaves_no_repeated_row(spark, load, tmp_path):
    spark.udf.registerJavaFunction("first_attempt_fails_at", "recsep.test.FailOnce", "long")
    frame = spark.range(0, 400000, 1, 2).selectExpr(
        "first_attempt_fails_at(id, 390000L) as id", "'x' as s"
    )
    frame.write.format("recsep").option("maxRecordsPerFile", 150000).save(str(tmp_path / "out"))
    assert "fails once, at 390000" in spark.driver_log.read_text()
    found = load(tmp_path / "out", declared="id long, s string")
    assert found.selectExpr("count(1)", "count(distinct id)").head() == (400000, 400000)


def test_a_killed_executor_leaves_the_answer_unchanged(spark, load, write, tmp_path):
    marker = tmp_path / "killed"

    def kill_once(index, records):
        for i, record in enumerate(records):
            if (index, i) == (3, 100) and not marker.exists():
                marker.touch()
                with open(f"/proc/{os.getppid()}/stat") as daemon:  # whose parent is the executor
                    executor = int(daemon.read().rpartition(")")[2].split()[1])
                with open(f"/proc/{executor}/cmdline") as line:
                    assert "CoarseGrainedExecutorBackend" in line.read()
                os.kill(executor, signal.SIGKILL)
            yield tuple(record)

    wanted = quoted_rows(20000)
    frame = load(write("a", "\n".join(wanted)), 130000, quote='"').select("number", "value")
    assert sorted(frame.rdd.mapPartitionsWithIndex(kill_once).collect()) == list(
        enumerate(wanted, 1)
    )
    assert "Lost executor" in spark.driver_log.read_text()
