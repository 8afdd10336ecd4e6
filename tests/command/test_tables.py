import csv
import datetime
import fcntl
import io
import json
import os
import pty
import random
import struct
import subprocess
import termios
import unicodedata

import pytest

from support import COMMAND, refusal, run

PEOPLE = (
    'id,name,born,score\n1,"Ada, L",1815-12-10,1.50\n'
    '2,"",,NA\n3,,2001-02-03,-2\n4,"東京 ""x""\ny",1999-01-01,1e3\n'
)


def out(*arguments, **options):
    return run(*arguments, **options).stdout.decode()


def objects(*arguments, **options):
    return [
        json.loads(line) for line in out(*arguments, "--format", "jsonl", **options).splitlines()
    ]


@pytest.fixture
def people(write):
    return write("people.csv", PEOPLE)


def on_terminal(columns, *arguments):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
    subprocess.run([COMMAND, *arguments], stdout=theirs, check=True, timeout=60)
    os.write(theirs, b"\0")
    printed = b""
    while not printed.endswith(b"\0"):
        printed += os.read(ours, 1 << 16)
    os.close(ours)
    os.close(theirs)
    return printed[:-1].decode().splitlines()


def test_csv_is_the_default_and_keeps_each_fields_text(people):
    assert out("cat", "-s", ",", people) == PEOPLE
    assert (
        out("head", "-n", "1", "-t", "--with", "number", "--columns", "name", people)
        == '_number,name\n2,"Ada, L"\n'
    )
    assert out("head", "-n", "0", "-t", people) == "id,name,born,score\n"
    assert (
        out("head", "-n", "1", "-t", "--format", "text", people) == '1,"Ada, L",1815-12-10,1.50\n'
    )
    assert out("head", "-n", "1", "-t", "--format", "tsv", people).endswith(
        "score\n1\tAda, L\t1815-12-10\t1.50\n"
    )
    assert "whole records" in refusal("cat", "-t", "--format", "text", "--columns", "id", people)
    assert "are for a table" in refusal("cat", "--format", "csv", people)
    assert "csv and tsv" in refusal(
        "cat", "-t", "--format", "jsonl", "--output-separator", ";", people
    )


@pytest.mark.parametrize(
    ("marks", "cause"),
    [
        (("-o", ""), "must not be empty"),
        (("-o", "~", "--output-separator", "|~|"), "must not hold the delimiter"),
        (("--output-separator", r"|\r"), "must hold no line end"),
        (("--output-separator", '"'), "must not hold the quote"),
    ],
)
def test_marks_that_could_not_be_told_apart_are_refused(people, marks, cause):
    assert cause in refusal("cat", "-t", *marks, people)


@pytest.mark.parametrize(
    ("separator", "delimiter"), [(",", "\n"), ("|~|", "<E>"), ("||", "~|"), ("1", "\r\n")]
)
def test_any_text_reads_back_under_any_marks(write, separator, delimiter):
    rng = random.Random(1)
    pieces = ["|", "~", "<E", ">", '"', ",", "\n", "\r", "1", " ", "plain text " * 3]
    rows = [["".join(rng.choices(pieces, k=rng.randrange(4))) for _ in "abc"] for _ in range(3000)]
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(["abc", *rows])
    marks = ("--output-separator", separator, "-o", delimiter)
    written = run("cat", "-s", ",", *marks, write("in.csv", text.getvalue())).stdout
    back = objects(
        "cat", "-s", separator, "-d", delimiter, "--quote", '"', "--infer", "none", stdin=written
    )
    assert [list(row.values()) for row in back] == rows


def test_jsonl_is_typed(write):
    path = write(
        "t.csv",
        "b,d,f,t,z\ntrue,1.5,nan,2024-12-31 03:04:05.25,2024-12-31T03:04:05+01:00\n"
        "false,-0.05,-inf,1969-12-31 23:59:59,\n,0,3,0001-01-01,\n",
    )
    assert out(
        "cat", "-t", "--types", "d decimal(9,3)", "--format", "jsonl", path
    ).splitlines() == [
        '{"b":true,"d":1.500,"f":"NaN","t":"2024-12-31T03:04:05.250000","z":"2024-12-31T02:04:05Z"}',
        '{"b":false,"d":-0.050,"f":"-Infinity","t":"1969-12-31T23:59:59","z":null}',
        '{"b":null,"d":0.000,"f":3.0,"t":"0001-01-01T00:00:00","z":null}',
    ]
    binary = ("cat", "-s", ",", "--schema", "a, b binary", "--format", "jsonl")
    assert 'byte 4: the value in the column "b"' in refusal(*binary, stdin=b"x,y\nx,\xff\n")


def test_numbers_and_dates_print_exactly():
    rng = random.Random(2)
    reals = [
        struct.unpack("d", struct.pack("Q", rng.randrange(0x7FF << 52)))[0] for _ in range(3000)
    ]
    reals += [
        round(rng.uniform(-1, 1), rng.randrange(18)) * 10.0 ** rng.randrange(-8, 19)
        for _ in range(6000)
    ]
    rows = [
        [
            real,
            rng.randrange(-(2**63), 2**63) >> rng.randrange(64),
            str(datetime.date.fromordinal(1 + i * 405)),
        ]
        for i, real in enumerate(reals)
    ]
    text = "".join(f"{real!r},{whole},{date}\n" for real, whole, date in rows)
    printed = objects(
        "cat", "-s", ",", "--schema", "r double, w bigint, d date", stdin=text.encode()
    )
    assert [repr(list(row.values())) for row in printed] == list(map(repr, rows))


def test_rows_that_grow_past_any_buffer(write):
    name, value = "n" * 3000, "\x01" * 2_000_000
    rows = objects("cat", "-s", ",", write("t.csv", f"{name},b\n" + "1,\n" * 5000 + f"2,{value}\n"))
    assert rows == [{name: 1, "b": None}] * 5000 + [{name: 2, "b": value}]


def test_schema_prints_what_the_option_takes(write, tmp_path):
    (tmp_path / "year=2024").mkdir()
    write("year=2024/t.csv", "first name;when;price\nAda;31/12/2024;1,5\n")
    printed = out("schema", "-t", tmp_path)
    assert [line.split(" '")[0] for line in printed.splitlines()] == [
        "`first name` string,",
        "when date",
        "price double",
    ]
    assert objects("cat", "-t", "--schema", printed, tmp_path) == objects("cat", "-t", tmp_path)
    assert objects("schema", "-t", tmp_path)[-1] == {"name": "year", "type": "bigint"}
    assert "for tables" in refusal("schema", tmp_path)


def test_count_and_grep_work_on_rows(people, write):
    assert out("count", "-t", people) == "4\n"
    assert (
        out("grep", "-t", "Ada|name", people) == 'id,name,born,score\n1,"Ada, L",1815-12-10,1.50\n'
    )
    assert out("grep", "-t", "Ada", "--columns", "id", people) == "id\n1\n"
    assert out("grep", "-t", "nobody", people, status=1) == ""
    files = [
        write("1.csv", 'a,b\r\n"x",1'),
        write("2.csv", ""),
        write("3.csv", "a,b\nx,2\n"),
        write("4.csv", "b,a\n3,x\n"),
    ]
    assert out("grep", "-t", "x", *files[:3]) == 'a,b\r\n"x",1\nx,2\n'
    assert out("grep", "-t", "x", *files) == "a,b\nx,1\nx,2\nx,3\n"
    bare = write("5.csv", "x,4\n")
    assert out("grep", "-s,", "--schema", "a,b", "x", files[3], bare) == "a,b\nx,3\nx,4\n"


def test_show_has_types_and_nulls(people):
    assert out("show", "-t", "--columns", "name,score", people).splitlines() == [
        "+-----------+------+",
        "|       name| score|",
        "|     string|double|",
        "+-----------+------+",
        "|     Ada, L|   1.5|",
        "|           |  NULL|",
        "|       NULL|  -2.0|",
        '|東京 "x"\\ny|1000.0|',
        "+-----------+------+",
    ]


@pytest.mark.parametrize("columns", [20, 41, 80])
def test_show_fits_the_terminal(write, columns):
    path = write("t.csv", "a,b,c,d\n" + ",".join(["東京" * 9, "x" * 19] * 2) + "\n")
    lines = on_terminal(columns, "show", "-t", path)
    widths = {sum(1 + (unicodedata.east_asian_width(c) == "W") for c in line) for line in lines[:6]}
    assert len(widths) == 1
    assert columns - 5 < widths.pop() <= columns
    assert (
        lines[6:]
        == {20: ["only showing 1 of 4 columns"], 41: ["only showing 3 of 4 columns"], 80: []}[
            columns
        ]
    )


def test_a_terminal_gets_no_control_characters(write):
    path = write("t.csv", "a\x1bz,b\n\x1b[2J,1\n")
    for command in (
        ["cat"],
        ["cat", "--format", "jsonl"],
        ["grep", "--color", "never", "J"],
        ["schema"],
        ["stats"],
    ):
        assert "\x1b" not in "".join(on_terminal(80, *command, "-t", path))


def test_stats_has_each_columns_range(people):
    assert [
        list(column.values())
        for column in objects("stats", "-t", "--chunk-size", "16", people)[0]["columns"]
    ] == [
        ["id", "bigint", 0, 1, 4],
        ["name", "string", 1, "", '東京 "x"\ny'],
        ["born", "date", 1, "1815-12-10", "2001-02-03"],
        ["score", "double", 1, -2.0, 1000.0],
    ]
    assert objects("stats", "-t", people) == objects("stats", "-t", "--chunk-size", "16", people)
    assert out("stats", "-t", people).splitlines()[-1].split() == [
        "score",
        "double",
        "1",
        "-2.0",
        "1000.0",
    ]


@pytest.mark.parametrize(
    ("reading", "header", "text"),
    [
        (("-t",), "id,name,born,score\n", PEOPLE.split("\n", 1)[1]),
        (("-s", ";", "--header", "2"), "sep=;\r\nx;y\r\n1;2\r\n", 'a;"\n"\r\nb;5"\r\nc;d\n'),
        (("-s", ",", "--header", "false"), "", "1,2\n3,4\n"),
        (("-s", "|~|", "-d", "<EOR>"), "a|~|b<EOR>\n", "1|~|x\ny<EOR>\n2|~|<EOR>\n"),
        (("-s", ",", "-e", "#+", "--quote", "'"), "a,b##", "1,'x,y'#2,z"),
        (("--widths", "2,2", "--header", "1"), "a b\n", "1 x\n2 y\n"),
    ],
)
def test_split_repeats_the_header(write, tmp_path, reading, header, text):
    path, to = write("t.txt", header + text), tmp_path / "parts"
    run("split", *reading, "--records", "1", "--to", to, path)
    rows = objects("cat", *reading, path)
    parts = [part.read_bytes().decode() for part in sorted(to.glob("part-*"))]
    assert len(parts) == len(rows)
    assert all(part.startswith(header) for part in parts)
    assert "".join(part[len(header) :] for part in parts) == text
    assert objects("cat", *reading, to) == rows


@pytest.mark.parametrize(
    ("reading", "row"), [(("--schema", "a,b"), "b,a"), (("--header", "0"), "sep=,")]
)
def test_no_part_starts_with_a_row_that_would_be_passed_over(write, tmp_path, reading, row):
    path, to = write("t.csv", f"x,y\n{row}\nz,y\n"), tmp_path / "parts"
    done = run("split", "-s,", *reading, "--records", 1, "--to", to, path)
    assert b"larger than asked" in done.stderr
    assert objects("cat", "-s,", *reading, to) == objects("cat", "-s,", *reading, path)
    line = ("split", "-s,", *reading, "--lacks", "x", "--to", tmp_path / "fewer", path)
    assert "byte 4: this row would not read back" in refusal(*line)


@pytest.mark.parametrize("form", [(), ("--format", "csv"), ("--format", "tsv")])
def test_split_takes_files_whose_columns_differ_in_order(write, tmp_path, form):
    files = [write("1.csv", "a,b\n1,x\n2,y"), write("2.csv", "a,b\n"), write("3.csv", "b,a\nz,3\n")]
    run("split", "-t", *form, "--parts", "5", "--to", tmp_path / "parts", *files)
    assert objects("cat", "-t", tmp_path / "parts") == objects("cat", "-t", *files)
    assert len(list((tmp_path / "parts").glob("part-*"))) == 5
    run("split", "-s", ",", *form, "--to", tmp_path / "none", files[1])
    assert out("cat", "-t", tmp_path / "none") == "a,b\n"


def test_split_keeps_the_columns_of_directories(write, tmp_path):
    (tmp_path / "in" / "year=2024").mkdir(parents=True)
    write("in/year=2024/t.csv", "a,b\n1,x\n")
    run("split", "-t", "--to", tmp_path / "parts", tmp_path / "in")
    assert objects("cat", "-t", tmp_path / "parts") == [{"a": 1, "b": "x", "year": 2024}]


@pytest.mark.parametrize("command", ["cat", "head", "show", "schema"])
def test_an_empty_table_prints_nothing(command):
    assert out(command, "-s", ",") == ""


def test_figures_have_no_csv(people):
    assert "text or jsonl" in refusal("stats", "-t", "--format", "csv", people)
