import gzip
import io
import signal
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import recsep
import support

RECORDS = support.rows(20000)
NAMES = ["n", "x", "text, too", "flag", "day", "time", "zoned", "price"]
MOMENT = datetime(1969, 2, 3, 4, 5, 6, 7)
ZONED = MOMENT.replace(tzinfo=UTC)
ROWS = [
    (1, 0.1, 'a "b",\nc', True, date(2024, 2, 29), MOMENT, ZONED, Decimal("-1.50")),
    (None,) * 8,
    (-(2**63), 1e300, "", False, date.min, MOMENT.replace(microsecond=0), None, Decimal("20.00")),
]
TYPES = {"price": "decimal(38,2)"}


@pytest.mark.parametrize("name", ["out.txt", "out.txt.gz", "out.zst"])
def test_records_read_back(name, tmp_path):
    path = tmp_path / name
    recsep.write(path, iter(RECORDS), delimiter="||")
    assert list(recsep.read(path, delimiter="||")) == RECORDS
    assert path.read_bytes().startswith(RECORDS[0].encode() + b"||") == (name == "out.txt")


def test_a_file_url_is_a_path(tmp_path):
    recsep.write((tmp_path / "a b[1]").as_uri(), ["a"])
    assert (tmp_path / "a b[1]").read_text() == "a\n"


def test_a_reader_and_bytes_go_to_a_file_object():
    file = io.BytesIO()
    recsep.write(file, recsep.read(b"a;\xff;c", delimiter=";", binary=True), compression="gzip")
    assert gzip.decompress(file.getvalue()) == b"a\n\xff\nc\n"


@pytest.mark.parametrize("codec", ["none", "snappy"])
def test_what_is_written_need_read_back_only_under_its_compression(codec):
    options = {"compression": codec, "delimiter": "|||"}
    records = [gzip.compress(b"a", mtime=0)]
    assert list(recsep.read(written(records, **options), binary=True, **options)) == records


def test_a_wrapper_is_not_compressed_twice_and_a_raw_file_gets_everything(tmp_path):
    with gzip.open(tmp_path / "a.gz", "wb") as file:
        recsep.write(file, ["a"])
    assert gzip.decompress((tmp_path / "a.gz").read_bytes()) == b"a\n"

    class Slow(io.RawIOBase):
        taken = b""

        def write(self, data):
            self.taken += data[:2]
            return len(data[:2])

    recsep.write(slow := Slow(), ["abc", "defg"])
    assert slow.taken == b"abc\ndefg\n"


def test_a_file_is_replaced_only_when_asked_and_only_when_whole(write):
    def failing():
        yield from RECORDS
        raise ZeroDivisionError

    path = write("out.txt", "old")
    with pytest.raises(FileExistsError):
        recsep.write(path, ["new"])
    with pytest.raises(ZeroDivisionError):
        recsep.write(path, failing(), delimiter="||", overwrite=True)
    with pytest.raises(recsep.Error, match="record 2"):
        recsep.write(path, ["a", "b\nc"], overwrite=True)
    assert (path.read_text(), list(path.parent.iterdir())) == ("old", [path])
    recsep.write(path, ["new"], overwrite=True)
    assert path.read_text() == "new\n"


def test_part_files(tmp_path):
    recsep.write(tmp_path / "records", RECORDS, delimiter="||", records=9000)
    assert len(list((tmp_path / "records").glob("part-*"))) == 3
    assert list(recsep.read(tmp_path / "records", delimiter="||")) == RECORDS
    recsep.write(tmp_path / "rows", ROWS, columns=NAMES, records=2)
    assert len(list((tmp_path / "rows").glob("part-*"))) == 2
    assert list(recsep.read_table(tmp_path / "rows", types=TYPES)) == ROWS


@pytest.mark.parametrize(
    "options",
    [{}, {"separator": "\t"}, {"separator": "|~|", "delimiter": "<EOR>", "quote": '"'}],
)
def test_rows_and_tables_read_back(options, tmp_path):
    recsep.write(tmp_path / "a.gz", ROWS, columns=NAMES, **options)
    table = recsep.read_table(tmp_path / "a.gz", types=TYPES, **options)
    assert (list(table.schema), repr(list(table))) == (NAMES, repr(ROWS))
    arrow = table.to_pyarrow()
    reader = recsep.read(tmp_path / "a.gz", table=True, types=TYPES, **options)
    for data in (
        table,
        reader,
        arrow,
        table.to_polars(),
        table.to_pandas(),
        duckdb.from_arrow(arrow),
    ):
        recsep.write(tmp_path / "b", data, overwrite=True, **options)
        again = recsep.read_table(tmp_path / "b", types=TYPES, **options)
        assert again.to_pyarrow().equals(arrow), type(data)


def written(data, **options):
    recsep.write(file := io.BytesIO(), data, **options)
    return file.getvalue()


def test_a_column_takes_its_type_and_a_table_its_names_from_all_rows():
    noon = datetime(2024, 1, 1, 12, tzinfo=timezone(timedelta(hours=2)))
    rows = [{"a": 1, "big": 2**70}, {"late": noon, "a": 2.5}]
    table = recsep.read_table(written(rows), types={"big": "decimal(38)"})
    assert list(table) == [(1.0, 2**70, None), (2.5, None, noon)]
    assert written([], columns=["a", "b"]) == b"a,b\n"
    assert written([], separator=";", header=True, format="csv") == written([], xml="a") == b""
    assert written([(1, 2)], columns=["a", "b"], header=False) == b"1,2\n"
    assert written(pl.DataFrame({"a": [1]}), format="jsonl") == b'{"a":1}\n'


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("mark", ";|\t")
def test_a_lone_column_does_not_pass_for_several(header, mark):
    rows = [(f"a{mark}b",), (f"c{mark}d",)]
    text = written(rows, columns=["x"], header=header)
    assert list(recsep.read_table(text, header=header)) == rows


@pytest.mark.parametrize(
    "data, options, kind, words",
    [
        ("text", {}, TypeError, "iterable of records"),
        (["a", 1], {}, TypeError, "str or bytes"),
        (["a"], {"colour": 1}, TypeError, "colour"),
        (["é"], {"encoding": "latin-1"}, ValueError, "UTF-8"),
        ([" a"], {"trim": True}, ValueError, "records cannot be written for the option trim"),
        (["a"], {"skip_header": 1}, ValueError, "option skip-header"),
        (["a"], {"exclude": "a"}, ValueError, "option exclude"),
        (["a"], {"shard": (0, 2)}, ValueError, "option shard"),
        (["1,2\n3,4"], {"separator": ","}, ValueError, "option separator"),
        ([{"a": 1}], {"shard": (0, 2)}, ValueError, "rows cannot be written for the option shard"),
        (["abc", "abcd"], {"max_length": 3}, recsep.Error, "record 2: .* longer than 3"),
        ([{"a": 123}, {"a": 1234}], {"max_length": 3}, recsep.Error, "record 2: .* longer than 3"),
        ([b"a", b"\xff"], {"encoding": "utf-8"}, recsep.TextError, "record 2"),
        ([{"x": "a", "y": "b"}], {"schema": "a,b"}, recsep.Error, "1: .* pass for a header"),
        (pa.table([[1]] * 3, names=list("aba")), {"format": "jsonl"}, ValueError, 'named "a"'),
        (["a"], {"parts": 2}, ValueError, "count beforehand"),
        ([(1, 2)], {}, TypeError, "need columns"),
        ([(1, 2), (3,)], {"columns": ["a", "b"]}, ValueError, "row 2 has 1"),
        ([{"a": 1, "b": 2}], {"columns": ["a"]}, ValueError, "key 'b'"),
        ([{"a": 1}, {"a": "x"}], {}, TypeError, "'a'.*int and str"),
        ([{"a": 2**53 + 1}, {"a": 0.5}], {}, ValueError, "rounded"),
        ([{"a": np.int64(2**53 + 1)}, {"a": 0.5}], {}, ValueError, "rounded"),
        ([{"a": 10**38}], {}, ValueError, "38 digits"),
        ([{"a": MOMENT}, {"a": ZONED}], {}, TypeError, "zone"),
        (pd.DataFrame({"a": [1]}), {"columns": ["b"]}, TypeError, "own names"),
        ([{"b": 1, "a": 2}], {"schema": "a,b", "header": 0}, ValueError, '"b" would read back as'),
        ([{"a": 1}], {"types": "b int"}, ValueError, 'no column "b"'),
        ([{"a": "x|~|y", "b": 1}], {"separator": "|~|"}, recsep.Error, 'row 1: .* column "a"'),
    ],
)
def test_what_cannot_be_written_is_refused(data, options, kind, words):
    with pytest.raises(kind, match=words):
        written(data, **options)


NANOSECONDS = pa.timestamp("ns")


@pytest.mark.parametrize(
    "kind, good, read, bad, words",
    [
        ("tinyint", -128, -128, 128, "cannot hold"),
        ("int", "7", 7, "NA", "for a null"),
        ("decimal(3,1)", Decimal("1.50"), Decimal("1.5"), Decimal("1.25"), "cannot hold"),
        ("decimal(9,8)", 1e-7, Decimal("1e-7"), 1e-9, "cannot hold"),
        ("double", 2**60, 2.0**60, 2**53 + 1, "round"),
        ("double", Decimal("100.10"), 100.1, Decimal("100.0000000000000001"), "round"),
        ("float ','", 0.1, float(np.float32(0.1)), 1 / 3, "round"),
        ("float", float(np.float32(0.1)), float(np.float32(0.1)), 1e39, "cannot hold"),
        ("string", b"a", "a", b"\xff", "not valid UTF-8"),
        ("timestamp", 1000, datetime(1970, 1, 1, 0, 0, 0, 1), 1001, "cannot hold"),
    ],
)
def test_values_are_held_to_their_declared_types(kind, good, read, bad, words):
    values = pa.array([good, None, bad], NANOSECONDS if kind == "timestamp" else None)
    table = pa.table({"a": values, "b": [1, 2, 3]})
    for options, place in [
        ({"types": f"A {kind}"}, 0),
        ({"types": f"_c0 {kind}", "header": False}, 0),
        ({"schema": f"x {kind}, y"}, 0),
        ({"schema": f"b, a {kind}"}, 1),
    ]:
        found = recsep.read_table(written(table[:2], **options), separator=",", **options)
        assert [row[place] for row in found] == [read, None]
        with pytest.raises(recsep.Error, match=f'row 3: .* "a" .* {words}'):
            written(table, **options)


def test_exceptions_come_back_as_they_were_raised(tmp_path):
    class Full:
        def write(self, data):
            raise ZeroDivisionError

    for data in (["a"], [{"a": 1}]):
        with pytest.raises(ZeroDivisionError):
            recsep.write(Full(), data)
    with pytest.raises(recsep.Error) as caught:
        recsep.write(tmp_path / "a", recsep.read(b"a,b\n1,2\n3\n", separator=",", infer="none"))
    assert (caught.value.offset, list(tmp_path.iterdir())) == (8, [])


def test_ctrl_c_stops_a_stream():
    class Interrupting(io.BytesIO):
        def write(self, data):
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        recsep.write(Interrupting(), pa.table({"a": RECORDS}))
