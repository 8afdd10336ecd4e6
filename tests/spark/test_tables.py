"""Tables, mostly beside Spark's own `csv`."""

import gzip
from datetime import date
from decimal import Decimal

import pytest

from spark.helpers import column, in_any_order, jobs_during, settings

EVERY_TYPE = (
    "b boolean, t tinyint, s smallint, i int, l bigint, f float, d double, m decimal(9,2), "
    "w decimal(30,5), day date, local timestamp_ntz, moment timestamp, text string"
)
ROW = (
    "true,-{0},300,{0},9007199254740993,1.5,-2.5e{0},-12.5,-1234567890123456789012.5,2031-05-04,"
    '2031-05-04 01:02:03.5,2031-07-0{0} 12:00:00,"é, {0}"'
)


def with_nulls(i):
    fields = ROW.format(i % 9 + 1).split(",", 12)
    return ",".join("" if (i + place) % 5 == 0 else field for place, field in enumerate(fields))


@pytest.fixture
def agree(load):
    def agree(path, look=in_any_order, **options):
        wanted = look(load(path, source="csv", **options))
        assert look(load(path, **options)) == wanted
        return wanted

    return agree


def test_every_type_and_its_nulls_under_each_pushdown(spark, agree, write):
    path = write("a", "\n".join(map(with_nulls, range(300))))

    def look(frame):
        counts = frame.selectExpr("count(1)", *(f"count({name})" for name in frame.columns))
        chosen = frame.where("i is not null and (text like '%3%' or d is null)").select("m", "b")
        return (
            in_any_order(frame),
            counts.head(),
            frame.count(),
            in_any_order(chosen),
            frame.head(3),
        )

    assert agree(path, look, declared=EVERY_TYPE, split_size=5000)[1] == (300, *[240] * 13)
    with settings(spark, {"spark.sql.codegen.maxFields": 5}):  # as for a wide table
        agree(path, declared=EVERY_TYPE)


def test_headers_partitions_codecs_and_metadata(agree, write, tmp_path):
    text = "id;name\n" + "".join(f"{i};n{i}\n" for i in range(200))
    write("t/p=1/a.csv", "\ufeff" + text)
    write("t/p=2/b.csv.gz", gzip.compress(text.encode()))
    write("t/p=2/empty", "")
    write("t/p=3/only a header", "id;name\n")

    def look(frame):
        return frame.schema, in_any_order(frame.select("*", "_metadata").where("p < 3"))

    assert len(agree(tmp_path / "t", look, sep=";", header=True, split_size=300)[1]) == 400
    agree(tmp_path / "t", sep=";", header=True, declared="x int, y string")
    agree(
        write("b", "a\tb\n1\tNIL\n"),
        lambda frame: (frame.schema, frame.collect()),
        sep="\\t",
        nullValue="NIL",
    )
    agree(
        write("d", 'h,i\n# note\n a ,"b\nc"\n'),
        header=True,
        multiLine=True,
        comment="#",
        ignoreLeadingWhiteSpace=True,
        ignoreTrailingWhiteSpace=True,
    )


def test_times_are_in_the_sessions_zone_unless_they_have_their_own(spark, agree, load, write):
    times = (
        *(
            "2031-03-09 02:30:00",
            "2031-11-02 01:30:00",
            "2031-11-02 02:00:00",
            "1850-01-01 00:00:00",
        ),
        *(
            "9000-07-01 00:00:00.25",
            "2031-01-01",
            "2031-01-01T00:00:00.000Z",
            "2031-01-01T00:00:00+05:30",
        ),
    )

    def micros(frame):
        return frame.dtypes, frame.selectExpr("unix_micros(t)").collect()

    with settings(spark, {"spark.sql.session.timeZone": "America/New_York"}):
        agree(write("a", "\n".join(times)), micros, declared="t timestamp", sep=",")
        agree(
            write("b", "t\n" + "\n".join(times[:5])),
            micros,
            header=True,
            inferSchema=True,
            timeZone="Asia/Tokyo",
        )
        path = write(
            "c", "d,t,n\n04 May 2031,5/4/2031 1:02 PM,x\n05 Jun 2031,12/31/2031 12:00 AM,y\n"
        )
        patterns = {
            "header": True,
            "dateFormat": "dd MMM yyyy",
            "timestampFormat": "M/d/yyyy h:mm a",
        }
        agree(path, declared="d date, t timestamp, n string", **patterns)
        assert agree(
            path, lambda frame: (micros(frame), column(frame, "d")), inferSchema=True, **patterns
        )
    late = write("d", "d\n" + "04 May 2031\n" * 9000 + "soon\n")
    assert load(late, inferSchema=True, **patterns).dtypes == [("d", "string")]
    with pytest.raises(Exception, match="has yy, which cannot be read"):
        load(late, declared="d date", dateFormat="dd/MM/yy").count()
    assert load(write("e", "04/05/69"), declared="d date", types="d date '%d/%m/%y'").head() == (
        date(1969, 5, 4),
    )


def test_a_pattern_is_obeyed_or_refused(agree, load, write):
    path = write("a", "2031-05-04 01:02:03")
    assert agree(path, declared="d date", dateFormat="yyyy-MM-dd HH:mm:ss") == [(date(2031, 5, 4),)]
    path = write("b", "05/04/2031\n13/04/2031\n")
    assert agree(path, inferSchema=True, dateFormat="MM/dd/yyyy")[0] == ("05/04/2031",)
    with pytest.raises(Exception, match="has no year"):
        load(write("c", "May 04"), declared="d date", dateFormat="MMM dd").collect()


def test_a_table_may_have_the_names_of_a_records_columns(agree, load, write):
    path = write("a", "7,x\n9,y\n")
    selected = load(path).select("number", "value").schema
    for schema in ("number bigint, value string", selected):
        assert agree(path, declared=schema) == [(7, "x"), (9, "y")]
    assert load(path, declared=selected, columns="number,value").head() == (1, "7,x")
    assert agree(write("b", "70\n"), declared="offset bigint") == [(70,)]


def test_pruning_never_changes_which_column_a_field_is(load, write, tmp_path):
    write("t/p=1/a", "a,b\n1,2\n")
    write("t/p=2/a", "b,a\n4,3\n")

    def read(schema, **options):
        return in_any_order(load(tmp_path / "t", declared=schema, header=True, **options))

    assert read("b int, A int", enforceSchema=False) == [(2, 1, 1), (4, 3, 2)]
    with pytest.raises(Exception, match=r"p=2/a: .* in another order"):
        read("x int, y int", ignoreCorruptFiles=True)
    with pytest.raises(Exception, match="does not have the schema's names"):
        read("x int, y int", enforceSchema=False)


def test_modes(agree, load, write):
    path = write("a", "1,a\nx,b\n3\n4,d\n")
    schema = "id int, name string"
    assert len(agree(path, declared=schema, mode="DROPMALFORMED")) == 2
    assert len(agree(path, declared=f"{schema}, _corrupt_record string", mode="permissive")) == 4
    assert len(agree(path, lambda frame: frame.columns, mode="PERMISSIVE")) == 2
    for options in ({}, {"mode": "FAILFAST"}):
        with pytest.raises(Exception, match='"x", which is no int'):
            load(path, declared=schema, **options).collect()
    dropping = load(path, declared=schema, mode="DROPMALFORMED")
    assert (dropping.count(), column(dropping, "name")) == (2, ["a", "d"])
    assert load(path, badRows="keep").columns == ["_c0", "_c1", "_error"]
    assert column(load(path, mode="PERMISSIVE").where("_error is not null"), "_number") == [3]


def test_types_are_inferred_from_all_rows_in_jobs(spark, load, write, tmp_path):
    body = "".join(f'{i};{i};"a\n{i}";01/02/2031\n' for i in range(3000))
    write("in/a", f"id;code;note;day\n{body}1.5;1;x;01/02/2031\n")
    write("in/b", "code;id;note;day\n007;1;x;13/02/2031\n")
    with settings(spark, {"spark.sql.files.openCostInBytes": 0}):
        frame, jobs = jobs_during(
            spark, lambda: load(tmp_path / "in", 9000, table=True, header=True, inferSchema=True)
        )
    assert jobs == 2  # the first pass, and the types
    assert frame.dtypes == [
        ("id", "double"),
        ("code", "string"),
        ("note", "string"),
        ("day", "date"),
    ]
    assert frame.selectExpr("sum(id)", "min(code)", "min(day)", "max(_number)").head() == (
        sum(range(3000)) + 2.5,
        "0",
        date(2031, 2, 1),
        3002,
    )
    write("in/b", "id;other;note;day\n1;1;x;\n")
    for options in ({}, {"declared": "a string, b string, c string, d string"}):
        with pytest.raises(Exception, match='has the name "other"'):
            load(tmp_path / "in", sep=";", header=True, **options).count()


def test_the_librarys_own_options(load, write):
    path = write("a", "id|~|price<EOR>\n1|~|2.50<EOR>\n")
    options = {"delimiter": "<EOR>", "separator": "|~|", "header": True}
    chosen = load(path, columns="price,_number,_path", types="price decimal(4,2)", **options)
    assert chosen.collect() == [(Decimal("2.50"), 2, f"file:{path}")]
    assert load(path, columns="price", declared="price double", **options).collect() == [(2.5,)]
    assert load(path, declared="a int, b binary, _offset bigint", **options).collect() == [
        (1, b"2.50", 16)
    ]
    assert load(path, **options).select("_value", "_path").collect() == [
        ("1|~|2.50", f"file:{path}")
    ]
    own = load(write("b", "_path,_error\nx,y\n"), header=True)
    assert own.select("*", "_number").collect() == [("x", "y", 2)]
    with pytest.raises(Exception, match="is read as bigint, but the schema says string"):
        load(path, declared="a int, b double, _number string", **options).collect()
    with pytest.raises(Exception, match=r"(?i)support.*array|array.*support"):
        load(path, declared="a array<int>", **options)


FAILS = "an error"
TWO = "a string, b string"


@pytest.mark.parametrize(
    ("text", "options", "stock", "ours"),
    [
        (b"a,b", {}, [("a", "b")], [("a,b",)]),
        (b"a;b", {"delimiter": ";"}, [("a", "b")], [("a",), ("b",)]),
        (b"a\n", {"declared": TWO}, [("a", None)], FAILS),
        (b'"a""b",c', {"declared": TWO}, [('"a""b"', "c")], [('a"b', "c")]),
        (b'"a\\"b",c', {"declared": TWO}, [('a"b', "c")], FAILS),
        (b'"a\nb",c', {"declared": TWO}, [("a", None), ('b"', "c")], [("a\nb", "c")]),
        (b'"",c', {"declared": TWO}, [(None, "c")], [("", "c")]),
        (b'"a"|~|b', {"sep": "|~|"}, [("a", "b")], [('"a"', "b")]),
        (b'"a,b"', {"declared": "a string"}, [("a,b",)], [('"a,b"',)]),
        (b"a\n\nb\n", {"sep": ","}, [("a",), ("b",)], [("a",), (None,), ("b",)]),
        (b"b,a\n1,2", {"declared": TWO, "header": True}, [("1", "2")], [("2", "1")]),
        (b'"x",x', {"declared": TWO, "nullValue": "x"}, [(None, None)], [("x", None)]),
        (b"sep=,\na,b", {"sep": ","}, [("sep=", None), ("a", "b")], [("a", "b")]),
        (b"1,5;a", {"sep": ";", "inferSchema": True}, [("1,5", "a")], [(1.5, "a")]),
        (b"2031-05-04 01:02", {"declared": "d date"}, [(date(2031, 5, 4),)], FAILS),
        (b"007,1", {"inferSchema": True}, [(7, 1)], [("007", 1)]),
        (b"NA,a", {"declared": "n int, s string", "mode": "FAILFAST"}, FAILS, [(None, "a")]),
        (b"1.25", {"declared": "n decimal(2,1)"}, [(Decimal("1.3"),)], FAILS),
        (b"\xff,a", {"declared": TWO}, [("\ufffd", "a")], FAILS),
        (b"a,b", {"sep": ",", "heder": True}, [("a", "b")], FAILS),
    ],
)
def test_the_differences_that_the_manual_lists(load, write, text, options, stock, ours):
    def read(source):
        try:
            return load(write("a", text), source=source, **options).collect()
        except Exception as error:
            assert source == "csv" or "recsep: " in str(error)
            return FAILS

    assert (read("csv"), read("recsep")) == (stock, ours)


def test_names_differ_as_the_manual_says(load, write):
    path = write("a", "a,a, b\n")
    assert load(path, source="csv", header=True).columns == ["a0", "a1", " b"]
    assert load(path, header=True).columns == ["a", "a_2", "b"]
