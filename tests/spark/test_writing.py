"""Writing, catalog tables, streams and Spark Connect."""

import subprocess
import sys
from decimal import Decimal

import pytest

from spark.helpers import DELIMITER, column, in_any_order, one_version, settings
from support import free_ports, values

EVERY_TYPE = {
    "b": "id % 2 = 0",
    "t": "tinyint(id % 100)",
    "s": "smallint(-id)",
    "i": "int(id)",
    "l": "id * 9007199254740",
    "f": "float(id / 7)",
    "d": "id / 3",
    "m": "cast(-id / 4 as decimal(9,2))",
    "w": "cast(concat('-', id, '234567890123456789012.5') as decimal(38,5))",
    "day": "date_add('2031-01-01', int(id))",
    "local": "timestamp_ntz'2031-01-01 01:02:03.5'",
    "moment": "timestamp_micros(id * 123456789012)",
    "text": "element_at(array('', 'é\"', 'a,b|~|', '<EOR>\\r\\n', 'NULL'), int(id % 5) + 1)",
    "bytes": "unhex('ff00')",
}


def saved(frame, path, *partitions, **options):
    frame.write.format("recsep").options(**options).partitionBy(*partitions).save(str(path))
    return path


@pytest.mark.parametrize(
    "options", [{}, {"delimiter": "<EOR>", "sep": "|~|", "quote": "'", "header": True}]
)
def test_every_type_reads_back(spark, load, tmp_path, options):
    columns = (
        f"if((id + {i}) % 11 = 0, null, {value}) as {name}"
        for i, (name, value) in enumerate(EVERY_TYPE.items())
    )
    frame = spark.range(0, 5000, 1, 1).selectExpr(*columns, "int(id % 2) as p")
    with settings(spark, {"spark.sql.session.timeZone": "Asia/Tokyo"}):
        path = saved(frame, tmp_path / "out", "p", **options)
        assert in_any_order(load(path, 50000, declared=frame.schema, **options)) == in_any_order(
            frame
        )


def test_stock_csv_reads_what_is_written_and_back(spark, load, tmp_path):
    frame = spark.range(9).selectExpr(
        *(f"{value} as {name}" for name, value in list(EVERY_TYPE.items())[:12])
    )
    wanted = in_any_order(frame)
    patterns = {
        "dateFormat": "dd.MM.yyyy",
        "timestampFormat": "yyyy/MM/dd HH:mm:ss.SSSSSS",
        "timeZone": "Asia/Tokyo",
    }
    path = saved(frame, tmp_path / "ours", header=True, **patterns)
    for source in ("csv", "recsep"):
        assert (
            in_any_order(load(path, source=source, declared=frame.schema, header=True, **patterns))
            == wanted
        )
    frame.write.csv(str(tmp_path / "stock"), timestampFormat="yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXX")
    assert in_any_order(load(tmp_path / "stock", declared=frame.schema)) == wanted


@pytest.mark.parametrize(
    ("option", "codec", "extension", "stock_reads"),
    [
        ("compression", "none", ".txt", True),
        ("compression", "gzip", ".txt.gz", True),
        ("compression", "lz4", ".txt.lz4", True),
        *(
            pytest.param(*row, marks=one_version)
            for row in [
                ("compression", "deflate", ".txt.deflate", True),
                ("compression", "bzip2", ".txt.bz2", True),
                ("compression", "snappy", ".txt.snappy", True),
                ("compression", "zstd", ".txt.zst", True),
                ("compression", "xz", ".txt.xz", False),
                ("compress", "lz4", ".txt.lz4", False),
            ]
        ),
    ],
)
def test_records_in_every_codec(spark, load, tmp_path, option, codec, extension, stock_reads):
    frame = spark.range(0, 3000, 1, 1).selectExpr("concat('two\\nlines ', id) as line")
    wanted = [f"two\nlines {i}" for i in range(3000)]
    path = saved(frame, tmp_path / "out", delimiter="||", **{option: codec})
    assert [part.name.endswith(extension) for part in path.glob("part-*")] == [True]
    assert (
        values("-d", "||", path) == column(load(path, delimiter="||", **{option: codec})) == wanted
    )
    for enabled in (False, True) if stock_reads else ():
        with settings(spark, {"spark.recsep.enabled": enabled}):
            assert column(load(path, source="text", lineSep="||")) == wanted


def test_what_would_not_read_back_is_refused(spark, tmp_path):
    for i, (columns, options, cause) in enumerate(
        [
            (["'a||b'"], {"delimiter": "||"}, "would not read back"),
            (["string(null)"], {}, "a null would read back as an empty record"),
            (["1", "'a\\u0001b'"], {"sep": "\x01"}, "it holds the separator"),
            (["1L as number", "'a' as value"], {"columns": "number,value"}, "set sep"),
            (["date'2024-12-30'"], {"dateFormat": "YYYY-MM-dd"}, "'YYYY-MM-dd' pattern"),
            (["'a'"], {"compression": "brotli"}, "compress takes"),
            (["'a'"], {"delimeter": "x"}, "unknown option"),
        ]
    ):
        with pytest.raises(Exception, match=cause):
            saved(spark.range(0, 1, 1, 1).selectExpr(*columns), tmp_path / str(i), **options)
    assert not list(tmp_path.glob("**/part-*"))


def test_selected_metadata_columns_are_written_as_a_table(load, write, tmp_path):
    numbered = load(write("a", "x\ny\n")).select("number", "value")
    assert values(saved(numbered, tmp_path / "out")) == ["1,x", "2,y"]


def test_catalog_tables(spark, write, tmp_path):
    spark.sql(
        "create table sales (id int, note string, price decimal(9,2), day string) using recsep "
        "options (sep '|~|', delimiter '<EOR>', header true, compression 'gzip') "
        "partitioned by (day)"
    )
    spark.sql("insert into sales values (1, 'a\\nb', 1.5, 'mon'), (2, null, 2, 'tue')")
    spark.sql("insert into sales partition (day = 'mon') values (3, 'c', null)")
    spark.sql("insert overwrite sales partition (day = 'tue') values (4, 'd', 4)")
    assert in_any_order(spark.table("sales")) == [
        (1, "a\nb", Decimal("1.50"), "mon"),
        (3, "c", None, "mon"),
        (4, "d", Decimal(4), "tue"),
    ]
    assert spark.sql("select id from sales where day = 'tue'").collect() == [(4,)]
    spark.table("sales").write.format("recsep").bucketBy(2, "id").saveAsTable("bucketed")
    assert spark.sql("select count(1) from sales join bucketed using (id)").head() == (3,)

    write("logs/a", "x||y")
    spark.sql(
        "create table logs using recsep options (delimiter '||', columns 'number,value') "
        f"location '{tmp_path}/logs'"
    )
    assert spark.sql("select * from logs").collect() == [(1, "x"), (2, "y")]
    write("csv/a", "id,name\n1,x\n")
    spark.sql(
        "create table inferred using recsep options (header true, inferSchema true) "
        f"location '{tmp_path}/csv'"
    )
    assert spark.sql("select * from inferred").collect() == [(1, "x")]
    for name in ("sales", "bucketed", "logs", "inferred"):
        spark.sql(f"drop table {name}")


def test_a_restarted_stream_gives_each_record_once(spark, load, write, tmp_path):
    def run():
        records = (
            spark.readStream.format("recsep").option("quote", '"').option("maxFilesPerTrigger", 1)
        )
        query = (
            records.load(str(tmp_path / "in"))
            .writeStream.format("recsep")
            .options(delimiter="||", checkpointLocation=str(tmp_path / "checkpoint"))
            .partitionBy("p")
            .start(str(tmp_path / "out"))
        )
        try:
            query.processAllAvailable()
            return query.lastProgress["numInputRows"], query._jsq.explainInternal(False)
        finally:
            query.stop()

    load(write("in/p=1/a", 'a\n"b\nc"\n'), 3)
    assert run()[0] == 2
    write("in/p=2/b", "d\n")
    assert "Recsep" in run()[1]
    # The last batch has run but is not marked as done, as after a crash.
    for mark in (tmp_path / "checkpoint/commits").glob("*1*"):
        mark.unlink()
    write("in/p=2/c", "e\n")
    run()
    write("out/p=1/part-uncommitted.txt", "stray||")
    assert in_any_order(load(tmp_path / "out", delimiter="||")) == [
        ('"b\nc"', 1),
        ("a", 1),
        ("d", 2),
        ("e", 2),
    ]


def test_streams_of_tables_and_of_text(spark, write, tmp_path):
    write("in/a", "1,x||2,y")
    with settings(spark, {"spark.recsep.enabled": True}):
        for name, reader, wanted in [
            (
                "rows",
                spark.readStream.format("recsep").schema("id int, s string"),
                [(1, "x"), (2, "y")],
            ),
            ("lines", spark.readStream.format("text"), [("1,x",), ("2,y",)]),
        ]:
            frame = reader.option(DELIMITER, "||").load(str(tmp_path / "in"))
            query = frame.writeStream.format("memory").queryName(name).trigger(availableNow=True)
            query.option("checkpointLocation", str(tmp_path / name)).start().awaitTermination()
            assert spark.table(name).collect() == wanted


CONNECT_CLIENT = """
import sys
from pyspark.sql import SparkSession
spark = SparkSession.builder.remote(sys.argv[1]).getOrCreate()
spark.conf.set("spark.recsep.enabled", "true")
path = sys.argv[2]
records = spark.read.format("recsep").option("delimiter", "||").load(path).select("number", "value")
records.write.format("recsep").option("header", True).save(path + ".out")
table = spark.read.format("recsep").options(header=True, inferSchema=True).load(path + ".out")
text = spark.read.option("textinputformat.record.delimiter", "||").format("text").load(path)
print([tuple(row) for row in table.collect()], text.count())
"""


@pytest.fixture
def connect_url(spark):
    """A Connect server in the tests' own JVM, on loopback."""
    (port,) = free_ports(1)
    jvm = spark._jvm
    service = jvm.org.apache.spark.sql.connect.service.SparkConnectService
    if spark.version.startswith("3"):  # it has no setting for the address
        builder = jvm.org.sparkproject.connect.grpc.netty.NettyServerBuilder
        server = builder.forAddress(jvm.java.net.InetSocketAddress("127.0.0.1", port))
        server = server.addService(service(False)).build().start()
        yield f"sc://127.0.0.1:{port}"
        server.shutdownNow()
    else:
        conf = spark._jsc.sc().conf()
        conf.set("spark.connect.grpc.binding.address", "127.0.0.1")
        conf.set("spark.connect.grpc.binding.port", str(port))
        service.start(spark._jsc.sc())
        yield f"sc://127.0.0.1:{port}"
        service.stop(jvm.scala.Option.empty(), jvm.scala.Option.empty())


def test_spark_connect(connect_url, write):
    line = [sys.executable, "-c", CONNECT_CLIENT, connect_url, write("a", "a||b,c")]
    done = subprocess.run(line, capture_output=True, text=True, timeout=120)
    assert done.stdout == "[(1, 'a'), (2, 'b,c')] 2\n", done.stderr
