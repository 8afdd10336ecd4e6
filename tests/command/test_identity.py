"""A read gives the files that were listed, or fails."""

import fcntl
import os
import shutil
import signal
import subprocess

import pytest

from support import COMMAND, out

LINES = 400_000
# How many files are listed first: a later one has no head noted, and a much later one no status.
POSITIONS = [0, 40, 1100]


def log(letter, count=LINES):
    return b"".join(b"%s %07d\n" % (letter, i) for i in range(count))


def held_up(*arguments, meanwhile, **options):
    """Runs cat, which a full pipe holds up in its first large file while `meanwhile` runs."""
    line = [COMMAND, "cat", "-j1", *arguments]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen(line, **pipes, **options) as process:
        first = process.stdout.read(1)
        meanwhile()
        rest, errors = process.communicate(timeout=120)
    assert process.returncode == (2 if errors else 0)
    return first + rest, errors.decode()


def logs(write, position):
    """A folder in which a large file and `position` empty ones come before app.log."""
    folder = write("logs/0", log(b"a")).parent
    for i in range(position):
        (folder / f"1-{i}").touch()
    for name in ("app.log", "app.log.1", "app.log.2"):
        write(f"logs/{name}", f"this is {name}\n")
    return folder


def rotate(folder):
    (folder / "app.log.1").rename(folder / "app.log.2")
    (folder / "app.log").rename(folder / "app.log.1")
    (folder / "app.log").write_text("this is a new log\n")


def rename_over(folder):
    (folder / "app.log.2").rename(folder / "app.log")


def delete_and_create(folder):
    """Many file systems give the new file the old one's inode."""
    (folder / "app.log").unlink()
    (folder / "app.log").write_text("this is app.log\nand more\n")


def swap_the_folder(folder):
    shutil.copytree(folder, folder.with_name("new"))
    folder.rename(folder.with_name("old"))
    folder.with_name("new").rename(folder)


@pytest.mark.parametrize("position", POSITIONS)
@pytest.mark.parametrize("change", [rotate, rename_over, delete_and_create, swap_the_folder])
def test_a_file_that_is_replaced_before_its_turn(write, position, change):
    folder = logs(write, position)
    found, errors = held_up(folder, meanwhile=lambda: change(folder))
    assert found == log(b"a")
    assert "the file was replaced after it was listed" in errors


@pytest.mark.parametrize(
    ("position", "text"),
    [(0, ""), (0, "that is app.log\n"), (0, "a longer text than it had\n"), (40, "short\n")],
)
def test_a_file_that_is_rewritten_before_its_turn(write, position, text):
    folder = logs(write, position)
    found, errors = held_up(folder, meanwhile=lambda: (folder / "app.log").write_text(text))
    assert found == log(b"a")
    assert "app.log: byte 0: the file was rewritten after it was listed" in errors


@pytest.mark.parametrize("position", POSITIONS)
def test_appending_and_other_harmless_changes(write, position):
    folder = logs(write, position)

    def change():
        for name in ("0", "app.log"):
            with (folder / name).open("a") as file:
                file.write("more\n")
        (folder / "app.log.1").touch()
        (folder / "app.log.2").chmod(0o600)
        (folder / "new").touch()
        (folder / "0").unlink()

    rest = b"this is app.log\nmore\nthis is app.log.1\nthis is app.log.2\n"
    assert held_up(folder, meanwhile=change) == (log(b"a") + rest, "")


@pytest.mark.parametrize("mapped", ["true", "false"])
@pytest.mark.parametrize(
    ("mode", "new"),
    [
        ("r+b", lambda: log(b"b")),
        ("wb", lambda: log(b"b", LINES + 9)),
        ("wb", lambda: log(b"a", 1000) + log(b"b")),
        ("wb", lambda: log(b"a")[:-10]),
    ],
    ids=["in place", "regrown", "with the same head", "shorter"],
)
def test_a_file_that_is_rewritten_while_it_is_read(write, mapped, mode, new):
    path = write("a", log(b"a"))

    def rewrite():
        with path.open(mode) as file:
            file.write(new())

    found, errors = held_up(f"--mmap={mapped}", path, meanwhile=rewrite)
    assert "while it was being read" in errors
    # Mapped bytes can still change between their last check and their way out.
    assert mapped == "true" or log(b"a").startswith(found)


def test_the_working_directory_may_be_renamed(write, tmp_path):
    folder = logs(write, 0)
    found, errors = held_up(".", cwd=folder, meanwhile=lambda: folder.rename(tmp_path / "moved"))
    assert found.endswith(b"this is app.log.2\n")
    assert not errors


@pytest.mark.parametrize("count", [3, LINES])
def test_standard_input_is_read_once(write, count):
    with write("a", log(b"a", count)).open("rb") as file:
        line = [COMMAND, "count", "--by-file", "-", "-"]
        from_file = subprocess.check_output(line, stdin=file)
    assert from_file == out("count", "--by-file", "-", "-", stdin=log(b"a", count))
    assert from_file.startswith(b"%d\t" % count)


def test_a_file_under_a_lease_is_waited_for(write):
    path = write("a", "one\n")
    before = signal.signal(signal.SIGIO, lambda *_: None)
    descriptor = os.open(path, os.O_RDWR)
    try:
        fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_WRLCK)
        with subprocess.Popen([COMMAND, "cat", path], stdout=subprocess.PIPE) as process:
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(0.5)
            os.write(descriptor, b"one\ntwo\n")
            fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_UNLCK)
            assert process.stdout.read() == b"one\ntwo\n"
    finally:
        os.close(descriptor)
        signal.signal(signal.SIGIO, before)
