"""follow and flush-after. No test depends on how fast anything is, but for a limit on waiting."""

import contextlib
import gzip
import os
import select
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support import COMMAND, out, refusal

EVENTS = ["--starts-with", r"\d+ "]
QUICK = ["--flush-after", "0.02"]


def expect(pipe, wanted):
    got = b""
    while len(got) < len(wanted) and select.select([pipe], [], [], 60)[0]:
        if not (more := os.read(pipe.fileno(), len(wanted) - len(got))):
            break
        got += more
    assert got == wanted


@contextlib.contextmanager
def running(*arguments):
    """It must still be running at the end, and have printed nothing more."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([COMMAND, *map(str, arguments)], bufsize=0, **pipes) as process:
        try:
            yield process
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == -signal.SIGINT
            assert process.stdout.read() == b""
        finally:
            process.kill()


def add(path, text):
    with path.open("ab") as file:
        file.write(text)


def lines(start, stop):
    return b"".join(b"%d event\n" % i for i in range(start, stop))


@pytest.mark.parametrize(
    ("rule", "steps"),
    [
        (EVENTS, [(b"1 a\n b\n", b"1 a\n b"), (b" c\n", b" c"), (b"2 ", b""), (b"d\n", b"2 d")]),
        (["--paragraphs"], [(b"a\nb\n", b"a\nb"), (b"\nc\n\n", b"c")]),
        (["-d", "#", "--keep", "start"], [(b"#a", b"#a"), (b"#b\n", b"#b\n")]),
        (["-e", r"\n+"], [(b"a\n", b"a"), (b"b", b""), (b"c\n\n", b"bc")]),
        ([], [(b"a\n", b"a"), (b"b", b""), (b"c\n", b"bc")]),
        (["--xml", "r"], [(b"<r/>", b"<r/>"), (b"<r>\n", b""), (b"</r>", b"<r>\n</r>")]),
    ],
)
def test_a_silent_pipe_ends_only_a_record_that_the_next_would(rule, steps):
    with running("cat", *rule, *QUICK, "-o", ";") as process:
        for text, record in steps:
            process.stdin.write(text)
            if record:
                expect(process.stdout, record + b";")
            else:
                time.sleep(0.08)


def test_grep_does_not_hold_back_the_newest_error():
    with running("grep", "-B1", "ERROR", *EVENTS, *QUICK) as process:
        process.stdin.write(b"1 a\n2 b\n")
        process.stdin.write(b"3 ERROR\n  at x\n")
        expect(process.stdout, b"2 b\n3 ERROR\n  at x\n")


@pytest.mark.parametrize("count", [0, 2, 9000])
@pytest.mark.parametrize(
    ("start", "flags"), [(b"", []), (b"\xef\xbb\xbf", []), (b"", ["--encoding", "latin1"])]
)
def test_tail_goes_on_from_the_last_records(tmp_path, count, start, flags):
    (log := tmp_path / "log").write_bytes(start + lines(0, 9000))
    with running("tail", "-fn", count, *EVENTS, *QUICK, *flags, log) as process:
        expect(process.stdout, lines(9000 - count, 9000))
        # With nothing printed, only a new record shows that the old end has been found.
        while not count and not select.select([process.stdout], [], [], 0.1)[0]:
            add(log, b"9 waiting\n")
        add(log, b"1 new\n  more\n")
        while not count and (line := process.stdout.readline()) != b"1 new\n":
            assert line == b"9 waiting\n"
        expect(process.stdout, b"1 new\n" * bool(count) + b"  more\n")


def test_rotation_loses_nothing_even_while_the_output_is_full(tmp_path):
    (log := tmp_path / "log").write_bytes(b"")
    with running("cat", "-f", *EVENTS, *QUICK, log) as process:
        add(log, lines(0, 1))
        expect(process.stdout, lines(0, 1))
        for turn in range(5):
            with log.open("ab", buffering=0) as file:
                file.write(lines(1 + turn * 100000, turn * 100000 + 90000))
                for older in range(turn, 0, -1):
                    (tmp_path / f"log.{older}").rename(tmp_path / f"log.{older + 1}")
                log.rename(tmp_path / "log.1")
                log.touch()
                file.write(lines(turn * 100000 + 90000, turn * 100000 + 100001))
        add(log, lines(500001, 500002))
        expect(process.stdout, lines(1, 500002))
        assert not select.select([process.stderr], [], [], 0)[0]


def test_each_loss_is_warned_of_at_once(tmp_path):
    (log := tmp_path / "log").write_bytes(b"a\n")
    with running("tail", "-F", "--with", "number", log) as process:
        expect(process.stdout, b"1\ta\n")
        for text in [b"longer\n", b"b\n", b"c\n", b"", b"d\n"]:
            log.write_bytes(text)
            expect(process.stdout, b"1\t" + text if text else b"")
            if text != b"d\n":
                assert b"truncated" in process.stderr.readline()
        process.send_signal(signal.SIGSTOP)
        os.waitpid(process.pid, os.WUNTRACED)
        log.rename(tmp_path / "old")
        log.write_bytes(b"lost\n")
        log.unlink()
        log.write_bytes(b"e\n")
        process.send_signal(signal.SIGCONT)
        assert b"come and gone" in process.stderr.readline()
        expect(process.stdout, b"1\te\n")
        add(tmp_path / "old", b"late\n")
        assert b"has grown" in process.stderr.readline()


def test_rotations_behind_a_link_that_may_itself_move(tmp_path):
    link = tmp_path / "current"
    logs = [tmp_path / day / "log" for day in ("monday", "tuesday")]
    for log in logs:
        log.parent.mkdir()
        log.write_bytes(b"a\n")
    link.symlink_to(logs[0])
    with running("cat", "-f", link) as process:
        for log in logs:
            expect(process.stdout, b"a\n")
            process.send_signal(signal.SIGSTOP)
            os.waitpid(process.pid, os.WUNTRACED)
            for text in "bc":
                log.rename(log.with_name(f"before {text}"))
                log.write_text(text + "\n")
            process.send_signal(signal.SIGCONT)
            expect(process.stdout, b"b\nc\n")
            if log != logs[-1]:
                (tmp_path / "next").symlink_to(logs[-1])
                (tmp_path / "next").replace(link)
        assert not select.select([process.stderr], [], [], 0)[0]


def test_a_file_whose_size_is_untrue_is_read_once():
    with running("cat", "-f", "/proc/version") as process:
        expect(process.stdout, Path("/proc/version").read_bytes())
        time.sleep(0.1)


def test_half_a_row_at_the_end_does_not_cut_the_tail_short(tmp_path):
    rows = [b"%d~x\n" % i for i in range(20000)]
    (log := tmp_path / "log").write_bytes(b"".join(rows) + b"7")
    with running("tail", "-fn5000", "-s~", "--header", 0, "--format", "text", log) as process:
        expect(process.stdout, b"".join(rows[-5000:]))
        add(log, b"~y\n")
        expect(process.stdout, b"7~y\n")


def test_each_file_of_a_table_has_its_header(tmp_path):
    (log := tmp_path / "log").write_bytes(b"a,b\n" + b"1,2\n" * 20000)
    with running("tail", "-fn1", "-t", log) as process:
        expect(process.stdout, b"a,b\n1,2\n")
        (tmp_path / "new").write_bytes(b"b,a\n3,4\n")
        (tmp_path / "new").replace(log)
        expect(process.stdout, b"4,3\n")


def test_a_silent_file_is_waited_for_asleep_until_the_output_closes(tmp_path):
    (log := tmp_path / "log").write_bytes(b"a\n")
    with subprocess.Popen([COMMAND, "tail", "-f", log], stdout=subprocess.PIPE) as process:
        try:
            expect(process.stdout, b"a\n")
            status = Path(f"/proc/{process.pid}/io")
            before, began = int(status.read_text().split("syscr: ")[1].split()[0]), time.monotonic()
            time.sleep(0.3)
            reads = int(status.read_text().split("syscr: ")[1].split()[0]) - before
            assert reads < 200 * (time.monotonic() - began)
            process.stdout.close()
            assert process.wait(60) == 0
        finally:
            process.kill()


def test_it_ends_with_a_pipe_or_a_limit(tmp_path):
    assert out("tail", "-fn1", stdin=b"a\nb\n") == b"b\n"
    (log := tmp_path / "log").write_bytes(b"a\nb\n")
    assert out("grep", "--follow", "-m1", "b", log) == b"b\n"
    assert out("head", "-fn2", log) == b"a\nb\n"


def test_what_cannot_be_followed_is_refused(tmp_path):
    (log := tmp_path / "log").write_bytes(b"a\n")
    (packed := tmp_path / "packed").write_bytes(gzip.compress(b"a\n"))
    assert "one file" in refusal("tail", "-f", log, log)
    assert "plain text" in refusal("tail", "-f", packed)
    assert "plain text" in refusal("cat", *QUICK, stdin=packed.read_bytes())
    assert "never ends" in refusal("count", "-f", log)
    assert "no end" in refusal("cat", "-f", "--skip-footer", 1, log)
    assert "--follow" in refusal("grep", "-f", log, log)
    for bad in ["", ".", "-1", "1s", "1e3", "1000001", "9" * 30]:
        assert "seconds" in refusal("cat", "--flush-after", bad)
