"""grep's context and limits, which GNU grep has too."""

import json
import random
import subprocess

import pytest

from support import COMMAND, out, refusal, run, zipped

EVENTS = b"1 a\n  x\n2 b\n3 c\n  Timeout\n4 d\n5 e\n6 f\n7 Timeout\n"


def random_flags(rng):
    flags = [f"-{one}{rng.choice([0, 1, 2, 7, 500])}" for one in "ABCm" if rng.random() < 0.4]
    flags += [one for one in ("-v", "-n", "-i", "-F") if rng.random() < 0.3]
    return flags + rng.choices([[], ["-l"], ["-q"], ["-c"]], [6, 1, 1, 1])[0]


@pytest.mark.parametrize("seed", range(4))
def test_lines_agree_with_gnu_grep(tmp_path, seed):
    rng = random.Random(seed)
    for _ in range(60):
        names = [f"f{i}" for i in range(rng.randint(1, 3))]
        for name in names:
            weights = [rng.choice([0, 1, 5, 200]), 1, 30, 10]
            lines = rng.choices(["a hit", "HIT", "miss " * 9, ""], weights, k=rng.randrange(300))
            (tmp_path / name).write_text("\n".join(lines) + rng.choice(["", "\n"]))
        flags = random_flags(rng)
        if "-c" in flags:
            names = names[:1]
        with_path = "-c" not in flags and rng.random() < 0.5
        theirs = subprocess.run(
            ["grep", *flags, "-H" if with_path else "-h", "hit", *names],
            cwd=tmp_path,
            capture_output=True,
        )
        size = rng.choice([1, 7, 100, 1000, "1M"])
        line = ["grep", *flags, *["-H"] * with_path, "--chunk-size", size, "-j", rng.randint(1, 3)]
        ours = out(*line, "hit", *names, cwd=tmp_path, status=theirs.returncode)
        assert ours == (b"0\n" if {"-c", "-m0"} <= set(flags) else theirs.stdout), line


@pytest.mark.parametrize("size", [1, 5, "1M"])
def test_context_is_counted_in_records(size):
    line = ["grep", "--chunk-size", size, "-B1"]
    events = [*line, "Timeout", "--starts-with", r"\d"]
    assert out(*events, "-n", stdin=EVENTS) == b"2-2 b\n3:3 c\n  Timeout\n--\n6-6 f\n7:7 Timeout\n"
    assert out(*events, "--lacks", "b", "-m1", stdin=EVENTS) == b"1 a\n  x\n3 c\n  Timeout\n"
    found = out(*events, "-n", "--format", "jsonl", stdin=EVENTS).splitlines()
    assert [json.loads(one)["number"] for one in found] == [2, 3, 6, 7]
    for rule, wanted in [
        (["-d", ";"], b"b;X;--;d;X"),
        (["--regex", ";+"], b"b;X;--;d;X"),
        (["-d", ";", "--keep", "end"], b"b;X;--;d;X"),
        (["-d", ";", "--keep", "start"], b";b;X;--;d;X"),
    ]:
        assert out(*line, "X", *rule, stdin=b"a;b;X;c;d;X") == wanted


def test_a_table_has_context_as_text():
    table = b"id,name\n1,a\n2,b\n3,c\n4,d\n"
    assert out("grep", "-t", "-B1", "c", stdin=table) == b"id,name\n2,b\n3,c\n"
    assert out("grep", "-t", "-m1", "--format", "csv", "[bc]", stdin=table) == b"id,name\n2,b\n"
    assert "format to text" in refusal("grep", "-t", "-B1", "--format", "csv", "c", stdin=table)


def test_each_member_of_an_archive_is_a_file(tmp_path):
    (tmp_path / "a.zip").write_bytes(zipped({"p": "x1\nx2\n", "q": "y\n", "r": "y\nx3\nx4\n"}))
    assert out("grep", "-l", "x", "a.zip", cwd=tmp_path) == b"a.zip/p\na.zip/r\n"
    assert out("grep", "-m1", "-B1", "x", "a.zip", cwd=tmp_path) == b"x1\n--\ny\nx3\n"
    assert out("grep", "-m1", "-c", "x", "a.zip", cwd=tmp_path) == b"2\n"


@pytest.mark.parametrize("size", [3, "1M"])
def test_a_fault_past_the_last_match_is_not_seen(tmp_path, size):
    (tmp_path / "a").write_bytes(b"x\ny\n" + b"long" * 9 + b"\n")
    line = ["grep", "--max-length", 9, "--chunk-size", size, "x", tmp_path / "a", tmp_path / "a"]
    assert out(*line, "-m1") == b"x\nx\n"
    assert "longer than" in refusal(*line, "-m2")


@pytest.mark.parametrize("flags", [["-q"], ["-l"], ["-m1"], ["-m1", "-A1"], ["-m1", "-c"]])
def test_it_does_not_wait_for_a_pipe_once_it_has_enough(flags):
    line = [COMMAND, "grep", *flags, "x"]
    with subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as process:
        process.stdin.write(b"x\ny\n")
        process.stdin.flush()
        assert process.wait(60) == 0


def test_a_line_that_was_meant_for_gnu_grep_is_refused(tmp_path):
    (tmp_path / "app.log").write_bytes(EVENTS)
    for line in ["-e Timeout app.log", "-e Timeout", "-o Timeout app.log", "-r -e Timeout ."]:
        assert "not GNU grep's option" in refusal("grep", *line.split(), cwd=tmp_path)
    assert out("grep", "-ce", r"\n", ".", "app.log", cwd=tmp_path) == b"9\n"
    run("grep", "--regex", "Timeout", "app.log", cwd=tmp_path, status=1)
    assert "--with" in refusal("grep", "-n", "--with", "offset", "x")
