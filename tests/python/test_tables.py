import decimal
import io
import json
import math
import os
import signal
import time
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import duckdb
import fsspec
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import recsep
import support

PEOPLE = b"id,name,score\n1,Ada,1.5\n2,,\n,Chidi,3\n"
ROWS = [(1, "Ada", 1.5), (2, None, None), (None, "Chidi", 3.0)]


def tuples_of(table):
    table.validate(full=True)
    return list(zip(*(column.to_pylist() for column in table.columns), strict=True))


def as_in_a_case(value):
    if isinstance(value, float) and not math.isfinite(value):
        return json.dumps(value)
    if isinstance(value, date):
        return value.isoformat().replace("+00:00", "Z")
    return f"{value:f}" if isinstance(value, Decimal) else value


def whole(path, options):
    table = recsep.read_table(path, **options)
    assert repr(table) and table._repr_html_() and len(table) == len(list(table))
    return table.schema, tuples_of(pa.table(table))


def streamed(path, options):
    with recsep.read(path, **options, chunk_size=2) as reader:
        return reader.schema, tuples_of(pa.table(reader))


def iterated(path, options):
    with recsep.read(path, **options) as reader:
        return reader.schema, list(reader)


@pytest.mark.filterwarnings("ignore::recsep.ReadWarning")
@pytest.mark.parametrize("read", [whole, streamed, iterated])
def test_conformance_cases(read, write):
    for case in support.cases_in("conformance/cases/tables.jsonl"):
        if "file" in case:
            path = support.SHARED / "conformance/files" / case["file"]
        else:
            path = write("input.txt", case["input"].encode("latin-1"))
        options = {
            name: value.encode("latin-1") if isinstance(value, str) and name != "columns" else value
            for name, value in case["options"].items()
        }
        if case.get("error"):
            with pytest.raises((recsep.Error, ValueError)):
                read(path, options)
            continue
        schema, rows = read(path, options)
        has_error = "_error" in schema
        types = [[name, kind.split(" ")[0]] for name, kind in schema.items() if name != "_error"]
        found = [
            [list(map(as_in_a_case, row[: len(types)])), has_error and row[-1] is not None]
            for row in rows
        ]
        assert (types, found) == (case["columns"], [row[1:] for row in case["rows"]]), case["name"]


def test_a_table_is_read_many_times_and_by_every_consumer():
    table = recsep.read_table(PEOPLE)
    assert (len(table), table.schema) == (3, {"id": "bigint", "name": "string", "score": "double"})
    assert list(table) == list(table) == table.to_polars().rows() == ROWS
    assert duckdb.sql('from "table"').fetchall() == ROWS
    arrow, rows = table.to_pyarrow(), iter(table)
    del table
    assert tuples_of(arrow) == list(rows) == ROWS


def test_pandas_keeps_large_integers_and_booleans_beside_nulls():
    frame = recsep.read_table(b"n,b\n9007199254740993,true\n,\n1,false\n").to_pandas()
    assert frame["n"].tolist() == [2**53 + 1, pd.NA, 1]
    assert list(map(str, frame.dtypes)) == ["Int64", "boolean"]


def test_every_type_becomes_its_python_value():
    text = b"t|-1|2|3|4|0.5|0.1|-%s.05|1969-12-31|1969-12-31 23:59:59.5|"
    text += b"2000-03-01T00:30+01:00|\xc3\xa9|\xff"
    types = "boolean tinyint smallint int bigint float double decimal(38,2) date timestamp"
    schema = {f"c{i}": one for i, one in enumerate(f"{types} timestamptz string binary".split())}
    with decimal.localcontext(prec=3):
        (row,) = recsep.read(text % (b"9" * 36), separator="|", schema=schema)
    wanted = (True, -1, 2, 3, 4, 0.5, 0.1, Decimal(f"-{'9' * 36}.05"), date(1969, 12, 31))
    wanted += (datetime(1969, 12, 31, 23, 59, 59, 500000), datetime(2000, 2, 29, 23, 30, 0, 0, UTC))
    assert repr(row) == repr((*wanted, "é", b"\xff"))


def test_days_of_every_century():
    days = [date.min + timedelta(i) for i in range(0, date.max.toordinal(), 97)]
    days += [date(1899, 1, 1) + timedelta(i) for i in range(40000)] + [date.max]
    text = "\n".join(map(date.isoformat, days)).encode()
    assert [day for (day,) in recsep.read(text, table=True, schema={"day": date})] == days


def column_of(kind, *texts):
    data = "\n".join(["a,b", *(f"{text},x" for text in texts)]).encode()
    return [row[0] for row in recsep.read_table(data, types={"a": kind}, bad_rows="keep")]


def test_a_decimal_may_have_an_exponent():
    fitting = ("0E-10", "1.000E-7", "-12e+1", "0.00999e5", "1200e-10", "0e999")
    assert column_of("decimal(11,8)", *fitting) == list(map(Decimal, fitting))
    unfit = ("1e3", "1e-9", "1e", "1e1.0", "1e99999999999", "e1")
    assert column_of("decimal(11,8)", *unfit) == [None] * len(unfit)


@pytest.mark.parametrize("form", ["%Y %j", "%Y %j %a"])
def test_the_day_of_the_year(form):
    days = [date(2031, 1, 1) + timedelta(count) for count in range(731)]
    texts = [*(day.strftime(form) for day in days), days[-1].strftime(form).replace("32", "31")]
    assert column_of(f"date '{form}'", *texts) == [*days, None]


def test_flags_in_a_format_hide_no_conversion():
    assert column_of("timestamp '%F %-I %p'", "2031-01-02 5 PM") == [datetime(2031, 1, 2, 17)]
    for form in ("%Y %-W", "%Y %OU"):
        with pytest.raises(ValueError, match="number of its week"):
            column_of(f"date '{form}'", "2031 5")


def test_a_name_is_found_with_the_spaces_that_its_header_has():
    table = recsep.read_table(b"a, b\n1,2\n", types={" b": str}, columns=[" b"])
    assert (table.schema, list(table)) == ({"b": "string"}, [("2",)])


def test_options_take_python_values():
    text = b"a`b;c, d;e\n1;31/12/2024;007\n"
    table = recsep.read_table(text, types={"a`b": str, "e": "int"}, header=True)
    assert list(table) == [("1", date(2024, 12, 31), 7)]
    assert list(recsep.read_table(text, schema=table.schema)) == list(table)
    assert list(recsep.read_table(text, columns=["e", "c, d"]).schema) == ["e", "c, d"]
    fixed = recsep.read_table(b"1ab\n", widths=[1, 2], schema=[("n", float), "s"], header=False)
    assert (fixed.schema, list(fixed)) == ({"n": "double", "s": "string"}, [(1.0, "ab")])
    with pytest.raises(TypeError, match="decimal"):
        recsep.read_table(text, types={"e": Decimal})
    with pytest.raises(ValueError, match="type binary"):
        recsep.read(text, table=True, binary=True)


def test_take_batches_count_and_bad_rows():
    text = b"n,s\n" + b"".join(b"%d,x\n" % i if i % 100 else b"odd\n" for i in range(1, 1001))
    options = {"separator": ",", "bad_rows": "skip", "chunk_size": 500}
    with pytest.warns(recsep.ReadWarning, match="10 ") as caught:
        with recsep.read(text, columns=("n",), **options) as reader:
            first, batches = reader.take(2), list(reader.batches())
        assert recsep.count(text, **options) == 990
        assert recsep.read_table(text, **options).bad_rows == reader.bad_rows == 10
    assert [one.filename for one in caught] == [__file__] * 3
    assert len(batches) > 1
    assert first + [row for one in batches for row in one] == [(i,) for i in range(1001) if i % 100]
    with pytest.raises(ValueError, match="closed"):
        next(reader)


def test_a_bad_row_is_an_error_after_the_rows_before_it(write):
    path = write("a.csv", "a,b\n1,2\n3\n")
    reader = recsep.read(path, separator=",")
    assert next(reader) == (1, 2)
    for read in (
        lambda: next(reader),
        lambda: next(reader),
        lambda: recsep.read_table(path, sep=","),
    ):
        with pytest.raises(recsep.Error) as caught:
            read()
        assert (caught.value.path, caught.value.offset) == (str(path), 8)


@pytest.mark.parametrize(
    "read",
    [
        recsep.read_table,
        lambda file: recsep.read(file, table=True).__arrow_c_stream__(),
        lambda file: next(recsep.read(file, table=True)),
    ],
)
def test_ctrl_c_stops_inference(read):
    class Interrupted(io.BytesIO):
        def read1(self, size):
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        read(Interrupted(PEOPLE))


@pytest.mark.parametrize("read", [recsep.read_table, recsep.read])
def test_progress_ends_with_the_rows_that_were_read(read, monkeypatch, capsys):
    class Slow(io.BytesIO):
        def read1(self, size):
            time.sleep(0.05)  # in all, longer than the library leaves between two reports
            return super().read1(min(size, 1000))

    monkeypatch.setattr("recsep._progress._QUIET_SECONDS", 0)
    assert len(list(read(Slow(b"a,b\n" + b"1,2\n" * 1500), separator=",", progress=True))) == 1500
    assert capsys.readouterr().err.endswith("\r0.0 MiB  1,500 records\n")


def test_a_late_value_in_a_file_object_widens_its_column():
    text = b"a,b\n" + b"1,2\n" * 500000 + b"1.5,007\n"
    table = recsep.read_table(io.BytesIO(text))
    assert table.schema == {"a": "double", "b": "string"}
    assert table.to_polars().tail(2).rows() == [(1.0, "2"), (1.5, "007")]


def test_printing(monkeypatch):
    monkeypatch.setenv("COLUMNS", "30")
    table = recsep.read_table('n,<b>,long\n1,中文,x\n22,"\x1b\n",%s\n'.encode() % (b"y" * 99))
    assert repr(table).splitlines() == [
        "     n  <b>     …",
        "bigint  string  …",
        "------  ------  -",
        "     1  中文    …",
        "    22  \\x1b\\n  …",
        "2 rows, 3 columns",
    ]
    page = table._repr_html_()
    assert "&lt;b&gt;" in page and "<b>" not in page and ">" + "y" * 31 + "…<" in page
    lines = repr(recsep.read_table(b"n\n" + b"1\n" * 5000)).splitlines()
    assert (len(lines), lines[-2:]) == (15, ["     …", "5,000 rows, 1 column"])


@pytest.mark.parametrize("peer", ["pandas", "polars", "duckdb"])
def test_what_other_programs_write_reads_back_equal(peer, tmp_path):
    moment = datetime(2024, 2, 29, 1, 2, 3, 456789)
    columns = {
        "n": [1, -(2**63), None],
        "x": [0.1, None, 1e-300],
        "text, too": ['say "hi",\nthen', " é ", None],
        "flag": [True, None, False],
        "day": [None, date(1969, 1, 2), moment.date()],
        "time": [moment, None, moment],
    }
    arrow, path = pa.table(columns), tmp_path / "out.csv"
    if peer == "pandas":
        arrow.to_pandas(types_mapper=pd.ArrowDtype).to_csv(path, index=False)
    elif peer == "polars":
        pl.DataFrame(arrow).write_csv(path)
    else:
        duckdb.from_arrow(arrow).write_csv(str(path))
    assert recsep.read_table(path).to_pyarrow().equals(arrow)


def test_polars_scans_lazily_and_reads_only_what_a_query_needs(tmp_path):
    path = tmp_path / "a.txt"
    path.touch()
    lazy = recsep.polars.scan(path, types={"late": int}, chunk_size=100)
    path.write_text("n;s;late\n" + "".join(f"{i};s{i};{i}\n" for i in range(999)) + "0.5;x;y\n")
    assert lazy.collect_schema() == {"n": pl.Float64, "s": pl.String, "late": pl.Int64}
    with pytest.raises(Exception, match="late"):
        lazy.collect()
    assert lazy.head(2).collect().rows() == [(0, "s0", 0), (1, "s1", 1)]
    assert lazy.select("s", "n").tail(1).collect().rows() == [("x", 0.5)]
    assert lazy.select(pl.len()).collect().item() == 1000
    large = pl.col("n") > 50
    assert lazy.select("s", "n").filter(large).head(2).collect()["s"].to_list() == ["s51", "s52"]
    assert lazy.head(52).filter(large).select("s").collect().rows() == [("s51",)]
    assert lazy.filter(pl.col("n") < 0).select("s").collect().shape == (0, 1)


def test_a_scan_reads_the_files_that_it_listed(write, tmp_path, monkeypatch):
    path, other = write("A/in/k=1/x", "a,b\n1,2\n"), write("B/in/k=1/x", "a,b\n3,4\n")
    fsspec.filesystem("memory").pipe(f"{tmp_path}/k=2/x", b"a,b\n5,6\n")
    monkeypatch.chdir(tmp_path / "A")
    lazy = recsep.polars.scan(["in", f"memory://{tmp_path}"])
    monkeypatch.chdir(tmp_path / "B")
    assert lazy.collect().rows() == [(1, 2, 1), (5, 6, 2)]
    other.rename(path)
    with pytest.raises(Exception, match="replaced"):
        lazy.collect()


@pytest.mark.filterwarnings("ignore::recsep.ReadWarning")
@pytest.mark.parametrize(
    "text, options",
    [
        (b"", {}),
        (b"a,b\n", {}),
        (b"a,_error\n1,x\n", {}),
        (b"a,b\n1,2\n3\n", {"separator": ",", "bad_rows": "keep"}),
    ],
)
def test_a_scan_agrees_with_read_table(text, options):
    lazy, frame = (
        recsep.polars.scan(text, **options),
        recsep.read_table(text, **options).to_polars(),
    )
    assert lazy.collect().equals(frame)
    for name in frame.columns:
        assert lazy.select(name).collect().equals(frame.select(name))


@pytest.mark.parametrize("remote", [False, True])
@pytest.mark.parametrize("columns", [None, ("year", "n", "_number")])
def test_dask_partitions_agree_with_read_table(remote, columns, write, tmp_path):
    body = "".join(f'{i};"a;\n{i}";{i};2024-01-02\n' for i in range(60))
    files = {
        "year=2023/a.csv": "n;text;code;day\n" + body,
        "year=2024/b.csv": "n;text;code;day\n" + body + ";x;007;\n",
    }
    for name, text in files.items():
        write(f"not=this/{name}", text)
        fsspec.filesystem("memory").pipe(f"{tmp_path}/not=this/{name}", text.encode())
    source = f"{'memory://' * remote}{tmp_path}/not=this"
    table = recsep.read_table(source, columns=columns)
    assert table.schema["year"] == "bigint" and "not" not in table.schema
    options = {"table": True, "columns": columns, "blocksize": 400}
    frame = recsep.dask.read_dataframe(source, **options)
    assert frame.npartitions > 6
    found = frame.compute(scheduler="sync").reset_index(drop=True)
    pd.testing.assert_frame_equal(found, table.to_pandas())
    assert recsep.dask.read_bag(source, **options).compute(scheduler="sync") == list(table)


def test_what_reads_twice_refuses_a_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with pytest.raises(Exception, match="only once"):
        recsep.polars.scan(pipe).collect()
    with pytest.raises(ValueError, match="only once"):
        recsep.dask.read_dataframe(pipe, table=True)
    with pytest.raises(TypeError, match="no open file"):
        recsep.polars.scan(io.BytesIO(PEOPLE))
