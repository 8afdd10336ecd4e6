import os
import subprocess

import pytest

from support import COMMAND, out, refusal

LINES = b"ab\nac\nbc\nabc\nd\n"


@pytest.mark.parametrize(
    ("arguments", "printed"),
    [
        (("cat", "--exclude", "a", "--exclude", "b"), b"d\n"),
        (("cat", "--contains", "a", "-Dcontains=b", "--Contains=c"), b"abc\n"),
        (("cat", "--lacks", "a", "--lacks", r"\x64"), b"bc\n"),
        (("grep", "a", "--match", "b"), b"ab\nabc\n"),
        (("grep", "-F", "a", "--contains", "c"), b"ac\nabc\n"),
        (("grep", "-v", "a", "--exclude", "d"), b"bc\n"),
        (("grep", "-viF", "A", "--lacks", "B"), b"d\n"),
        (("grep", "--color=always", "c$", "--match", "^b"), b"b\x1b[1;31mc\x1b[0m\n"),
    ],
)
def test_all_filters_apply(arguments, printed):
    assert out(*arguments, stdin=LINES) == printed


def test_a_fixed_pattern_may_be_any_bytes():
    assert out("grep", "-F", b"\xff", stdin=b"a\xff\nb\n") == b"a\xff\n"
    assert out("grep", "-vF", b"\xff", stdin=b"a\xff\nb\n") == b"b\n"


@pytest.mark.parametrize(
    "arguments",
    [
        ("cat", "-d", "a", "-d", "b"),
        ("cat", "-d", "a", "--lineSep", "b"),
        ("cat", "-d", "a", "-D", "textinputformat.record.delimiter=b"),
        ("cat", "--trim", "--trim=false"),
        ("cat", "-o", "a", "--output-delimiter", "b"),
        ("cat", "--with", "path", "--with", "number"),
        ("count", "--format", "text", "--format", "jsonl"),
        ("head", "-n", 10, "--records", 2),
        ("show", "--truncate", 0, "--truncate", 1),
        ("grep", "a", "--color", "never", "--color", "always"),
        ("split", "--to", "a", "--to", "b"),
        ("split", "--to", "a", "--header", 0, "--header", 1),
    ],
    ids=str,
)
def test_two_values_for_one_option_are_refused(arguments, tmp_path):
    assert "is given twice" in refusal(*arguments, cwd=tmp_path)
    assert not list(tmp_path.iterdir())


def test_one_value_may_be_given_twice_in_any_spelling():
    twice = ("-d|", r"--lineSep=\x7c", "-n1K", "-n1024", "-o,", "-o", r"\x2c", "--trim", "--trim")
    assert out("head", *twice, stdin=b"a | b") == b"a,b,"
    assert out("count", "--format=JSONL", "--format=jsonl", stdin=b"a") == b'{"count":1}\n'


def test_zero_is_taken_only_where_it_has_a_meaning(tmp_path):
    assert out("head", "-n0", stdin=LINES) == b""
    for option in ("--size", "--records", "--parts"):
        assert "a number from 1" in refusal("split", option, 0, "--to", tmp_path)


def test_each_command_takes_the_writing_options_that_its_help_lists():
    assert b"--suffix" in out("split", "--help")
    assert b"|zstd|" in out("split", "--help").split(b"--compress ")[1].split(b"\n")[0]
    for command, option in (("cat", "--suffix"), ("count", "--with"), ("split", "--overwrite")):
        assert option.encode() not in out(command, "--help")
        assert f"no option {option}" in refusal(command, f"{option}=x")


def test_another_commands_option_is_not_taken_for_a_short_form():
    for line in (["--compress", "gzip"], ["--compress=gzip"], ["--to", "skip"]):
        assert f"cat has no option {line[0].split('=')[0]};" in refusal("cat", *line)
    assert out("cat", "--delim", "|", "--output-d=,", stdin=b"a|b") == b"a,b,"


@pytest.mark.parametrize("flag", ["-c", "-l"])
def test_greps_counts_and_paths_are_text_or_jsonl(flag):
    assert f"grep {flag} takes the format" in refusal("grep", flag, "--format", "json", "a")


def test_no_file_takes_the_place_of_a_closed_stream(write):
    log = write("log", "a\n")
    line = ["sh", "-c", 'exec "$0" cat -f "$1" <&- 2>&-', COMMAND, log]
    with subprocess.Popen(line, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout.readline() == b"a\n"
            assert [os.readlink(f"/proc/{process.pid}/fd/{i}") for i in (0, 2)] == ["/", "/"]
        finally:
            process.kill()
    done = subprocess.run(["sh", "-c", '"$0" count "$1" - <&-', COMMAND, log], capture_output=True)
    assert (done.returncode, done.stdout) == (2, b"") and b"(standard input)" in done.stderr
