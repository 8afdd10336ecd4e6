"""Contenders in one Spark session of two cores. recsep's threads are Spark's tasks."""

import functools
import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow.compute as pc
import pyarrow.parquet

import harness
import make_tables
import recsep.spark
from answers import Near
from commands import only
from harness import Contender, Proof
from inputs import MIB, ROOT, Corpus, Input, once

WRITABLES = ("org.apache.hadoop.io.LongWritable", "org.apache.hadoop.io.Text")
STOCK_FORMAT = "org.apache.hadoop.mapreduce.lib.input.TextInputFormat"
DELIMITER = "textinputformat.record.delimiter"
ENABLED = "spark.recsep.enabled"
EVENT_SCHEMA = (
    "id bigint, user struct<name: string, tags: array<string>>, note string, seen boolean"
)
UNSPLIT_FORMS = ("gzip", "gzip by igzip", "BGZF", "zlib", "zstd", "Hadoop's LZ4", "Snappy")
SMALLEST_SPLIT = 32 * MIB
WARM_UP_TURNS = 20
# It takes the input, whether recsep reads it, and the number of threads.
Work = Callable[[Input, bool, int], Contender]


@functools.cache
def session() -> Any:
    from pyspark.sql import SparkSession

    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    jars = (
        f"{recsep.spark.jar()}:{ROOT}/jvm/target/test-classes:{os.environ['RECSEP_HADOOP_JARS']}/*"
    )
    settings = {
        "spark.driver.extraClassPath": jars,
        "spark.driver.memory": "2g",
        "spark.sql.extensions": "recsep.spark.Extensions",
        ENABLED: "false",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    spark = SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()
    spark.sparkContext.setLogLevel("ERROR")
    return spark


def configure(threads: int = 2, extension: bool = False) -> Any:
    """With one thread, a file is not split. With two, these are Spark's defaults."""
    conf = session().conf
    conf.set(ENABLED, extension)
    conf.set("spark.sql.files.minPartitionNum", threads)
    conf.set("spark.sql.files.maxPartitionBytes", 128 * MIB if threads > 1 else 1 << 40)
    return session()


def job(
    ours: bool, threads: int, run: Callable[[], object], answer: object, proof: Proof | None = None
) -> Contender:
    name = "recsep" if ours else "Spark"
    return Contender(name, threads, run, answer, proof=proof, before=lambda: configure(threads))


def warm_up(work: Work, small: Input, turns: int = WARM_UP_TURNS) -> None:
    harness.warm_up([work(small, True, 2), work(small, False, 2)], turns)


def small(corpus: Corpus) -> Corpus:
    return corpus.sized(min(corpus.size, 4 * MIB))


def line_separator(file: Input) -> str | None:
    """Where stock Spark lacks the rule, it only cuts at the text that ends a record."""
    return None if file.ending == "\n" or not file.options else file.ending


def right_totals(file: Input, ours: bool) -> tuple[object, object]:
    """The number of records, and the sum of their lengths.

    With a delimiter of several bytes, stock Spark may be out by a record at each split's edge.
    """
    if ours:
        return file.records, file.values().size()
    records = file.cut_at(file.ending)
    if len((line_separator(file) or "").encode()) <= 1:
        return len(records), records.size()
    edges = file.size // SMALLEST_SPLIT + 1
    return Near(len(records), edges), Near(records.size(), edges * records.longest())


def frame(file: Input, ours: bool, url: str | None = None) -> Any:
    reader, path = configure().read, url or str(file.path)
    if ours:
        return reader.format("recsep").options(**file.options).load(path)
    if "json" in file.options:
        return reader.json(path, schema=EVENT_SCHEMA, multiLine=True)
    return reader.text(path, lineSep=line_separator(file))


def text_job(file: Input, ours: bool, threads: int, run: Any, answer: object) -> Contender:
    """A file that stock Spark cannot split gets one task."""
    is_split = ours or (file.form not in UNSPLIT_FORMS and "json" not in file.options)
    one = job(ours, threads if is_split else 1, run, answer)
    follows_rule = ours or set(file.options) <= {"delimiter", "json"}
    return one if follows_rule else only("cuts at a fixed string", one)


def frame_count(file: Input, ours: bool, threads: int = 2) -> Contender:
    answer = file.records if "json" in file.options else right_totals(file, ours)[0]
    return text_job(file, ours, threads, frame(file, ours).count, answer)


def frame_lengths(file: Input, ours: bool, threads: int = 2) -> Contender:
    loaded = frame(file, ours)

    def run() -> tuple[int, ...]:
        return tuple(loaded.selectExpr("count(1)", "sum(octet_length(value))").collect()[0])

    return text_job(file, ours, threads, run, right_totals(file, ours))


def rdd_count(file: Input, ours: bool, threads: int = 2) -> Contender:
    sc = session().sparkContext
    conf = sc._jvm.org.apache.hadoop.conf.Configuration(sc._jsc.hadoopConfiguration())
    if file.options:
        conf.set(DELIMITER, file.ending)
    names = ("recsep.mapreduce.TextInputFormat" if ours else STOCK_FORMAT, *WRITABLES)
    classes = [sc._jvm.java.lang.Class.forName(name) for name in names]
    records = sc._jsc.newAPIHadoopFile(str(file.path), *classes, conf)
    return job(ours, threads, records.count, right_totals(file, ours)[0])


def python_count(file: Input, ours: bool, threads: int = 2) -> Contender:
    sc = session().sparkContext
    if ours:
        records = recsep.spark.text_file(sc, file.path, conf=file.options)
    else:
        conf = {DELIMITER: file.ending}
        records = sc.newAPIHadoopFile(str(file.path), STOCK_FORMAT, *WRITABLES, conf=conf)
    return job(ours, threads, records.count, right_totals(file, ours)[0])


def under_extension(work: Work, file: Input, ours: bool, threads: int = 2) -> Contender:
    """The same unchanged code for both, with the extension on or off."""
    plain = work(file, False, threads)
    if not ours:
        return plain
    exact = work(file, True, threads)
    return replace(exact, run=plain.run, before=lambda: configure(threads, extension=True))


def csv_options(file: Input, ours: bool) -> dict[str, object]:
    if file.name == "hive":
        return {"sep": "\x01", "nullValue": "\\N"}
    return {"header": True} if ours else {"header": True, "multiLine": True, "escape": '"'}


def table_reader(file: Input, ours: bool) -> Any:
    return session().read.format("recsep" if ours else "csv").options(**csv_options(file, ours))


def load_table(file: Input, ours: bool) -> Any:
    return table_reader(file, ours).schema(make_tables.ORDER_SCHEMA).load(str(file.path))


def table_job(
    file: Input, ours: bool, threads: int, run: Any, answer: object, proof: Proof | None = None
) -> Contender:
    """Spark cannot split a table whose fields may hold line ends."""
    return job(ours, 1 if "multiLine" in csv_options(file, ours) else threads, run, answer, proof)


def table_digest(table: Any) -> tuple[int, ...]:
    return tuple(table.selectExpr("count(1)", "sum(hash(*))").head())


@functools.cache
def block_digest(parquet: Path) -> tuple[int, ...]:
    return table_digest(session().read.parquet(str(parquet)))


def right_digest(file: Input) -> tuple[int, ...]:
    """Spark hashes the values that were written, which it gets as Parquet."""
    rows = file.rows()
    parquet = file.plain.with_suffix(".parquet")
    once(parquet, lambda path: pyarrow.parquet.write_table(rows.block, path, compression="none"))
    return tuple(total * rows.repeats for total in block_digest(parquet))


def all_columns(file: Input, ours: bool, threads: int = 2) -> Contender:
    table = load_table(file, ours)
    run = table.write.mode("overwrite").format("noop").save
    proof = Proof(lambda: table_digest(table), right_digest(file))
    return table_job(file, ours, threads, run, None, proof)


def one_column(file: Input, ours: bool, threads: int = 2) -> Contender:
    table, rows = load_table(file, ours), file.rows()
    total = pc.sum(rows.block["quantity"]).as_py() * rows.repeats
    return table_job(
        file, ours, threads, lambda: table.selectExpr("sum(quantity)").head()[0], total
    )


def infer_schema(file: Input, ours: bool, threads: int = 2) -> Contender:
    def run() -> list[str]:
        table = table_reader(file, ours).option("inferSchema", True).load(str(file.path))
        return [kind for _, kind in table.dtypes]

    # Spark takes int where that is wide enough, and both put a time in the session's zone.
    spelt = {"bigint": "bigint" if ours else "int", "timestamp_ntz": "timestamp"}
    kinds = make_tables.SHAPES[file.name].types.values()
    return table_job(file, ours, threads, run, [spelt.get(kind, kind) for kind in kinds])


def written_back(file: Input) -> Path:
    return file.path.with_name("spark-out")


def write_back(file: Input, ours: bool, threads: int = 2) -> Contender:
    writer = load_table(file, ours).write.mode("overwrite").format("recsep" if ours else "csv")
    run = functools.partial(writer.options(**csv_options(file, ours)).save, str(written_back(file)))

    def read_by_spark() -> tuple[int, ...]:
        run()
        return table_digest(load_table(replace(file, path=written_back(file)), False))

    return table_job(file, ours, threads, run, None, Proof(read_by_spark, right_digest(file)))
