"""The targets of the jar, against stock Spark in the same warm JVM."""

import functools
import os
import shutil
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
from make_tables import ORDER_SCHEMA

SHAPES = ("sentences", "pipes", "paragraphs", "pages")
WRITABLES = ("org.apache.hadoop.io.LongWritable", "org.apache.hadoop.io.Text")
STOCK_FORMAT = "org.apache.hadoop.mapreduce.lib.input.TextInputFormat"
DELIMITER = "textinputformat.record.delimiter"
ENABLED = "spark.recsep.enabled"
SMALL_FILES = 10000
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
        "spark.sql.extensions": "recsep.spark.Extensions",
        ENABLED: "false",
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


def spark_rules(corpus: Corpus) -> None:
    heading("Spark, by rules that its own sources lack")
    warm_up(corpus, frame_lengths)
    for file in map(corpus.shape, ("mail", "escaped", "posts")):
        warm(file.path)
        # Spark does less: it only finds the lines, or what ends an element.
        stock = replace(file, options={"delimiter": file.ending} if "xml" in file.options else {})
        ours, theirs = frame_lengths(file, True), frame_lengths(stock, False)
        race(ours, seconds=2, least_turns=2)
        race(theirs, least_turns=2)
        compare("DataFrame sum of lengths", next(iter(file.options)), ours, [theirs], 4)


def under_extension(work: Work, file: Input, ours: bool) -> Contender:
    """The same unchanged code for both, with the extension on or off."""
    run = work(file, False).run

    def run_so() -> object:
        session().conf.set(ENABLED, ours)
        try:
            return run()
        finally:
            session().conf.set(ENABLED, False)

    return contender(ours, run_so, file.records)


def small_files(corpus: Corpus) -> Input:
    one = corpus.shape("lines", 4096)
    folder = corpus.folder / f"partitions-{corpus.seed}"
    for i in range(0 if (folder / "_SUCCESS").exists() else SMALL_FILES):
        (folder / f"day={i % 100}").mkdir(parents=True, exist_ok=True)
        shutil.copy(one.path, folder / f"day={i % 100}/part-{i}")
    (folder / "_SUCCESS").touch()
    return replace(one, name="10,000 files", path=folder, records=one.records * SMALL_FILES)


def spark_extension(corpus: Corpus) -> None:
    heading("Spark's text source, under the extension")
    for name, plain, worst, mean in (
        ("count", frame_count, 5, 8),
        ("sum of lengths", frame_lengths, 4, None),
    ):
        work = functools.partial(under_extension, plain)
        warm_up(corpus, work)
        ratios = []
        for file in map(corpus.shape, LITERAL_SHAPES):
            warm(file.path)
            ours, theirs = work(file, True), work(file, False)
            race(ours, seconds=2, least_turns=2)
            race(theirs, least_turns=2)
            ratios.append(compare(name, file.name, ours, [theirs], worst))
        if mean:
            found = statistics.geometric_mean(ratios)
            row(
                name,
                "geometric mean",
                "",
                "",
                "",
                f"{found:.2f}",
                verdict(str(mean), found >= mean),
            )
        file = small_files(corpus)
        ours, theirs = work(file, True), work(file, False)
        race(ours, theirs, least_turns=3)
        compare(name, file.name, ours, [theirs], 1)


def csv_options(file: Input, ours: bool) -> dict[str, object]:
    if file.name == "hive":
        return {"sep": "\x01", "nullValue": "\\N"}
    return {"header": True} if ours else {"header": True, "multiLine": True, "escape": '"'}


def load_table(file: Input, ours: bool, infers: bool = False) -> Any:
    reader = session().read.format("recsep" if ours else "csv").options(**csv_options(file, ours))
    reader = reader.option("inferSchema", True) if infers else reader.schema(ORDER_SCHEMA)
    return reader.load(str(file.path))


def digest(table: Any) -> tuple[int, ...]:
    return tuple(table.selectExpr("count(1)", "sum(hash(*))").head())


def table_works(file: Input, ours: bool, out: str) -> dict[str, tuple[Callable[[], object], float]]:
    """Each gives an answer that must be the same for both, or None."""
    table = load_table(file, ours)
    writer = table.write.mode("overwrite")

    def write_back() -> None:
        writer.format("recsep" if ours else "csv").options(**csv_options(file, ours)).save(out)

    def infer() -> object:
        # Spark's has int where that is wide enough.
        return [kind.replace("bigint", "int") for _, kind in load_table(file, ours, True).dtypes]

    works: dict[str, tuple[Callable[[], object], float]] = {
        "all columns to noop": (table.write.mode("overwrite").format("noop").save, 8),
        "sum of one column": (lambda: table.selectExpr("sum(quantity)").head()[0], 10),
        "inferSchema": (infer, 10),
    }
    return works | ({"read and write back": (write_back, 4)} if file.name == "hive" else {})


def spark_tables(corpus: Corpus) -> None:
    heading("Spark's tables, beside its csv source")
    out = corpus.folder / "spark-out"
    for name in ("hive", "orders"):
        small, file = replace(corpus, size=8 * MIB).table(name), corpus.table(name)
        warm(file.path)
        wanted = digest(load_table(file, False))
        if digest(load_table(file, True)) != wanted or wanted[0] != file.records:
            raise SystemExit(f"recsep and Spark differ on {name}")
        warming, timed = (
            [table_works(one, ours, str(out)) for ours in (True, False)] for one in (small, file)
        )
        for work, (run, target) in timed[0].items():
            race(*(Contender("", one[work][0]) for one in warming), seconds=0, least_turns=10)
            answer = run()
            theirs = Contender("Spark", timed[1][work][0], answer)
            ours = Contender("recsep", run, answer)
            race(theirs)
            race(ours, seconds=2, least_turns=4)
            compare(work, name, ours, [theirs], target)
        if name == "hive" and digest(load_table(replace(file, path=out), False)) != wanted:
            raise SystemExit("Spark reads other rows from what recsep wrote")
    shutil.rmtree(out)
