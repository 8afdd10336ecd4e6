import bz2
import gzip
import random
import zlib

import pytest
from py4j.protocol import Py4JJavaError
from pyspark.errors import IllegalArgumentException

import recsep.spark
from spark.helpers import DELIMITER, MAX_LENGTH, one_version
from support import cases_in, quoted_rows, rows, run, values

NEW, OLD = "recsep.mapreduce.TextInputFormat", "recsep.mapred.TextInputFormat"
HADOOPS = "org.apache.hadoop.mapred.TextInputFormat"
WHOLE = 1 << 40
RECORDS = rows(20000)
TEXT = "||".join(RECORDS).encode()
JAVA_ERROR = (Py4JJavaError, IllegalArgumentException)
both_formats = pytest.mark.parametrize("api", [NEW, OLD])


@one_version
def test_conformance_cases_at_several_split_sizes(cases, read_splits):
    for i, case in enumerate(cases):
        properties = {f"recsep.hex.{name}": value.hex() for name, value in case.options.items()}
        size = case.path.stat().st_size
        split_sizes = [WHOLE, size // 3 + 1, size // 40 + 1]
        is_large = case.expected.get("count", 0) > 100000
        for j, split_size in enumerate(split_sizes[1:2] if is_large else split_sizes):
            api = (NEW, OLD)[(i + j) % 2]
            if case.fails:
                with pytest.raises(JAVA_ERROR, match="recsep: "):
                    read_splits(api, case.path, split_size, properties)
                continue
            pairs = read_splits(api, case.path, split_size, properties)
            true_keys = split_size == WHOLE or not case.path.read_bytes().startswith(
                (b"BZh", b"\x1f\x8b")
            )
            case.check([(None, key if true_keys else None, value) for key, value in pairs])


@both_formats
def test_the_inputs_that_hadoop_gets_wrong(api, read_splits, write):
    for fault in cases_in("hadoop/split-faults.jsonl"):
        data = bytes.fromhex(fault["input_hex"])
        properties = (
            {DELIMITER: bytes.fromhex(fault["delimiter_hex"]).decode()}
            if fault["delimiter_hex"]
            else {}
        )
        properties |= {MAX_LENGTH: str(fault["max_length"])} if fault["max_length"] else {}
        path = write("a", data)
        wanted = read_splits(
            HADOOPS, path, WHOLE, properties
        )  # the old API's keys are the true ones
        assert [value.hex() for _, value in wanted] == [value for _, value in fault["unsplit"]]
        for split_size in {fault["split_size"], *range(1, min(len(data), 9))}:
            assert read_splits(api, path, split_size, properties) == wanted, fault["name"]


@one_version
def test_random_inputs_agree_with_unsplit_hadoop(read_splits, write):
    rng = random.Random(1)
    for i in range(200):
        delimiter = rng.choice([None, "|", "||", "aba", "\n\n", "\r\n", "-->", "。"])
        pieces = [delimiter or "\n", *"ab|\r\n->。x"]
        path = write(
            "a", rng.choice(["", "", "\ufeff"]) + "".join(rng.choices(pieces, k=rng.randint(0, 30)))
        )
        properties = {DELIMITER: delimiter} if delimiter else {}
        properties |= (
            {MAX_LENGTH: str(rng.randint(1, 9))}
            if i % 4 == 0 and path.read_bytes()[:1] != b"\xef"
            else {}
        )
        wanted = read_splits(HADOOPS, path, WHOLE, properties)
        assert read_splits((NEW, OLD)[i % 2], path, rng.randint(1, 9), properties) == wanted, (
            path.read_bytes()
        )


@both_formats
def test_what_is_split(api, read_splits, formats, write):
    def splits_of(data, wanted=RECORDS, properties=None):
        pairs = read_splits(
            api, write("a", data), len(data) // 4 + 1, properties or {DELIMITER: "||"}
        )
        assert [value.decode() for _, value in pairs] == wanted
        keys = [key for key, _ in pairs]
        assert keys == sorted(set(keys))
        assert formats.progress() > 0.99
        return formats.splits()

    assert splits_of(TEXT) == splits_of(bz2.compress(TEXT, 1)) == 4
    assert splits_of(gzip.compress(TEXT)) == splits_of(TEXT.decode().encode("utf-16")) == 1
    assert (
        splits_of("\n".join(quoted_rows(99)).encode(), quoted_rows(99), {"recsep.quote": '"'}) == 1
    )


@both_formats
def test_hadoops_path_handling(api, read_splits, write, tmp_path):
    for name in ("in/a b", "in/_SUCCESS", "in/sub/c", "other"):
        write(name, name)

    def names(path, **properties):
        return sorted(value.decode() for _, value in read_splits(api, path, WHOLE, properties))

    assert names(f"{tmp_path}/in/a*,{tmp_path}/other") == ["in/a b", "other"]
    for name in ("recsep.recursive", "mapreduce.input.fileinputformat.input.dir.recursive"):
        assert names(tmp_path / "in", **{name: "true"}) == ["in/a b", "in/sub/c"]
    with pytest.raises(Py4JJavaError, match="Not a file"):
        names(tmp_path / "in")
    with pytest.raises(JAVA_ERROR, match='unknown option "delimeter"'):
        names(tmp_path / "other", **{"recsep.delimeter": "x"})


def test_crc_files_are_verified(spark, read_splits, load, tmp_path):
    spark.sparkContext.parallelize(["abc"] * 1000, 1).saveAsTextFile(str(tmp_path / "out"))
    assert load(tmp_path / "out").count() == 1000
    part = tmp_path / "out/part-00000"
    part.write_bytes(part.read_bytes().replace(b"abc", b"abd"))
    with pytest.raises(Py4JJavaError, match="ChecksumException"):
        read_splits(NEW, tmp_path / "out", WHOLE, {})
    with pytest.raises(Exception, match="Checksum"):
        load(tmp_path / "out").count()


def test_the_old_apis_position_moves_by_record(formats, write):
    path = str(write("a", TEXT + b"||"))
    wanted = formats.positions(HADOOPS, path, {DELIMITER: "||"})
    assert formats.positions(OLD, path, {DELIMITER: "||"}) == wanted
    assert wanted.count(",") == len(RECORDS)


def test_a_mapreduce_job(formats, write, tmp_path):
    path = write("a", "a|||b||far too long||" * 100)
    assert (
        formats.copy(str(path), str(tmp_path / "out"), 500, {DELIMITER: "||", MAX_LENGTH: "9"})
        == 100
    )
    assert values(tmp_path / "out") == [
        f"{21 * i + at}\t{text}" for i in range(100) for at, text in ((0, "a"), (3, "|b"))
    ]


def test_text_file_from_python(spark, write):
    sc = spark.sparkContext
    path = write("a", TEXT)
    sc._jsc.hadoopConfiguration().set(MAX_LENGTH, "3")
    try:
        records = recsep.spark.text_file(sc, path, 5, delimiter="||")
        assert (records.getNumPartitions(), records.collect()) == (5, RECORDS)
    finally:
        sc._jsc.hadoopConfiguration().unset(MAX_LENGTH)
    assert records.map(len).take(2) == [len(record) for record in RECORDS[:2]]
    odd = write("b", b"${user.name}\xffcaf\xe9\xffto be skipped!")
    with pytest.raises(Py4JJavaError, match="not valid UTF-8"):
        recsep.spark.text_file(sc, odd, delimiter=b"\xff").count()
    lenient = recsep.spark.text_file(
        sc, odd, delimiter=b"\xff", errors="replace", max_length=12, too_long="skip"
    )
    assert lenient.collect() == ["${user.name}", "caf\ufffd"]
    assert "skipped 1 record too long for max-length" in spark.driver_log.read_text()


def test_text_file_obeys_hadoops_configuration(spark, write):
    sc = spark.sparkContext
    path = write("a", "a\nb||c\n\nd||skip||e")
    settings = {DELIMITER: "||", "recsep.lacks": "skip", "recsep.trim": "true"}

    def read(**options):
        return recsep.spark.text_file(sc, path, **options).collect()

    for name, value in settings.items():
        sc._jsc.hadoopConfiguration().set(name, value)
    try:
        assert read() == [one for one in sc.textFile(str(path)).collect() if one != "skip"]
        assert read(lacks=["a", "c"], keep="drop") == ["e"]
        assert read(delimiter="b", trim=False) == ["a\n"]
        assert read(paragraphs=True) == ["a\nb||c"]
    finally:
        for name in settings:
            sc._jsc.hadoopConfiguration().unset(name)
    with pytest.raises(JAVA_ERROR, match="given twice"):
        read(delimiter="a", conf={DELIMITER: "b"})
    with pytest.raises(JAVA_ERROR, match="shard is not for"):
        read(shard="0/2")


def test_text_file_has_the_librarys_path_rules(spark, write, tmp_path):
    for name in ("t/_zone=n/a", "t/_SUCCESS", "q1", "plain/a", "plain/sub/b"):
        write(name, name)

    def read(path):
        return recsep.spark.text_file(spark.sparkContext, path).collect()

    assert read(tmp_path / "t") == ["t/_zone=n/a"]
    assert read(f"{tmp_path}/q[1]") == ["q1"]
    for path in (tmp_path / "q[1]", f"{tmp_path}/q{{1,2}}"):
        with pytest.raises(Py4JJavaError, match="FileNotFoundException"):
            read(path)
    for setting, wanted in [
        ("recursive", ["plain/a", "plain/sub/b"]),
        ("nonrecursive.ignore.subdirs", ["plain/a"]),
    ]:
        name = f"mapreduce.input.fileinputformat.input.dir.{setting}"
        spark._jsc.hadoopConfiguration().set(name, "true")
        try:
            assert read(tmp_path / "plain") == wanted
        finally:
            spark._jsc.hadoopConfiguration().unset(name)


@both_formats
def test_options_as_properties(api, read_splits, write):
    path = write("a", "a|b|c|d")
    properties = {DELIMITER: "x", "recsep.delimiter": "|", "recsep.lacks": "a"}
    assert read_splits(api, path, 3, properties | {"recsep.hex.lacks": "62,63"}) == [(6, b"d")]
    for more, cause in [
        ({"recsep.lineSep": "b"}, "given twice"),
        ({"recsep.shard": "0/2"}, "shard is not for"),
    ]:
        with pytest.raises(JAVA_ERROR, match=cause):
            read_splits(api, path, 3, properties | more)


@pytest.mark.parametrize("codec", [None, "gzip", "zlib", "bzip2", "hadoop-lz4", "snappy"])
@one_version
def test_stock_spark_reads_what_split_writes(spark, write, tmp_path, codec):
    lines = [f"line {i}" for i in range(500000)]
    compress = ("--compress", codec) if codec else ()
    run(
        "split", "--size", "5M", *compress, "--to", tmp_path / "parts", write("a", "\n".join(lines))
    )
    found = spark.read.text(str(tmp_path / "parts")).selectExpr("count(1)", "sum(crc32(value))")
    assert found.head() == (len(lines), sum(zlib.crc32(line.encode()) for line in lines))
