import bz2
import fcntl
import json
import os
import pty
import re
import select
import subprocess
import sys
import time

import pytest

from support import COMMAND, out, refusal, rows, run, values

LOG = b"2031-01-01 ok\r\n2031-01-02 Boom\r\n\tat x\r\n2031-01-03 boom again"


def on_terminal(*arguments, stream="stdout", feed=None):
    master, slave = pty.openpty()
    streams = {"stdout": subprocess.DEVNULL, stream: slave}
    process = subprocess.Popen([COMMAND, *map(str, arguments)], stdin=subprocess.PIPE, **streams)
    os.close(slave)
    if feed:
        feed(process.stdin, master)
    process.stdin.close()
    shown = b""
    try:
        while more := os.read(master, 4096):
            shown += more
    except OSError:
        pass
    assert process.wait() == 0
    os.close(master)
    return shown


def peak_memory(*arguments, cwd):
    """By way of a small process, since a child's figure starts at its parent's."""
    script = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    line = [sys.executable, "-c", script, COMMAND, *arguments]
    return int(subprocess.check_output(line, cwd=cwd)) << 10


def test_columns_come_in_the_order_given(write):
    path = write("a.txt", "aXbXcXd")
    assert (
        out("cat", "-d", "X", "--with", "offset,number", path)
        == b"0\t1\ta\n2\t2\tb\n4\t3\tc\n6\t4\td\n"
    )
    assert (
        out("head", path, "-n1", "-dX", "--with", "path", "-o", r"\u20ac\0")
        == f"{path}\ta€\0".encode()
    )
    assert out("cat", "-dX", "--keep", "end", path) == b"aXbXcXd"


def test_numbers_of_any_width():
    lines = out("cat", "--with", "number,offset", stdin=b"\n" * 120000).splitlines()
    assert lines == [b"%d\t%d\t" % (i + 1, i) for i in range(120000)]


@pytest.mark.parametrize("separator", ["\n", "<>", "a separator of more than sixteen bytes"])
@pytest.mark.parametrize("delimiter", ["\x01", "||"])
def test_large_output_is_exact(write, delimiter, separator):
    records = [*rows(40000), "y" * 700000, ""]
    path = write("a.txt", "".join(record + delimiter for record in records))
    assert out("cat", "-d", delimiter, "-o", separator, path).decode() == "".join(
        r + separator for r in records
    )
    assert values("-d", delimiter, path) == records


def test_json_keeps_any_text_as_text(write):
    text = "".join(map(chr, range(0x250))).replace("|", "") + '\u2028"\\😀'
    path = write('new\nline "quoted" \\ é.txt', "|".join([text, text[::-1]]))
    lines = out("cat", "-d", "|", "--format", "jsonl", "--with", "path,offset", path).split(b"\n")
    assert json.loads(lines[0]) == {"path": str(path), "offset": 0, "value": text}
    assert json.loads(lines[1])["value"] == text[::-1]
    assert json.loads(out("count", "--by-file", "--format", "jsonl", "-d|", path)) == {
        "path": str(path),
        "count": 2,
    }
    assert out("count", "--by-file", "-d|", path).count(b"\n") == 1


def test_json_refuses_or_replaces_invalid_text(write):
    data = b"fine\nbad \xe2\x82 \xff\n"
    done = run("cat", "--format", "jsonl", stdin=data, status=2)
    assert done.stdout == b'{"value":"fine"}\n'
    assert b"byte 9: this is not valid UTF-8; set encoding" in done.stderr
    assert values("--errors", "replace", stdin=data) == data.decode(errors="replace").splitlines()


def test_a_path_has_one_spelling_as_text(write):
    path = write(os.fsdecode(b"caf\xe9 \xe2\x82 \xc2\x85\xc3\xa9"), "a\n")
    wanted = f"{path.parent}/caf\\xe9 \\xe2\\x82 \x85é"
    for line in (("cat", "--with", "path"), ("count", "--by-file")):
        assert json.loads(out(*line, "--format", "jsonl", path))["path"] == wanted
        assert os.fsencode(path) in out(*line, path)


def test_show_is_laid_out_as_sparks():
    data = "a|b\nc\x1b[2J|中文|" + "y" * 30 + "|more"
    assert out("show", "-d|", "-n4", stdin=data.encode()).decode().splitlines() == [
        "+--------------------+",
        "|               value|",
        "+--------------------+",
        "|                   a|",
        r"|         b\nc\x1b[2J|",
        "|                中文|",
        "|yyyyyyyyyyyyyyyyy...|",
        "+--------------------+",
        "only showing top 4 rows",
    ]
    assert b"|1     |a    |" in out("show", "--truncate", 0, "--with", "number", stdin=b"a\n")


def test_stats():
    figures = json.loads(out("stats", "--format", "jsonl", stdin=b"\na\nbbb\ncc\n"))
    histogram = [(row["from"], row["to"], row["records"]) for row in figures.pop("histogram")]
    assert figures == {"records": 4, "bytes": 6, "shortest": 0, "mean": 1.5, "longest": 3}
    assert histogram == [(0, 0, 1), (1, 1, 1), (2, 3, 2)]
    assert out("stats").startswith(b"records   0\n")


def test_grep_options_and_status():
    events = ("--starts-with", r"\d{4}-")
    assert out("grep", "at x", *events, stdin=LOG) == b"2031-01-02 Boom\r\n\tat x\r\n"
    assert out("grep", "-ic", "BOOM", *events, stdin=LOG) == b"2\n"
    assert (
        out("grep", "-v", "-F", "at x", *events, stdin=LOG)
        == b"2031-01-01 ok\r\n2031-01-03 boom again\n"
    )
    assert out("grep", "-vF", "a.[", stdin=b"a.[\nab[\n") == b"ab[\n"
    assert out("grep", "-iF", "É", stdin="é\ne\n".encode()) == "é\n".encode()
    assert out("grep", "-F", "o.m", stdin=LOG, status=1) == b""
    assert out("grep", "-c", "nothing", stdin=LOG, status=1) == b"0\n"


@pytest.mark.parametrize(
    ("rule", "first", "second"),
    [
        ((), "a\rx\n\nb", "\nc\r\n"),
        (("-d", "||"), "a||x|||b", "c||"),
        (("-d", "~", "--eol"), "a~x~\n\nb~\r", "c"),
        (("-e", r";+"), "a;;x;b", "c;"),
        (("-e", "^>", "--keep", "start"), ">a\n>x\n>b\n", ">c\n"),
        (("--paragraphs",), "a\r\na\r\n\r\nx\n \nb", "c\n"),
        (("--starts-with", r"\S"), "a\n a\nx\nb", "c\n"),
        (("--quote", '"'), '"a\n"\nx\nb', "c"),
        (("--open", "[", "--close", "]"), "[a] [x] [b]", "[c]"),
        (("--xml", "r"), "<d><r>a</r><r>x</r><r k='b'/></d>", "<r>c</r>"),
    ],
)
@pytest.mark.parametrize("chunk_size", [1, 1000])
def test_greps_output_reads_back(write, rule, first, second, chunk_size):
    paths = [write("1", first), write("2", second)]
    wanted = [value for value in values(*rule, *paths) if "x" not in value]
    assert len(wanted) >= 3
    printed = out("grep", "-v", "x", "--chunk-size", chunk_size, *rule, *paths)
    assert values(*rule, stdin=printed) == wanted


@pytest.mark.parametrize("every", [1, 3, 200])
def test_grep_keeps_each_lines_own_end(write, every):
    endings = ["\n", "\r\n", "\r"]
    lines = [
        f"{i} {'some words' if i % every else 'a needle'}{endings[i % 7 % 3]}"
        for i in range(200000)
    ]
    path = write("a", "".join(lines))
    for pattern in (("-F", "needle"), (r"ne\w+", "--chunk-size", 999)):
        assert out("grep", *pattern, path).decode() == "".join(lines[::every])
    assert out("grep", "-c", "needle", "--with", "number", path) == b"%d\n" % len(lines[::every])


@pytest.mark.parametrize(
    "pattern", ["A", "ab", "Task", "a@b", "[1]", "caf\xe9s", "abcdefghiJ", "b" * 70]
)
@pytest.mark.parametrize("odd", ["", "ta\u017f\u212a"])
def test_ignoring_case(write, pattern, odd):
    near_miss = "".join(c if c.isalpha() else chr(ord(c) ^ 0x20) for c in pattern)
    forms = [pattern, pattern.upper(), pattern.swapcase(), pattern[:-1], near_miss, odd, "-" * 900]
    lines = [f"<{forms[i * i % 13 % 7]}> {forms[i % 7]}" for i in range(3000)]
    wanted = [line for line in lines if re.search(re.escape(pattern), line, re.IGNORECASE)]
    path = write("a", "\n".join(lines))
    assert values("-i", "--contains", pattern, path) == wanted
    assert values("-i", "--match", re.escape(pattern) + ".?", path) == wanted
    assert len(values("-i", "--exclude", re.escape(pattern), path)) == len(lines) - len(wanted)


def test_a_terminal_gets_colour_but_no_control_characters(write):
    path = write("a", "one \x1b]0;title\x07 two\n")
    assert on_terminal("cat", path) == b"one \\x1b]0;title\\a two\r\n"
    assert on_terminal("grep", "t.o", path).endswith(b" \x1b[1;31mtwo\x1b[0m\r\n")
    assert out("grep", "two", path) == path.read_bytes()
    assert out("grep", "--color", "always", "-F", "b", stdin=b"abc\n") == b"a\x1b[1;31mb\x1b[0mc\n"


def test_errors_escape_control_characters(tmp_path):
    assert r"\x1bc\n: cannot open" in refusal("count", tmp_path / "\x1bc\n")


def test_long_work_shows_progress():
    def feed(pipe, terminal):
        pipe.write(b"a\nb\n")
        pipe.flush()
        assert select.select([terminal], [], [], 30)[0]
        time.sleep(0.2)

    assert b"MiB  2 records" in on_terminal("count", stream="stderr", feed=feed)


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize(
    ("rule", "piece"),
    [((), b"a\n"), (("-d", "||"), b"a||"), (("-e", ";"), b"a;"), (("--paragraphs",), b"a\n\n")],
)
def test_a_slow_pipes_records_come_as_they_arrive(threads, rule, piece):
    line = [COMMAND, "head", "-n", "20", "-j", str(threads), *rule]
    with subprocess.Popen(
        line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
    ) as process:
        for _ in range(20):
            process.stdin.write(piece)
            assert select.select([process.stdout], [], [], 30)[0]
            assert process.stdout.read(2) == b"a\n"
        assert process.wait(30) == 0  # with its input still open


def test_a_reader_that_leaves_ends_the_command_quietly(write):
    path = write("a", "line\n" * 3000000)
    done = subprocess.run(
        ["bash", "-o", "pipefail", "-c", '"$0" cat "$1" | head -1', COMMAND, path],
        capture_output=True,
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, b"line\n", b"")


def test_json_on_a_terminal_has_no_control_characters_either(write):
    shown = on_terminal("cat", "--format", "jsonl", write("a", "é\x9b2J\x1b\u202e"))
    assert shown.decode() == '{"value":"é\\u009b2J\\u001b\\u202e"}\r\n'


@pytest.mark.parametrize("verb", [("cat",), ("head",), ("grep", "7")])
@pytest.mark.parametrize("way", ["file", "link", "directory", "large directory", "descriptor"])
def test_an_input_that_is_the_output_is_refused(write, verb, way):
    path = write("d/hits", "7\n")
    for i in range(3000 if way == "large directory" else 1):
        write(f"d/a{i}", "77\n")
    link = path.parent.parent / "link"
    link.symlink_to(path)
    operand = {"file": path, "link": link, "descriptor": "-"}.get(way, path.parent)
    with path.open("ab") as output, path.open("rb") as source:
        line = [COMMAND, *verb, operand]
        done = subprocess.run(line, stdin=source, stdout=output, stderr=subprocess.PIPE)
    assert done.returncode == 2
    assert b"this input is also the output" in done.stderr
    assert path.read_text() == "7\n"


def is_asleep(process):
    with open(f"/proc/{process.pid}/stat") as status:
        return status.read().rpartition(")")[2].split()[0] == "S"


@pytest.mark.parametrize(
    ("line", "stream"),
    [
        (("cat",), "stdout"),
        (("count", "--by-file"), "stdout"),
        (("show",), "stdout"),
        (("stats",), "stdout"),
        (("cat", "--help"), "stdout"),
        (("count", "-d|"), "stderr"),
        (("count", "--nonsense"), "stderr"),
    ],
)
def test_a_full_pipe_that_does_not_block_is_waited_for(write, line, stream):
    line = [COMMAND, *line, write("a", "a\nb\n")]
    wanted = subprocess.run(line, capture_output=True)
    reading, writing = os.pipe()
    os.set_blocking(writing, False)
    size = fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, 1 << 20)
    assert os.write(writing, bytes(size)) == size
    with subprocess.Popen(line, **{"stdout": subprocess.DEVNULL, stream: writing}) as process:
        os.close(writing)
        while process.poll() is None and not is_asleep(process):
            time.sleep(0.01)
        with open(reading, "rb") as pipe:
            printed = pipe.read()[size:]
    assert printed
    assert (process.returncode, printed) == (wanted.returncode, getattr(wanted, stream))


@pytest.mark.parametrize(
    ("rule", "files", "printed"),
    [
        (("--keep", "end"), ["a\nb", "c"], "a\nb\nc"),
        (("--keep", "end"), ["a\r", "\nc\n"], "a\r\n\nc\n"),
        (("--keep", "end", "--lacks", "x"), ["a\rx\n\nc"], "a\r\n\nc"),
        (("--keep", "end", "--trim"), ["a \n b\n"], "a\nb"),
        (("--keep", "end", "-d||"), ["a||b", "c||", "d"], "a||b||c||d"),
        (("--keep", "end", "-d|", "--escape", "\\"), ["a\\|", "c"], "a\\||c"),
        (("--keep", "end", "-d~", "--eol"), ["a~\nb", "\nc~", "d"], "a~\nb~\n\nc~d"),
        (("--keep", "end", "-d|", "--max-length=2", "--too-long=truncate"), ["abc|d|"], "ab|d|"),
        (("--keep", "start", "-d>"), ["a>b", "c>d", ">e"], "a>b>c>d>e"),
    ],
)
@pytest.mark.parametrize("verb", [("cat",), ("head",), ("grep", "^"), ("cat", "--chunk-size=1")])
def test_a_record_that_lacks_its_kept_delimiter_is_not_fused(write, verb, rule, files, printed):
    paths = [write(str(i), text) for i, text in enumerate(files)]
    assert out(*verb, *rule, *paths).decode() == printed


def test_grep_supplies_a_match_of_the_regex_or_says_that_it_has_none(write):
    assert out("grep", ".", "-e;+", write("1", "a"), write("2", "b;;c")) == b"a;;b;;c"
    assert b"a line end stands" in run("grep", ".", "-e;+", write("1", "a"), write("2", "b")).stderr


def test_grep_leaves_out_the_padding_between_records():
    assert out("grep", "a", "--starts-with", "x", stdin=b"xa\r\n\0\0xb\n") == b"xa\r\n"


def test_what_a_batch_cannot_hold_at_once_comes_in_order(write):
    path = write("a", "".join(f"{i}\n" for i in range(30000)))
    separator = "-" * 1000
    wanted = [f"{path}\t{i + 1}\t{i}" for i in range(30000)]
    assert out("cat", "--with", "path,number", "-o", separator, path).decode() == "".join(
        row + separator for row in wanted
    )
    assert out("cat", "-o", separator, path).decode().split(separator)[:-1] == [
        str(i) for i in range(30000)
    ]


@pytest.mark.parametrize(
    "line",
    [
        ("cat", "--with", "path,number,offset"),
        ("cat", "--with", "path,number,offset", "--format", "jsonl"),
        ("cat", "-o", "-" * 1000),
        ("grep", "^", "--with", "path"),
        ("head", "-n1", "--with", "path,number,offset", "--format", "jsonl"),
        ("head", "-n1G", "--with", "path"),
        ("split", "--with", "path,number", "-o|", "--compress", "lz4", "--to", "parts"),
    ],
    ids=lambda line: " ".join(line)[:50],
)
def test_memory_does_not_follow_what_is_added_to_each_record(write, tmp_path, line):
    path = write(("d" * 250 + "/") * 4 + "a.bz2", bz2.compress(b"\n" * 1_500_000))
    assert peak_memory(*line, "-j2", path, cwd=tmp_path) < 256 << 20


def test_memory_for_bzip2_blocks_of_many_megabytes(write, tmp_path) -> None:
    small, medium, large = (bz2.compress(b"\n" * size * 10**6) for size in (20, 31, 45))
    path = write("a.bz2", (small + medium + large + medium + small + large + large) * 8)
    assert peak_memory("count", "-j2", path, cwd=tmp_path) < 256 << 20


def test_memory_for_what_is_added_does_not_follow_the_threads(write, tmp_path):
    path = write("a", "record.\n" * 2_000_000)
    assert peak_memory("cat", "-o", "-" * 300, "-j64", path, cwd=tmp_path) < 100 << 20
