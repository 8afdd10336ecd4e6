"""The targets of the jar, against stock Spark in the same warm JVM."""

import functools
import os
import statistics
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import recsep.spark
from harness import (
    LITERAL_SHAPES,
    MIB,
    ROOT,
    Contender,
    Corpus,
    Input,
    compare,
    count,
    heading,
    race,
    row,
    verdict,
    warm,
)

SHAPES = ("sentences", "pipes", "paragraphs", "pages")
WRITABLES = ("org.apache.hadoop.io.LongWritable", "org.apache.hadoop.io.Text")
STOCK_FORMAT = "org.apache.hadoop.mapreduce.lib.input.TextInputFormat"
DELIMITER = "textinputformat.record.delimiter"
WARM_UP_TURNS = 40
Work = Callable[[Input, bool], Contender]


@functools.cache
def session() -> Any:
    from pyspark.sql import SparkSession

    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    jars = (
        f"{recsep.spark.jar()}:{ROOT}/jvm/target/test-classes:{os.environ['RECSEP_HADOOP_JARS']}/*"
    )
    settings = {
        "spark.driver.extraClassPath": jars,
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    spark = (
        SparkSession.builder.master("local[2]")
        .config(map={**settings, "spark.driver.memory": "2g"})
        .getOrCreate()
    )
    spark.sparkContext.setLogLevel("ERROR")
    return spark


def contender(ours: bool, run: Callable[[], object], answer: int) -> Contender:
    """Stock Spark's answer is not checked, as it can repeat a record at a split's edge."""
    return Contender("recsep" if ours else "Spark", run, answer if ours else None)


def frame(file: Input, ours: bool, path: str | None = None) -> Any:
    if ours:
        return session().read.format("recsep").options(**file.options).load(path or str(file.path))
    return session().read.text(path or str(file.path), lineSep=file.options.get("delimiter"))


def frame_count(file: Input, ours: bool) -> Contender:
    loaded = frame(file, ours)
    return contender(ours, loaded.count, file.records)


def frame_lengths(file: Input, ours: bool) -> Contender:
    loaded = frame(file, ours)
    return contender(
        ours,
        lambda: loaded.selectExpr("count(1)", "sum(octet_length(value))").collect()[0][0],
        file.records,
    )


def rdd_count(file: Input, ours: bool) -> Contender:
    sc = session().sparkContext
    conf = sc._jvm.org.apache.hadoop.conf.Configuration(sc._jsc.hadoopConfiguration())
    if file.options:
        conf.set(DELIMITER, file.ending)
    names = ("recsep.mapreduce.TextInputFormat" if ours else STOCK_FORMAT, *WRITABLES)
    classes = [sc._jvm.java.lang.Class.forName(name) for name in names]
    return contender(
        ours, sc._jsc.newAPIHadoopFile(str(file.path), *classes, conf).count, file.records
    )


def python_count(file: Input, ours: bool) -> Contender:
    sc = session().sparkContext
    if ours:
        return contender(
            ours, recsep.spark.text_file(sc, file.path, conf=file.options).count, file.records
        )
    records = sc.newAPIHadoopFile(
        str(file.path), STOCK_FORMAT, *WRITABLES, conf={DELIMITER: file.ending}
    )
    return contender(ours, records.count, file.records)


def warm_up(corpus: Corpus, work: Work, turns: int = WARM_UP_TURNS) -> None:
    small = corpus.shape("sentences", 4 * MIB)
    race(work(small, True), work(small, False), seconds=0, least_turns=turns)


def hadoop(corpus: Corpus) -> None:
    heading("Spark, through Hadoop's file system")
    warm_up(corpus, frame_count)
    file = corpus.shape("sentences")
    sc = session().sparkContext
    hadoop = sc._jvm.org.apache.hadoop
    conf = hadoop.conf.Configuration()
    conf.set("hdfs.minidfs.basedir", str(corpus.folder / "hdfs"))
    cluster = getattr(hadoop.hdfs, "MiniDFSCluster$Builder")(conf).numDataNodes(1).build()
    size = file.path.stat().st_size
    for name, url in (
        ("with a .crc", f"file://{corpus.folder}/checked.txt"),
        ("HDFS", f"hdfs://127.0.0.1:{cluster.getNameNodePort()}/a.txt"),
    ):
        source, copy = hadoop.fs.Path(f"file://{file.path}"), hadoop.fs.Path(url)
        hadoop.fs.FileUtil.copy(
            source.getFileSystem(conf), source, copy.getFileSystem(conf), copy, False, conf
        )
        os.sync()
        only_read = functools.partial(sc._jvm.recsep.test.OnlyRead.run, sc._jsc, url, size, 8)
        pair = (
            contender(True, frame(file, True, url).count, file.records),
            Contender("only reading", only_read, size),
        )
        race(*pair, least_turns=12)
        compare("DataFrame count", name, pair[0], [pair[1]], 1 / 1.5)
        copy.getFileSystem(conf).delete(copy, False)
    cluster.shutdown(True)


def spark(corpus: Corpus) -> None:
    heading("Spark")
    works: list[tuple[str, Work, float, float]] = [
        ("DataFrame count", frame_count, 5, 8),
        ("DataFrame sum of lengths", frame_lengths, 3, 5),
        ("newAPIHadoopFile count", rdd_count, 2, 3),
        ("PySpark count", python_count, 2, 3),
    ]
    for name, work, worst, mean in works:
        slow = work is python_count
        warm_up(corpus, work, 3 if slow else WARM_UP_TURNS)
        ratios = []
        for file in map(corpus.shape, SHAPES):
            warm(file.path)
            ours, theirs = work(file, True), work(file, False)
            race(ours, seconds=2, least_turns=2)
            race(theirs, least_turns=1 if slow else 2)
            ratios.append(compare(name, file.name, ours, [theirs], worst))
        found = statistics.geometric_mean(ratios)
        row(name, "geometric mean", "", "", "", f"{found:.2f}", verdict(str(mean), found >= mean))

    gzip = corpus.derived(corpus.shape("sentences", corpus.size // 4), "gz", 'gzip < "$1" > "$2"')
    ours, theirs = frame_count(gzip, True), frame_count(gzip, False)
    race(ours, theirs, least_turns=3)
    compare("DataFrame count", "gzip", ours, [theirs], 3)
    compare("the command's count", "gzip", count(gzip), [theirs], 3.5)
    for file in map(corpus.shape, LITERAL_SHAPES):
        warm(file.path)
        stock = [replace(rdd_count(file, False), name="Spark RDD"), frame_count(file, False)]
        compare("the command's count", file.name, count(file), stock, 12)
