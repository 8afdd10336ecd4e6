"""What the tests of DataFrames share."""

import time
from contextlib import contextmanager

import pytest

DELIMITER = "textinputformat.record.delimiter"
MAX_LENGTH = "mapreduce.input.linerecordreader.line.maxlength"
SPLIT_SIZE = "spark.sql.files.maxPartitionBytes"
QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData"

# For a test that does not depend on the version of Spark. ./dev runs it only on the newest.
one_version = pytest.mark.one_version


def column(frame, name="value"):
    return [row[0] for row in frame.select(name).collect()]


def in_any_order(frame):
    return sorted(map(tuple, frame.collect()), key=repr)


def plan(frame):
    return frame._jdf.queryExecution().executedPlan().toString()


def jobs_during(spark, action):
    group = f"group {time.monotonic()}"
    spark.sparkContext.setJobGroup(group, "")
    result = action()
    spark.sparkContext._jsc.sc().listenerBus().waitUntilEmpty()
    return result, len(spark.sparkContext.statusTracker().getJobIdsForGroup(group))


@contextmanager
def settings(spark, values):
    before = {name: spark.conf.get(name, None) for name in values}
    try:
        for name, value in values.items():
            spark.conf.set(name, value)
        yield
    finally:
        for name, value in before.items():
            spark.conf.unset(name) if value is None else spark.conf.set(name, value)
