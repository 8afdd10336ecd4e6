import gzip
import os
import subprocess

import pytest

from support import COMMAND, out, refusal, run


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("count", "no/such/file"), "no/such/file: cannot open: No such file"),
        (("count", "/proc/self/mem"), "/proc/self/mem: byte 0: cannot read"),
        (("count", "no*match"), "nothing matches"),
        (("count", "-d", ""), "delimiter must not be empty"),
        (("count", "-d", "x" * 65537), "at most 65536 bytes"),
        (("count", "--delimeter", "x"), "no option --delimeter"),
        (("count", "-Z"), "no option -Z"),
        (("count", "-d"), "-d needs a value"),
        (("count", "-D", "linesepp=x"), 'unknown option "linesepp"'),
        (("count", "-d", r"\s+"), "for a regex, use -e"),
        (("count", "-d", r"\001"), r"write \x01"),
        (("count", "-d", "x", "--paragraphs"), "two rules"),
        (("count", "--paragraphs", "--keep", "end"), "keep does not go with paragraphs"),
        (("count", "-e", "x", "--quote", '"'), "quote does not go with regex"),
        (("count", "--eol"), "eol needs a delimiter"),
        (("count", "--open", "["), "open and close go together"),
        (("count", "--xml", "<page>"), "name alone"),
        (("count", "--max-length", "2G"), "from 0 to 2147483647"),
        (("count", "--range", "5:1"), "START:END"),
        (("count", "--range", "0:1", "-", "-"), "a range is of one file"),
        (("count", "--encoding", "klingon"), "unknown encoding"),
        (("count", "-e", "a(b"), "at byte 3 of the pattern: a(b <-- HERE"),
        (("count", "-e", r"a\Kb"), r"a <-- HERE \Kb"),
        (("count", "-e", "a(*SKIP)b"), "verbs"),
        (("cat", "--with", "size"), "the columns are"),
        (("cat", "--with", "value"), "columns that precede value"),
        (("cuont",), "unknown command"),
        (("grep",), "needs a pattern"),
        (("count", "/dev/zero"), "byte 0: the record that starts here is longer than 1073741824"),
        (("cat", "--max-length", "1M", "/dev/zero"), "raise max-length"),
    ],
)
def test_a_clear_error(arguments, cause):
    assert cause in refusal(*arguments, stdin=b"")


def test_option_names_in_any_spelling():
    for name in ("--skip_header=1", "--SkipHeader=1", "-Dskipheader=1"):
        assert out("cat", name, "--lineSep", r"\t", stdin=b"a\tb") == b"b\n"
    assert out("cat", "-d", "\\", stdin=b"a\\b") == b"a\nb\n"
    assert out("cat", "-D", r"delimiter=\n", stdin=rb"a\nb") == b"a\nb\n"


def test_records_before_an_error_are_printed_but_no_figure():
    data = b'a\nb\n"c\n'
    assert out("cat", "--quote", '"', stdin=data, status=2) == b"a\nb\n"
    assert out("count", "--quote", '"', stdin=data, status=2) == b""
    assert out("stats", "--quote", '"', stdin=data, status=2) == b""


@pytest.mark.parametrize("verb", ["cat", "count", "show", "stats"])
def test_a_full_disk(verb):
    with open("/dev/full", "wb") as full:
        done = subprocess.run([COMMAND, verb], input=b"a\n", stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 2
    assert b"No space left" in done.stderr


@pytest.mark.parametrize("mapped", ["true", "false"])
@pytest.mark.parametrize("lost", [20_000_000, 10])
def test_a_file_that_shrinks(write, mapped, lost):
    path = write("a", "some text\n" * 4_000_000)
    with subprocess.Popen(
        [COMMAND, "cat", f"--mmap={mapped}", path], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.read(1)
        os.truncate(path, 40_000_000 - lost)
        printed, complaint = process.communicate()
    assert process.returncode == 2
    assert os.fsencode(path) in complaint
    assert b"the file shrank" in complaint
    assert b"\0" not in printed


@pytest.mark.parametrize("option", ["--regex", "--starts-with", "--match", "--exclude"])
def test_endless_backtracking_is_an_error_and_not_no_match(option):
    assert "the regex gave up" in refusal("count", option, r"(a+)+\1[bc]", stdin=b"a" * 60 + b"\n")


def test_a_regex_that_needs_too_much():
    assert "the regex gave up" in refusal(
        "count", "--match", r"^((a)|(b))*\1c", stdin=b"ab" * 5_000_000 + b"-c"
    )
    assert "more than 16 MiB" in refusal("count", "-e", "<[^>]*+>", stdin=b"<" + b"a" * 70_000_000)
    assert out("count", "-e", "<(?:a|b)*>", stdin=b"x<" + b"a" * 1_048_000 + b">y") == b"2\n"


def test_ten_gibibytes_of_compressed_zeros(write):
    path = write("zeros.gz", gzip.compress(bytes(16 << 20)) * 640)
    assert "longer than 1073741824" in refusal("count", path)


@pytest.mark.parametrize(
    ("arguments", "data", "warning"),
    [
        (("-d", "||"), b"a,b\n", "the delimiter never occurs; check"),
        (("-d", r"\n\n"), b"a\r\n\r\nb", "this file has CRLF"),
        (("--starts-with", "z"), b"a\nb\n", "never occurs"),
        (("--xml", "r"), b"<d></d>", "an element of that name never occurs"),
        (("-d", "~"), b"a~\nb~\nc~\n", "set eol"),
        (("--xml", "r"), b'<?xml?><!-- <c> --><doc a="1"><r/></docs>', "<doc>, never closes"),
        (("--xml", "r"), b"<doc>" + b"<r/>" * 9000, "<doc>, never closes"),
        ((), "a line of text\n".encode("utf-16le"), "looks like UTF-16"),
        (("--max-length", 2, "--too-long", "skip"), b"aaa\nb\nccc\n", "skipped 2 records"),
        (("--max-length", 2, "--too-long", "truncate"), b"aaa\nb\n", "truncated 1 record "),
        (
            ("-D", "mapreduce.input.linerecordreader.line.maxlength=3"),
            b"aa\nb\n",
            "skipped 1 record",
        ),
        (("-d", "~", "--eol"), b"a~\nb~\n", None),
        (("-d", "~"), b"a~\nb~c~\nd", None),
        (("-d", "~"), b"", None),
        (("--quote", '"'), b'a,"b ""c"" d"\n', None),
        (("--xml", "r"), b"<doc>" + b"<r/>" * 9000 + b"</doc\n><!-- end -->", None),
        (("--xml", "r"), b"<r>b</r></d>", None),
    ],
    ids=lambda value: str(value)[:30],
)
@pytest.mark.parametrize("tuning", [(), ("--chunk-size", 1), ("--chunk-size", 23, "-j", 3)])
def test_warnings(arguments, data, warning, tuning):
    for verb in ("count", "cat"):
        said = run(verb, *arguments, *tuning, stdin=data).stderr.decode()
        assert (warning in said and said.count("warning") == 1) if warning else not said


def test_a_warning_about_many_files_is_counted(write):
    folder = [write(f"in/{i}", "abc") for i in range(10)][0].parent  # noqa: RUF015
    said = run("count", "-d", "|", folder).stderr.decode().splitlines()
    assert len(said) == 4
    assert "7 more files" in said[-1]
