"""The jar, and records as a PySpark RDD."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path, PurePath
from typing import Any

from recsep import _options

__all__ = ["jar", "text_file"]


def jar() -> str:
    """The path of the jar that this package carries, for the setting `spark.jars`."""
    path = Path(__file__).with_name("recsep.jar")
    if not path.exists():
        raise FileNotFoundError(
            "this copy of recsep was built without its jar; install Maven and a JDK, then reinstall"
        )
    return str(path)


def text_file(
    sc: Any,
    path: str | Path,
    min_partitions: int | None = None,
    *,
    conf: Mapping[str, object] | None = None,
    **options: object,
) -> Any:
    """Like `sc.textFile`, with the options of `recsep.read`, which apply to this read alone.

    Hadoop's delimiter and length limit apply, unless the options choose a rule of their own.
    """
    from pyspark import RDD
    from pyspark.serializers import BatchedSerializer, CPickleSerializer

    jvm = sc._jvm
    pairs = _options.encode(conf, options)
    # A jar in spark.jars is not always on the class path that Py4J searches.
    loader = jvm.java.lang.Thread.currentThread().getContextClassLoader()
    try:
        bridge = loader.loadClass("recsep.spark.PythonBridge").newInstance()
    except Exception as error:
        raise RuntimeError("set spark.jars to recsep.spark.jar() before Spark starts") from error
    for name, value in pairs:
        bridge.addOption(name, value)
    partitions = min_partitions or sc.defaultMinPartitions
    batches = bridge.pickledBatches(sc._jsc, str(path), isinstance(path, PurePath), partitions)
    return RDD(batches, sc, BatchedSerializer(CPickleSerializer()))
