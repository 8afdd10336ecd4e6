import gc
import io
import os
import pickle

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pytest

import recsep
from support import rows

RECORDS = rows(200000)
TEXT = "||".join(RECORDS).encode()
ALL = ("number", "offset", "value")


def table_of(reader, schema=None):
    table = pa.RecordBatchReader.from_stream(reader, schema=schema).read_all()
    table.validate(full=True)
    return table


@pytest.mark.filterwarnings("ignore::recsep.ReadWarning")
def test_conformance_cases_through_the_iterator_and_arrow(cases):
    def as_arrow(reader):
        with reader:
            return list(zip(*table_of(reader).to_pydict().values(), strict=True))

    for case in cases:
        for consume in (list, as_arrow):
            if case.fails:
                with pytest.raises((recsep.Error, ValueError), match=r"\w"):
                    consume(recsep.read(case.path, columns=ALL, binary=True, conf=case.options))
                continue
            found = consume(recsep.read(case.path, columns=ALL, binary=True, conf=case.options))
            case.check(found)
            replacing = {"errors": "replace", **case.options}
            text = consume(recsep.read(case.path, columns=["value"], conf=replacing))
            assert text == [(value.decode(errors="replace"),) for _, _, value in found], case.name


@pytest.mark.parametrize(
    "kind", [pa.string_view(), pa.string(), pa.large_string(), pa.binary(), pa.binary_view()]
)
def test_the_consumer_chooses_the_type(write, kind):
    path = write("a long name.txt", TEXT)
    text_kind = {pa.binary(): pa.string(), pa.binary_view(): pa.string_view()}.get(kind, kind)
    schema = pa.schema({"path": text_kind, "value": kind, "number": pa.int64()})
    table = table_of(recsep.read(path, delimiter="||", columns=schema.names), schema)
    assert table.schema == schema
    assert table["value"].cast(pa.large_string()).to_pylist() == RECORDS
    assert set(table["path"].to_pylist()) == {str(path)}
    assert table["number"].to_pylist() == list(range(1, len(RECORDS) + 1))


@pytest.mark.parametrize("kind", [pa.string(), pa.string_view()])
@pytest.mark.parametrize("source", ["file", "mapped", "buffer"])
def test_arrays_outlive_the_reader_and_its_input(write, source, kind):
    data = bytearray(TEXT)
    path = write("a", data)
    with recsep.read(
        data if source == "buffer" else path, delimiter="||", mmap=source == "mapped"
    ) as reader:
        column = table_of(reader, pa.schema({"value": kind}))["value"]
    del reader
    gc.collect()
    data[:] = b""
    path.write_bytes(b"")
    assert column.to_pylist() == RECORDS


def test_a_table_can_be_filtered_and_sorted():
    table = pa.table(recsep.read(b"b\nc\na\n"))
    assert table.schema == pa.schema({"value": pa.string()})
    assert table.filter(pc.field("value") != "c").sort_by("value").to_pydict() == {
        "value": ["a", "b"]
    }
    assert table.take([1])["value"].to_pylist() == ["c"]
    assert pa.table(recsep.read(b"a", binary=True))["value"].type == pa.binary()


@pytest.mark.parametrize("kind", [pa.string(), pa.large_string(), pa.string_view()])
@pytest.mark.parametrize(
    ("options", "left_out"),
    [
        ({"exclude": "SECRET"}, "SECRET\n"),
        ({"comment": "SEC"}, "SECRET\n"),
        ({"max_length": 40, "too_long": "truncate"}, "x" * 40 + "SECRET\n"),
        ({"open": "<", "close": ">"}, "SECRET\n"),
    ],
)
@pytest.mark.filterwarnings("ignore::recsep.ReadWarning")
def test_an_array_holds_nothing_that_was_left_out(write, kind, options, left_out):
    path = write("a", ("<a record of a fair length>\n" * 50 + left_out) * 9000)
    table = table_of(recsep.read(path, **options), pa.schema({"value": kind}))
    assert table.num_rows >= 50 * 9000
    assert b"SECRET" not in pickle.dumps(table)


def test_a_long_path_is_not_held_for_each_row(write):
    path = write("/".join(["d" * 200] * 5), b"\n" * 2_000_000)
    table = table_of(recsep.read(path, columns=("path", "number")))
    assert pc.unique(table["path"]).to_pylist() == [str(path)]
    assert table["number"].to_pylist() == list(range(1, 2_000_001))
    assert table.get_total_buffer_size() < 40_000_000


def test_a_path_that_is_not_text(write):
    path = write(os.fsdecode(b"a\xffb"), "x")
    assert pa.table(recsep.read(path, columns="path"))["path"][0].as_py().endswith("/a\\xffb")


def test_a_selective_filter_keeps_only_what_it_chose(write):
    table = table_of(recsep.read(write("a", TEXT), delimiter="||", contains="777 "))
    assert table["value"].to_pylist() == [record for record in RECORDS if "777 " in record]
    assert table.get_total_buffer_size() < len(TEXT) // 100


def test_pandas_polars_and_duckdb(write):
    path = write("a", TEXT)
    assert pd.DataFrame.from_arrow(recsep.read(path, delimiter="||"))["value"].tolist() == RECORDS
    assert pl.DataFrame(recsep.read(path, delimiter="||"))["value"].to_list() == RECORDS
    records = recsep.read(path, delimiter="||", columns=("number", "value"))  # noqa: F841
    assert [
        value for (value,) in duckdb.sql("select value from records order by number").fetchall()
    ] == RECORDS


def test_a_second_read_is_an_error_and_not_empty():
    reader = recsep.read(b"a\nb\n")
    assert pa.table(reader).num_rows == 2
    for again in (pa.table, list):
        with pytest.raises(ValueError, match="open a new one"):
            again(reader)


def test_errors_and_warnings_cross_the_stream():
    class Failing(io.RawIOBase):
        def read(self, size):
            raise LookupError("mine")

    with pytest.raises(pa.ArrowInvalid, match="byte 3: this is not valid UTF-8"):
        pa.table(recsep.read(b"a\nb\xff"))
    with pytest.raises(pa.ArrowInvalid, match=r"LookupError\('mine'\)"):
        pa.table(recsep.read(Failing()))
    with pytest.raises(LookupError, match="mine"), recsep.read(Failing()) as reader:
        pa.table(reader)
    with pytest.warns(recsep.ReadWarning, match="skipped 1"):
        assert pa.table(recsep.read(b"aa\nb\n", max_length=1, too_long="skip")).num_rows == 1
