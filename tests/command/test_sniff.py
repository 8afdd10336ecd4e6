import bz2
import gzip
import json
import os
import random
import re
import subprocess
import zipfile

import pytest

import make_layouts
from support import COMMAND, ON_MUSL, SHARED, missing, out, refusal, run

# The number of records, or of rows, that each file's own source gives; for prose, its rule.
PUBLIC = {
    "2city10.txt": {"paragraphs": True},
    "rashomon_sjis.txt": {"encoding": "cp932"},
    "edifact_invoice.edi": 26,
    "en_pud.conllu": 1000,
    "ls_orchid.fasta": 94,
    "ls_orchid.gbk": 94,
    "ls_orchid.gbk.bgz": 94,
    "ls_orchid.gbk.bz2": 94,
    "ls_orchid.gbk.gz": 94,
    "marc21.dat": 10,
    "mediawiki.xml": 8,
    "molecules.sdf": 128,
    "quoted_newlines.csv": 424,
    "sqlserver_rowterm.csv": 128,
    "sqlserver_utf16le.csv": 762,
}
ROWS = "".join(f"{i},name {i * i},2031-05-{i:02}\n" for i in range(1, 25))


def guesses(*arguments, **options):
    lines = out("sniff", "--format", "jsonl", *arguments, **options).splitlines()
    return [json.loads(line)["options"] for line in lines]


def skip_unless_converted(options):
    if ON_MUSL and isinstance(options, dict) and "encoding" in options:
        run("count", "--encoding", options["encoding"])


def commands(printed):
    return re.findall(rb"^recsep .*", printed, re.MULTILINE)


def paste(line, folder):
    path = f"{COMMAND.parent}:{os.environ['PATH']}"
    return subprocess.check_output(
        ["bash", "-c", line], cwd=folder, env=os.environ | {"PATH": path}
    )


@pytest.mark.skipif(ON_MUSL, reason="some of the files are in encodings that musl lacks")
def test_the_first_suggestion_is_nearly_always_right(tmp_path):
    layouts = list(make_layouts.layouts(seed=1, count=216))
    wrong = [one for one in layouts if not make_layouts.is_guessed(COMMAND, one, tmp_path)]
    assert len(wrong) <= len(layouts) // 20, [one.name for one in wrong]
    assert not [one.name for one in wrong if one.kind == "prose"]


@pytest.mark.parametrize("name", PUBLIC)
def test_public_files(name):
    skip_unless_converted(PUBLIC[name])
    if not SHARED.exists():
        missing("../shared")
    path = SHARED / "conformance/files/public" / name
    options = guesses(path)[0]
    found = make_layouts.read_with(COMMAND, path, options)
    assert PUBLIC[name] in (len(found), options)


def letters(i, alphabet, count):
    return "".join(random.Random(i).choices(alphabet, k=count))


# In the formats of the public files: the start, and one record.
OWN_FILES = {
    "fasta": ("", lambda i: f">gi|{i}|plant {i}\n" + f"{letters(i, 'ACGT', 70)}\n" * (1 + i % 3)),
    "genbank": (
        "",
        lambda i: (
            f"LOCUS       Z{i}   60 bp    DNA\nDEFINITION  gene {i}.\nORIGIN\n"
            f"        1 {letters(i, 'acgt', 10)} {letters(-i, 'acgt', 10)}\n//\n"
        ),
    ),
    "conllu": (
        "",
        lambda i: (
            f"# sent_id = {i}\n"
            + "".join(f"{n}\tw{i}\tw\tNOUN\t_\t_\t0\tdep\t_\t_\n" for n in range(1, 3 + i % 4))
            + "\n"
        ),
    ),
    "sdf": ("", lambda i: f"mol{i}\n  tool\n\n  1  0  0 V2000\n    {i}.5000 C\nM  END\n$$$$\n"),
    "edifact": ("", lambda i: f"{'LIN' if i > 1 else 'UNB'}+{i}:{letters(i, 'ABCD', i % 5)}'"),
    "marc": (
        "",
        lambda i: f"{i:05}nam  22\x1e{i}\x1e10\x1fa{letters(i, 'abc ', 20)}\x1e\x1d",
    ),
    "mediawiki": (
        "<mediawiki>\n<siteinfo><base>b</base></siteinfo>\n",
        lambda i: f"<page>\n<title>{i}</title>\n<revision><id>{i}</id></revision>\n</page>\n",
    ),
    "quoted": ("id,text\r\n", lambda i: f'{i},"one, ""{i}""\ntwo"\r\n'),
    "sqlserver": ("", lambda i: f"{i}+|{letters(i, 'abc d', 9)}+|2031-05-03&|\r\n"),
}


@pytest.mark.parametrize("name", OWN_FILES)
def test_files_like_the_public_ones(name, write):
    start, record = OWN_FILES[name]
    text = start + "".join(map(record, range(1, 41))) + "</mediawiki>\n" * (name == "mediawiki")
    for data in (text.encode(), bz2.compress(text.encode("utf-16"))):
        path = write("a", data)
        assert len(make_layouts.read_with(COMMAND, path, guesses(path)[0])) == 40


def test_prose_in_a_japanese_code_page(write):
    skip_unless_converted({"encoding": "cp932"})
    text = "　雨の降る夕方に、ひとりの旅人が古い門の下で休んでいた。\r\n" * 30
    assert guesses(write("a", text.encode("cp932")))[0] == {"encoding": "cp932"}


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("id,name,day\n" + ROWS, {"separator": ",", "header": 1}),
        (ROWS, {"separator": ",", "header": 0}),
        ("Sales\n\nid,name,day\n" + ROWS + "24 rows\n", {"skip-header": 2, "skip-footer": 1}),
        ("Sales,,\nid,name,day\n" + ROWS, {"skip-header": 1, "header": 1}),
        ("sep=,\nid,name,day\n" + ROWS, {"skip-header": 1, "header": 1}),
        (ROWS + "# more\n" + ROWS, {"comment": "#"}),
        (ROWS + "1,2\n" + ROWS, {"bad-rows": "keep"}),
        (ROWS + '1,"a\\",b",NULL\n', {"escape": "\\", "null": "NULL"}),
        (ROWS + "1,'a,b',c\n", {"quote": "'"}),
        (ROWS + '1,"a" b,c\n', {"quote": ""}),
        ("1\ta\\tb\t\\N\n2\t\\\\\tc\n3\td\te\n", {"escape": "\\", "null": "\\N"}),
        ("1,5;2,5\n3,5;4,5\n5,5;6,5\n", {"separator": ";"}),
        ("a||1|x\nb||2|y\nc||3|z\n", {"separator": "|"}),
        (
            "one two three".replace(" ", "=+" * 90 + "|=") + "=+" * 90 + "|=",
            {"delimiter": "=+" * 90 + "|="},
        ),
        ((",".join(["1"] * 70000) + "\n") * 5, {"separator": ",", "header": 0}),
        ("\0".join(["./a b", "./c\nd", "./efg", ""]), {"delimiter": "\0"}),
        ("ISA*" + "0" * 99 + "*>~\nGS*PO~\nST*850~\n", {"delimiter": "~", "eol": True}),
        ("UNA:+.? 'UNB+UNOA:1'UNH+O?'Hara'", {"delimiter": "'", "escape": "?"}),
        ("1|~|a\nb|~|c<EOR>22|~|dd\ne|~|ff<EOR>" * 9, {"delimiter": "<EOR>", "separator": "|~|"}),
        ("a||b||c", {"delimiter": "||"}),
        ("2031-01-01,5\n2031-01-02,6\n2031-01-03,7\n", {"separator": ",", "header": 0}),
        ("2031-01-01 09:00:00,125 up\n" * 9, {"starts-with": r"\d{4}-\d+-\d+"}),
        ("1\n00:00:01 --> 00:00:02\nHi\n\n" * 9, {"paragraphs": True}),
        ("@r\nACGT\n+\n@III\n" * 9, {"regex": r"^(?:.*\R){4}", "keep": "end"}),
        ("BEGIN:VCARD\nFN:A\nNOTE:b\n" * 6, {"starts-with": "BEGIN:VCARD"}),
        ('{"a":1}\n{"a":2}\n', {}),
        ('{"a":1}{"a":2}', {"json": "."}),
        ('{"n":1,"a b":{"c":[{"d":1},{"d":"]"}]}}', {"json": '."a b".c[]'}),
        ("<a><b>x</b><c><d/><d>long enough</d></c></a>", {"xml": "d"}),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_layout_is_found(text, options):
    found = guesses(stdin=text.encode())[0]
    assert found.items() >= options.items() if options else not found


@pytest.mark.parametrize(
    ("data", "options"),
    [
        ("Größe und Maß\n".encode("cp1252"), {"encoding": "windows-1252"}),
        ("это только начало\n".encode("cp866"), {"encoding": "cp866"}),
        ("これは本です\n".encode("iso-2022-jp"), {"encoding": "iso-2022-jp"}),
        ("Plain words 12\n".encode("cp037"), {"encoding": "ibm037"}),
        ("no mark here\n".encode("utf-32-be"), {"encoding": "utf-32be"}),
        ("a mark says it\n".encode("utf-16"), {}),
        ("é\n".encode() * 9 + b"\xe9\n", {"encoding": "utf-8", "errors": "replace"}),
    ],
)
def test_an_encoding_is_found(data, options):
    skip_unless_converted(options)
    assert guesses(stdin=data)[0] == options


def test_placeholders_and_banners_are_no_delimiters():
    manual = "".join(f"Set {'a ' * i}BUILD_<LANG>_{i},\nor use ``<LANG>``.\n\n" for i in range(6))
    assert guesses(stdin=manual.encode())[0] == {"paragraphs": True}
    for line in ("ON ANY THEORY OF IT", "[...]", "-->"):
        prose = "".join(f"Clause {'a ' * i}holds\n{line}\n\nand so on\n\n" for i in range(5))
        assert guesses(stdin=prose.encode())[0] == {"paragraphs": True}, line
    end = "\n-----END KEY-----\n"
    keys = "".join(f"Key {i}\n-----BEGIN KEY-----\n{'AbC9' * (i + 9)}{end}\n" for i in range(9))
    assert guesses(stdin=keys.encode())[0] == {"delimiter": end}


@pytest.mark.parametrize("above", ["id,name,day\n", "id,name,day\n0,name,2031-04-30\n"])
def test_rows_above_a_blank_line_are_no_title(above):
    assert guesses(stdin=(above + "\n" + ROWS).encode()) == [{"separator": ",", "header": 1}]
    titled = "Sales, by day, 2031\n\n" + above + ROWS
    assert guesses(stdin=titled.encode())[0]["skip-header"] == 2


def test_it_says_what_its_command_leaves_out():
    printed = out("sniff", stdin=f"Sales\nid,name,day\n{ROWS}# more\n{ROWS}48 rows\n".encode())
    assert b"below a title, above a footer, among comments" in printed


def test_the_runner_up_comes_only_where_it_is_unsure():
    assert len(commands(out("sniff", stdin=("id,name,day\n" + ROWS).encode()))) == 1
    unsure = out("sniff", stdin=b"Ada,London\nBob,Lagos\nCyd,Cork\n")
    assert b"not certain" in unsure
    assert [line[-10:] for line in commands(unsure)] == [b"--header 1", b"--header 0"]


@pytest.mark.parametrize(
    ("data", "why"),
    [
        (b"", "it is empty"),
        (random.Random(1).randbytes(5000), "it is not text"),
        (b"One sentence, and another; and no end. " * 50, "nothing else recurs evenly"),
    ],
    ids=["empty", "binary", "prose"],
)
def test_it_says_so_where_it_finds_nothing(data, why):
    done = run("sniff", "--format", "jsonl", stdin=data, status=1)
    assert not done.stdout
    assert why in done.stderr.decode()


@pytest.mark.parametrize(
    "name",
    [b"it's $(touch x) `touch x`!", b"-n", b"a\nrecsep x\x1b[2J'\\\xff\xe2\x80\xae", b"[*],"],
)
@pytest.mark.parametrize("mark", ["$(|)$", "\\|\\", "\x02\x7f", "¦¦"])
def test_what_it_prints_is_safe_to_show_and_to_paste(tmp_path, name, mark):
    records = [f"\x1b[2J\x07 \x9b{i} and\nrecsep x " * (i % 3 + 1) + "a" * i for i in range(9)]
    (tmp_path / os.fsdecode(name)).write_text("".join(one + mark for one in records))
    printed = out("sniff", "--", name, cwd=tmp_path)
    assert printed.decode().replace("\n", "").isprintable()
    (line,) = commands(printed)
    assert paste(line, tmp_path).decode() == "".join(one + "\n" for one in records)
    assert len(list(tmp_path.iterdir())) == 1


def test_a_json_key_is_safe_too(tmp_path):
    (tmp_path / "a").write_text('{"$(touch x)\'\x1b\x9b":[1111111111,2222222222]}')
    printed = out("sniff", "a", cwd=tmp_path)
    assert printed.decode().replace("\n", "").isprintable()
    assert paste(commands(printed)[0], tmp_path) == b"1111111111\n2222222222\n"


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress])
def test_it_reads_only_the_head(pack):
    data = pack(ROWS.encode() * 2000) * 3 + b"\xff" * 9
    assert guesses(stdin=data) == [{"separator": ",", "header": 0}]


@pytest.mark.parametrize(
    ("opening", "record", "options"),
    [
        ("[", '{"a":"b\\"c"},', {"json": ".[]"}),
        ("<a>", '<b c="d">e</b>', {"xml": "b"}),
        ("", '1,"é\nb"\n', {"separator": ",", "header": 0}),
    ],
)
def test_the_head_may_end_anywhere(opening, record, options):
    for shift in range(0, len(record), 2):
        data = (" " * shift + opening + record * 130000).encode()
        assert guesses(stdin=data) == [options]


def test_it_goes_by_the_first_file_that_has_text(write, tmp_path):
    write("d/a", "")
    write("d/b", "a;1\nb;2\n")
    write("d/c.gz", "not gzip")
    printed = out("sniff", "d", cwd=tmp_path)
    assert printed.startswith(b"The head of d/b ")
    assert commands(printed) == [b"recsep cat --separator ';' --header 0 d"]


def test_it_goes_by_an_archives_first_member(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("one", "a;1\nb;2\n")
        archive.writestr("two", "c|3|x\n" * 9)
    assert out("sniff", "a.zip", cwd=tmp_path).startswith(b"The head of a.zip/one ")
    assert guesses("a.zip", cwd=tmp_path) == [{"separator": ";", "header": 0}]
    assert guesses("a.zip/two", cwd=tmp_path) == [{"separator": "|", "header": 0}]


def test_it_takes_only_options_for_input():
    assert guesses("--encoding", "cp850", stdin=b"caf\x82\n") == [{"encoding": "cp850"}]
    assert "leave out delimiter" in refusal("sniff", "-d", "x")
    assert "leave out flush-after" in refusal("sniff", "--flush-after", 2)
    assert "text or jsonl" in refusal("sniff", "--format", "csv")
    assert "byte-order mark" in refusal("sniff", "--encoding", "utf-16", stdin=b"ab\ncd\n")
    assert b"--delimiter" not in out("sniff", "--help")


def test_a_rule_that_never_matches_points_to_it():
    assert b"recsep sniff" in run("count", "-d", "||", stdin=b"a,b\n").stderr
