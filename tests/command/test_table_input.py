"""Tables as people and programs save them: each is read rightly, or refused with its cause."""

import json
import os
import threading

import pytest

from support import out, refusal, run

SAMPLE = 'id,name,amount,born\n1,Ann,1.5,1990-03-14\n2,"Bö ""B""",-20.25,1985-11-22\n'
ROWS = [
    {"id": 1, "name": "Ann", "amount": 1.5, "born": "1990-03-14"},
    {"id": 2, "name": 'Bö "B"', "amount": -20.25, "born": "1985-11-22"},
]
EUROPEAN = SAMPLE.replace(",", ";").replace(".", ",")


def rows_of(text):
    return [json.loads(line) for line in text.splitlines()]


def table(*arguments, **options):
    done = run("cat", "-t", "--format=jsonl", *arguments, **options)
    assert not done.stderr
    return rows_of(done.stdout)


def column(name, *arguments, **options):
    return [row[name] for row in table(*arguments, **options)]


@pytest.mark.parametrize(
    "content",
    [
        SAMPLE.replace("\n", "\r\n").encode("utf-8-sig"),
        SAMPLE.replace("\n", "\r").rstrip(),
        SAMPLE.replace(",", "\t").encode("utf-16"),
        SAMPLE.replace(",", "|") + "\n \n\x1a",
        "\n\n" + SAMPLE.replace("\n", "\n\n"),
        "sep=;\n" + EUROPEAN,
        EUROPEAN.replace("1990-03-14", "14.03.1990").replace("1985-11-22", "22.11.1985"),
        SAMPLE.replace("1990-03-14", "3/14/1990").replace("1985-11-22", "11/22/1985"),
        SAMPLE.replace("name", " name ").replace("1.5", '" 1.5 "'),
    ],
)
def test_another_spelling_gives_the_same_rows(write, content):
    assert table(write("a", content)) == ROWS


@pytest.mark.parametrize(
    "amount", ["1,234.5", "1.234,5", "1 234", "(20.25)", "20.25-", "\u221220", "$5", "5%", "007"]
)
def test_a_number_in_another_notation_stays_as_it_is(write, amount):
    assert column("b", write("a", f"a;b\n1;1.5\n2;{amount}\n")) == ["1.5", amount]


@pytest.mark.parametrize(
    ("above", "remedy"),
    [
        ("Sales report,,,\n", "like a title; set skip-header to 1 "),
        ("\nSales in 2024,,,\n", "like a title; set skip-header to 2 "),
        (",,,\n", "skip-header to 1 "),
        ("Sales report\n", "skip-header"),
        ("Made,today\n\n", "skip-header"),
    ],
)
def test_a_title_is_not_taken_for_the_header(write, above, remedy):
    path = write("a", above + SAMPLE)
    assert remedy in refusal("cat", "-t", path)
    assert table("--skip-header", above.count("\n"), path) == ROWS


def test_a_header_may_lack_names(write):
    assert table(write("a", ",x,\n0,1,2\n")) == [{"_c0": 0, "x": 1, "_c2": 2}]
    assert table("--header=1", write("a", "x,,\n0,1,2\n")) == [{"x": 0, "_c1": 1, "_c2": 2}]


@pytest.mark.parametrize(
    ("texts", "named", "option", "meant"),
    [
        (["01/02/2024", "03/04/2024"], "types", "--types=b date '%d/%m/%Y'", "2024-02-01"),
        (["1,234", "12,500"], "decimal-mark", "--decimal-mark=,", 1.234),
    ],
)
def test_an_ambiguous_column_stays_text_and_says_so(write, texts, named, option, meant):
    path = write("a", "a;b\n" + "".join(f"x;{text}\n" for text in texts))
    done = run("cat", "-t", "--format=jsonl", path)
    assert [row["b"] for row in rows_of(done.stdout)] == texts
    (warning,) = done.stderr.decode().splitlines()
    assert '"b"' in warning and named in warning
    assert column("b", option, path)[0] == meant
    assert column("a", "--columns=a", path) == ["x", "x"]


def test_directories_are_columns(write, tmp_path):
    write("t/year=2023/city=a%2Fb/part", "n\n1\n")
    write("t/year=2024/city=__HIVE_DEFAULT_PARTITION__/part", "n\n2\n")
    write("t/year=2025/part", "n\n3\n")
    wanted = [
        {"n": 1, "year": 2023, "city": "a/b"},
        {"n": 2, "year": 2024, "city": None},
        {"n": 3, "year": 2025, "city": None},
    ]
    assert table("-r", tmp_path / "t") == wanted
    assert table(tmp_path / "t/year=2025/part") == [{"n": 3}]
    assert column("year", "-r", "--types=year string", tmp_path / "t") == ["2023", "2024", "2025"]
    assert "city in this path" in refusal("cat", "-tr", "--types=city int", tmp_path / "t")


def test_shards_agree_on_the_types_of_directories(write, tmp_path):
    write("t/code=007/part", "n\n1\n")
    write("t/code=8/part", "n\n2\n")
    shards = [column("code", "-r", f"--shard={i}/2", tmp_path / "t") for i in range(2)]
    assert shards == [["007"], ["8"]]


def test_a_directory_does_not_hide_a_field_of_its_name(write, tmp_path):
    write("t/n=5/part", "n\n1\n")
    (row,) = table("-r", tmp_path / "t")
    assert list(row.values()) == [1, 5]


def wide(width):
    names = [f"c{i}" for i in range(width)]
    return names, ",".join(names) + "\n" + (",".join(map(str, range(width))) + "\n") * 3


@pytest.mark.parametrize("width", [20_000, 100_000])
def test_wide_tables_read(write, width):
    names, text = wide(width)
    assert table(write("a", text)) == [dict(zip(names, range(width), strict=True))] * 3


def test_repeated_names_are_numbered_in_linear_time(write):
    (row,) = table(write("a", "n," * 99_999 + "n\n" + "1," * 99_999 + "2\n"))
    assert (len(row), row["n_100000"]) == (100_000, 2)


def test_one_column_more_is_refused(write):
    assert "at most 100000" in refusal("count", "-t", write("a", wide(100_001)[1]))


def test_a_fifo_is_read_once(tmp_path):
    path = tmp_path / "fifo"
    os.mkfifo(path)
    writer = threading.Thread(target=path.write_bytes, args=[SAMPLE.encode()], daemon=True)
    writer.start()
    assert table(path) == ROWS
    writer.join()


@pytest.mark.parametrize("late", ["1.5", "007"])
def test_a_pipe_has_the_types_of_its_first_sixteen_mebibytes(write, late):
    def ending_after(count):
        return ("n,text\n" + f"1,{'x' * 1021}\n" * count + f"{late},x\n").encode()

    options = ["-t", "--format=jsonl", "--columns=n"]
    widened = 1.5 if late == "1.5" else late
    assert rows_of(out("cat", *options, stdin=ending_after(16_000)))[-1] == {"n": widened}
    content = ending_after(17_000)
    assert rows_of(out("cat", *options, write("a", content)))[-1] == {"n": widened}
    message = refusal("cat", *options, stdin=content)
    assert f'record 17002 is a bad row: column "n" holds "{late}"' in message
    assert "inferred from the first rows" in message
    done = run("cat", *options, "--bad-rows=skip", stdin=content)
    assert rows_of(done.stdout) == [{"n": 1}] * 17_000
    assert b"17002" in done.stderr


@pytest.mark.parametrize(
    ("declared", "text", "meant"),
    [
        ("timestamp '%F %I:%M:%S.%f %p'", "2024-12-31 03:04:05.5 PM", "2024-12-31T15:04:05.500000"),
        ("timestamptz '%T.%f%z %Y-%j'", "03:04:05.25+0100 2024-060", "2024-02-29T02:04:05.250000Z"),
        ("date '%d/%m/%Y'", "31/12/0024", "0024-12-31"),
        ("date '%d/%m/%y'", "31/12/24", "2024-12-31"),
        ("timestamp '%p%l.%M %-d/%m/%Y'", "pm 3.04 5/6/2024", "2024-06-05T15:04:00"),
        ("timestamp '%F %I:%M %p'", "2024-06-05 12:04 AM", "2024-06-05T00:04:00"),
        ("timestamptz '%j %k%z %Y'", "060 3 -01:30 2024", "2024-02-29T04:30:00Z"),
    ],
)
def test_a_format_uses_all_of_a_value(write, declared, text, meant):
    assert column("a", f"--types=a {declared}", write("a", f"a,b\n{text},x\n")) == [meant]


def test_a_format_that_would_give_another_day_is_refused(write):
    options = ["cat", "-t", "--format=jsonl", write("a", "a,b\n31/12/24,2024-10\n")]
    assert '"31/12/24", which is no date' in refusal(*options, "--types=a date '%d/%m/%Y'")
    assert "week" in refusal(*options, "--types=b date '%G-%V'")
    assert "%I" in refusal(*options, "--types=b timestamp '%F %H %p'")


def test_a_separator_that_could_never_be_found_is_refused():
    assert "hold the delimiter" in refusal("cat", "-s", "|||", "-d", "||", stdin=b"a|||b||")


def test_a_ragged_file_is_refused_with_the_row_that_differs():
    message = refusal("cat", "-t", stdin=b"a;b;c\n1;2,5;3\n1;2\n")
    assert 'with ";", record 3 has 2 fields, not 3' in message
