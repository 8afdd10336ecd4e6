"""Past the sizes where 32 bits run out. Sparse files keep these cheap."""

import os
import subprocess

from support import COMMAND, out, refusal, rows, values

GIB = 1 << 30


def sparse(path, size, tail=b""):
    with path.open("wb") as file:
        file.truncate(size)
        file.seek(size)
        file.write(tail)
    return path


def test_more_than_four_gibibytes_and_four_billion_records(tmp_path):
    size = 4 * GIB + 5
    path = sparse(tmp_path / "a", size, b"last")
    assert out("count", "-d", r"\0", path) == b"%d\n" % (size + 1)
    assert (
        out("cat", "-d", r"\0", "--range", f"{size}:", "--with", "offset", path)
        == b"%d\tlast\n" % size
    )
    shown = out("cat", "-d", r"\0", "--skip-header", size, "--with", "number", path)
    assert shown == b"%d\tlast\n" % (size + 1)
    assert out(
        "cat", "-ds", "--max-length", 3, "--too-long", "truncate", "--with", "offset", path
    ) == b"0\t\0\0\0\n%d\tt\n" % (size + 3)
    path.unlink()


def test_a_record_of_one_gibibyte(tmp_path):
    path = sparse(tmp_path / "a", GIB, b"\nb")
    with subprocess.Popen(
        [COMMAND, "cat", "--mmap=false", path], stdout=subprocess.PIPE
    ) as process:
        assert subprocess.check_output(["wc", "-c"], stdin=process.stdout) == b"%d\n" % (GIB + 3)
    assert process.returncode == 0
    os.truncate(path, 0)
    assert "longer than" in refusal("count", sparse(path, GIB + 1, b"\nb"))
    path.unlink()


def test_many_more_threads_than_cores(write):
    records = rows(100000)
    assert values("-d||", "-j64", "--chunk-size", "4K", write("a", "||".join(records))) == records


def test_input_that_defeats_every_guess(write):
    field = '"' + 'text,"",more\n' * 400000 + '"'
    assert values("--quote", '"', "-j3", write("a", field + "\nz")) == [field, "z"]
    section = "<r/><![CDATA[" + "<r>a</r>" * 600000 + "]]><r>z</r>"
    assert values("--xml", "r", "-j3", write("b", section)) == ["<r/>", "<r>z</r>"]
    assert out("count", "-d||", "-j3", write("c", "a" + "|" * 9_000_001)) == b"4500001\n"
    long = "a" * 3000 + "b" + "a" * 3000
    assert (
        out("count", "-d", long, write("d", ("a" * 2999 + "b") * 2000 + "a" + long + "z")) == b"2\n"
    )
