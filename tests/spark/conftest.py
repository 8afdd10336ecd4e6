"""These tests run once for each Spark line, whose pyspark is on PYTHONPATH."""

import os
import struct

import pytest
from pyspark.sql import SparkSession

import recsep.spark
from spark.helpers import QUICK_JVM, SPLIT_SIZE
from support import ROOT

os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
LOCAL = "local[2]"


@pytest.fixture(scope="session")
def session_for(tmp_path_factory):
    folder = tmp_path_factory.mktemp("spark")
    log = folder / "driver.log"
    (folder / "log4j2.properties").write_text(
        "rootLogger.level=warn\nrootLogger.appenderRef.f.ref=f\nappender.f.type=File\n"
        f"appender.f.name=f\nappender.f.fileName={log}\n"
    )
    hadoop = os.environ["RECSEP_HADOOP_JARS"] + "/*"
    helpers = ROOT / "jvm/target/test-classes"
    # A fixed heap, so that the process grows only if native memory leaks.
    java = f"-Xms1g -XX:+AlwaysPreTouch -XX:ReservedCodeCacheSize=256m {QUICK_JVM}"
    java += f" -Dlog4j2.configurationFile={folder}/log4j2.properties"

    running = {}

    def session_for(master):
        """Modules share a session for as long as they want the same master."""
        if master in running:
            return running[master]
        stop()
        settings = {
            "spark.jars": recsep.spark.jar(),
            "spark.sql.extensions": "recsep.spark.Extensions",
            "spark.recsep.enabled": "false",
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.driver.extraClassPath": f"{recsep.spark.jar()}:{helpers}:{hadoop}",
            "spark.driver.extraJavaOptions": java,
            "spark.executor.extraClassPath": f"{helpers}:{hadoop}",
            "spark.executor.extraJavaOptions": QUICK_JVM,
            "spark.executor.memory": "512m",
            "spark.sql.session.timeZone": "UTC",
            "spark.sql.shuffle.partitions": "2",
            "spark.sql.warehouse.dir": str(folder / "warehouse"),
            "spark.python.sql.dataFrameDebugging.enabled": "false",
            "spark.hadoop.hadoop.tmp.dir": str(folder / "hadoop"),
            "spark.hadoop.mapreduce.jobtracker.staging.root.dir": str(folder / "staging"),
            "spark.hadoop.io.compression.codecs": "recsep.test.OwnCodec",
        }
        running[master] = SparkSession.builder.master(master).config(map=settings).getOrCreate()
        running[master].driver_log = log
        return running[master]

    def stop():
        while running:
            running.popitem()[1].stop()

    yield session_for
    stop()


@pytest.fixture(scope="module")
def spark(session_for, request):
    return session_for(getattr(request.module, "MASTER", LOCAL))


@pytest.fixture
def load(spark):
    def load(path, split_size=128 << 20, source="recsep", declared=None, **options):
        spark.conf.set(SPLIT_SIZE, split_size)
        paths = list(map(str, path)) if isinstance(path, list) else str(path)
        return spark.read.format(source).options(**options).load(paths, schema=declared)

    yield load
    spark.conf.unset(SPLIT_SIZE)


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
