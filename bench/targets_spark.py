"""The targets of the jar, against stock Spark in the same warm JVM."""

import os
import shutil
import statistics
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import spark_jobs
from commands import count
from harness import Contender
from inputs import KIB, LITERAL_SHAPES, Corpus, Input
from report import compare, heading, ratio_cells, row
from spark_jobs import Work, frame_count, frame_lengths, rdd_count, small, warm_up

SHAPES = ("sentences", "pipes", "paragraphs", "pages")
SMALL_FILES = 10000


def measure(name: str, work: Work, file: Input, target: float, threads: int = 2) -> float:
    ours, theirs = (work(file, is_ours, threads) for is_ours in (True, False))
    return compare(name, file.label, ours, [theirs], target)


def measure_shapes(
    name: str, work: Work, files: Sequence[Input], worst: float, mean: float | None
) -> None:
    found = statistics.geometric_mean([measure(name, work, file, worst) for file in files])
    row(name, "geometric mean", *[""] * 6, *ratio_cells(found, mean))


def spark(corpus: Corpus) -> None:
    heading("Spark")
    files = [corpus.shape(name) for name in SHAPES]
    works: list[tuple[str, Work, float, float]] = [
        ("DataFrame count", frame_count, 5, 8),
        ("DataFrame sum of lengths", frame_lengths, 3, 5),
        ("newAPIHadoopFile count", rdd_count, 2, 3),
    ]
    for name, work, worst, mean in works:
        warm_up(work, small(corpus).shape("sentences"))
        measure_shapes(name, work, files, worst, mean)
    plain = corpus.part(4).shape("sentences")
    gzip = plain.stored("gzip")
    measure("DataFrame count", frame_count, gzip, 3, threads=1)
    measure("DataFrame count", frame_count, plain.stored("bzip2"), 6)
    compare("the command's count", gzip.label, count(gzip), [frame_count(gzip, False)], 3.5)
    for file in map(corpus.shape, LITERAL_SHAPES):
        stock = [replace(rdd_count(file, False), name="Spark RDD"), frame_count(file, False)]
        compare("the command's count", file.label, count(file), stock, 12)


def pyspark(corpus: Corpus) -> None:
    heading("PySpark's RDDs")
    warm_up(spark_jobs.python_count, small(corpus).shape("sentences"), 3)
    measure_shapes("count", spark_jobs.python_count, [*map(corpus.shape, SHAPES)], 2, 3)


def spark_rules(corpus: Corpus) -> None:
    heading("Spark, by other rules")
    for name in ("mail", "escaped", "posts"):
        warm_up(frame_lengths, small(corpus).shape(name))
        measure("DataFrame sum of lengths", frame_lengths, corpus.shape(name), 4)
    warm_up(frame_count, small(corpus).array())
    measure("DataFrame count", frame_count, corpus.array(), 10)


def spark_extension(corpus: Corpus) -> None:
    heading("Spark's text source, under the extension")
    files = [corpus.shape(name) for name in LITERAL_SHAPES]
    many = corpus.sized(4 * KIB).shape("lines").copies(corpus.scaled(SMALL_FILES), 100)
    for name, plain, worst, mean in (
        ("count", frame_count, 5, 8),
        ("sum of lengths", frame_lengths, 4, None),
    ):
        work = partial(spark_jobs.under_extension, plain)
        warm_up(work, small(corpus).shape("sentences"))
        measure_shapes(name, work, files, worst, mean)
        measure(name, work, many, 1)


def spark_tables(corpus: Corpus) -> None:
    heading("Spark's tables, beside its csv source")
    works: list[tuple[str, Work, float, tuple[str, ...]]] = [
        ("all columns to noop", spark_jobs.all_columns, 8, ("hive", "orders")),
        ("sum of one column", spark_jobs.one_column, 10, ("hive", "orders")),
        ("inferSchema", spark_jobs.infer_schema, 10, ("hive", "orders")),
        ("read and write back", spark_jobs.write_back, 4, ("hive",)),
    ]
    for name, work, target, shapes in works:
        for shape in shapes:
            warm_up(work, small(corpus).table(shape), 10)
            file = corpus.part(2).table(shape)
            measure(name, work, file, target)
    shutil.rmtree(spark_jobs.written_back(file))


def hadoop(corpus: Corpus) -> None:
    heading("Spark, through Hadoop's file system")
    warm_up(frame_count, small(corpus).shape("sentences"))
    file = corpus.shape("sentences")
    sc = spark_jobs.session().sparkContext
    hadoop = sc._jvm.org.apache.hadoop
    conf = hadoop.conf.Configuration()
    conf.set("hdfs.minidfs.basedir", str(corpus.folder / "hdfs"))
    cluster = getattr(hadoop.hdfs, "MiniDFSCluster$Builder")(conf).numDataNodes(1).build()
    size = file.path.stat().st_size
    for form, url in (
        ("with a .crc", f"file://{corpus.folder}/checked.txt"),
        ("in HDFS", f"hdfs://127.0.0.1:{cluster.getNameNodePort()}/a.txt"),
    ):
        source, copy = hadoop.fs.Path(f"file://{file.path}"), hadoop.fs.Path(url)
        hadoop.fs.FileUtil.copy(
            source.getFileSystem(conf), source, copy.getFileSystem(conf), copy, False, conf
        )
        os.sync()
        ours = spark_jobs.job(True, 2, spark_jobs.frame(file, True, url).count, file.records)
        only_read = partial(sc._jvm.recsep.test.OnlyRead.run, sc._jsc, url, size, 8)
        peer = Contender("only reading", 2, only_read, size)
        compare("DataFrame count", replace(file, form=form).label, ours, [peer], 1 / 1.5)
        copy.getFileSystem(conf).delete(copy, False)
    cluster.shutdown(True)
