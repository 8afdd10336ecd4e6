"""One gzip or zlib stream on several threads, as each tool writes it."""

import gzip
import random
import subprocess
import zlib
from pathlib import Path

import pytest

from support import out, run

LEVELS = {
    "gzip": range(1, 10),
    "gzip --rsyncable": [6],
    "pigz": range(10),
    "pigz --independent": [6],
    "pigz --zlib": [6],
    "igzip": range(4),
    "libdeflate-gzip": range(1, 13),
}
# The first mebibyte is never guessed, so it is one that is quick to compress.
HEAD = (b"-" * 1023 + b"\n") * 1024


@pytest.fixture(scope="module")
def text():
    rng = random.Random(1)
    words = [rng.randbytes(rng.randint(1, 5)).hex().encode() for _ in range(5000)]
    lines = (b" ".join(rng.choices(words, k=rng.randint(1, 20))) + b"\n" for _ in range(16000))
    return HEAD + b"".join(lines)


def copied(*arguments, **options):
    """A slice is some ten chunks, so these give many."""
    settings = ("-j3", "--chunk-size=16K", "--keep=end", "--encoding=bytes")
    return out("cat", *settings, *arguments, **options)


@pytest.mark.parametrize("tool", LEVELS)
def test_each_tool_at_each_level(tool, text, write):
    for level in LEVELS[tool]:
        line = [*tool.split(), f"-{level}", "-c"]
        stored = subprocess.run(line, input=text, capture_output=True, check=True).stdout
        assert copied(write(f"level-{level}", stored)) == text, level
        assert copied(stdin=stored) == text, level


def test_java_at_each_level(text, write, tmp_path):
    subprocess.run(["java", Path(__file__).with_name("Deflate.java"), write("a", text)], check=True)
    files = list(tmp_path.glob("a-*"))
    assert len(files) == 20
    for file in files:
        assert copied(file) == text, file.name


def test_many_members(text, write):
    parts = [text, b"short\n", text, b"", text[len(HEAD) :], text]
    stored = b"".join(gzip.compress(part, 1) + bytes(i % 2) for i, part in enumerate(parts))
    assert copied(write("a.gz", stored)) == b"".join(parts)


@pytest.mark.parametrize("level", [0, 6])
def test_gzip_inside_gzip_has_false_starts_everywhere(level, text, write):
    inner = zlib.compressobj(1, wbits=31, memLevel=3)
    whole = text + inner.compress(text * 3) + inner.flush() + text
    assert copied(write("a.gz", gzip.compress(whole, level))) == whole


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda data: data[:-6] + bytes([data[-6] ^ 1]) + data[-5:], "wrong checksum"),
        (lambda data: data[:-2] + bytes([data[-2] ^ 1]) + data[-1:], "wrong checksum"),
        (lambda data: data[:-3], "cut short"),
        (lambda data: data[: len(data) // 2], "cut short"),
        (lambda data: data + b"junk", "other bytes follow"),
    ],
)
def test_a_fault_after_guessed_text(change, cause, text, write):
    whole = text + text[len(HEAD) :] * 5
    file = write("a.gz", change(gzip.compress(whole, 1)))
    done = run("cat", "-j3", "--chunk-size=16K", file, status=2)
    assert cause in done.stderr.decode()
    assert len(done.stdout) > len(text)
    assert whole.startswith(done.stdout)


@pytest.mark.parametrize("seed", range(8))
def test_bad_files_keeps_the_same_records_on_any_threads(seed, text, write):
    rng = random.Random(seed)
    stored = bytearray(gzip.compress(text + text[len(HEAD) :] * 3, 1))
    at = rng.randrange(len(stored) // 2, len(stored) - 5000)
    size = 5000 if seed else 1
    stored[at : at + size] = rng.randbytes(size)
    settings = ("--bad-files=skip", "--delimiter=\n", "--encoding=bytes", write("a.gz", stored))
    alone = run("cat", "-j1", *settings)
    assert b"corrupt" in alone.stderr
    assert len(alone.stdout) > len(text)
    for chunk_size in ("16K", "50K"):
        assert out("cat", "-j3", f"--chunk-size={chunk_size}", *settings) == alone.stdout
