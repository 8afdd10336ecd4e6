"""These tests run once for each Spark line, whose pyspark is on PYTHONPATH."""

import os
import struct
from contextlib import contextmanager

import pytest
from pyspark.sql import SparkSession

import recsep.spark
from support import ROOT

os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"


@pytest.fixture(scope="session")
def start_spark(tmp_path_factory):
    folder = tmp_path_factory.mktemp("spark")
    log = folder / "driver.log"
    (folder / "log4j2.properties").write_text(
        "rootLogger.level=warn\nrootLogger.appenderRef.f.ref=f\nappender.f.type=File\n"
        f"appender.f.name=f\nappender.f.fileName={log}\n"
    )
    hadoop = os.environ["RECSEP_HADOOP_JARS"] + "/*"
    helpers = ROOT / "jvm/target/test-classes"
    # A fixed heap, so that the process grows only if native memory leaks.
    java = "-Xms1g -XX:+AlwaysPreTouch -XX:TieredStopAtLevel=1"
    java += f" -Dlog4j2.configurationFile={folder}/log4j2.properties"

    @contextmanager
    def start(master):
        settings = {
            "spark.jars": recsep.spark.jar(),
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.driver.extraClassPath": f"{recsep.spark.jar()}:{helpers}:{hadoop}",
            "spark.driver.extraJavaOptions": java,
            "spark.executor.extraClassPath": hadoop,
            "spark.executor.memory": "512m",
            "spark.sql.shuffle.partitions": "2",
            "spark.sql.warehouse.dir": str(folder / "warehouse"),
            "spark.hadoop.hadoop.tmp.dir": str(folder / "hadoop"),
            "spark.hadoop.mapreduce.jobtracker.staging.root.dir": str(folder / "staging"),
        }
        session = SparkSession.builder.master(master).config(map=settings).getOrCreate()
        session.driver_log = log
        try:
            yield session
        finally:
            session.stop()

    return start


@pytest.fixture(scope="module")
def spark(start_spark, request):
    with start_spark(getattr(request.module, "MASTER", "local[2]")) as session:
        yield session


@pytest.fixture
def load(spark):
    def load(path, split_size=128 << 20, **options):
        spark.conf.set("spark.sql.files.maxPartitionBytes", split_size)
        paths = list(map(str, path)) if isinstance(path, list) else str(path)
        return spark.read.format("recsep").options(**options).load(paths)

    return load


@pytest.fixture
def formats(spark):
    return spark._jvm.recsep.test.Formats(spark._jsc.hadoopConfiguration())


@pytest.fixture
def read_splits(formats):
    """The (key, value) pairs that an input format gives."""

    def read(class_name, path, split_size, properties):
        data = bytes(formats.read(class_name, str(path), split_size, properties))
        pairs, at = [], 0
        while at < len(data):
            key, size = struct.unpack_from(">qi", data, at)
            at += 12 + size
            pairs.append((key, data[at - size : at]))
        return pairs

    return read
