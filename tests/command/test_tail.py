"""tail gives the last records of cat. The library's property tests hold it to that in more ways."""

import json

import pytest

from support import out, refusal, rows, run, zipped

RULES = {
    "lines": ([], "{}\n"),
    "delimiter": (["-d", "||"], "{}||"),
    "keep": (["-d", "||", "--keep", "start"], "||{}"),
    "quote": (["--quote", '"'], '"{}"\n'),
    "regex": (["-e", r"\|\|+"], "{}|||"),
    "starts-with": (["--starts-with", r"\d+ "], "{}\n"),
    "paragraphs": (["--paragraphs"], "{}\n\n"),
    "open": (["--open", "<", "--close", ">"], "<{}> "),
    "json": (["--json", ".[]"], '[["{}"], 1]'),
    "xml": (["--xml", "r"], "<r>{}</r>\n"),
}
CODECS = ["none", "gzip", "zlib", "bzip2", "zstd", "xz", "lz4", "hadoop-lz4", "snappy"]


def check(*arguments, counts=(0, 3, 2500), **options):
    line = ["--format", "jsonl", *arguments]
    every = out("cat", *line, **options).splitlines()
    assert len(every) > 5
    for count in counts:
        last = every[max(len(every) - count, 0) :]
        assert out("tail", "-n", count, *line, **options).splitlines() == last, arguments


@pytest.mark.parametrize("rule", RULES)
def test_each_rule_and_codec(tmp_path, rule):
    flags, form = RULES[rule]
    text = "".join(map(form.format, rows(4000))).encode()
    for codec in CODECS:
        run("split", "--compress", codec, "--to", tmp_path / codec, stdin=text)
        check(*flags, "--with", "offset", tmp_path / codec, counts=(3, 2500))
    check(*flags, stdin=text)


def test_it_is_of_all_the_inputs_after_the_filters(tmp_path):
    for name, count in [("a", 9000), ("b", 0), ("c", 2), ("d", 3000)]:
        (tmp_path / name).write_text("".join(f"{row};" for row in rows(count)))
    (tmp_path / "c.zip").write_bytes(zipped({"p": "1;2;", "q": "77 x;"}))
    for flags in [[], ["--match", "^77"], ["--skip-header", 1, "--skip-footer", 2]]:
        for columns in ["path", "number"]:
            check("-d;", *flags, "--with", columns, tmp_path, counts=(1, 45, 3002, 4000, 99999))
    assert out("count", "-d;", "--tail", 3001, tmp_path) == b"3001\n"
    assert out("grep", "-d;", "--tail", 3002, "-l", "", tmp_path).count(b"\n") == 3


def test_a_table_keeps_its_header_and_types(tmp_path):
    (tmp_path / "a").write_text("id,x\n" + "".join(f"{i},{i}.5\n\n" for i in range(9000)))
    (tmp_path / "b").write_text("x,id\n" + "".join(f"{i},{i + 1}\nbad\n" for i in range(9000)))
    line = ["-s,", "--bad-rows", "skip", tmp_path]
    check(*line, counts=(2, 8000, 9005))
    assert out("tail", "-n1", *line) == b"id,x\n9000,8999\n"
    assert out("tail", "-n0", *line) == b"id,x\n"


def test_only_the_end_of_a_huge_file_is_read(tmp_path):
    with (tmp_path / "huge").open("wb") as file:
        file.write(b"1 first\n" * 1000)
        file.seek(1 << 40)
        file.write(b"2 filler\n" * 9000 + b"3 last\n  more\n")
    line = ["--starts-with", r"\d ", "--with", "offset", "--format", "jsonl", tmp_path / "huge"]
    last = json.loads(out("tail", "-n1", *line))
    assert last == {"offset": (1 << 40) + 81000, "value": "3 last\n  more"}


def test_the_last_records_precede_a_fault():
    done = run("tail", "-n2", "--quote", '"', stdin=b'a\nb\nc\n"d', status=2)
    assert done.stdout == b"b\nc\n"
    assert b"byte 6" in done.stderr
    assert "twice" in refusal("tail", "-n2", "--tail", 3)


def test_a_fault_near_the_end_does_not_cut_the_tail_short(write):
    lines = [b"%d~x\n" % i for i in range(20000)]
    first, last = write("a", b"".join(lines[:-5])), write("b", b"".join(lines[-5:]) + b"bad\n1~x\n")
    whole = write("c", b"".join(lines) + b"bad\n1~x\n")
    for paths in ([whole], [first, last]):
        done = run("tail", "-n5000", "-s~", "--header", 0, "--format", "text", *paths, status=2)
        assert done.stdout == b"".join(lines[-5000:])
