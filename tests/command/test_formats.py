"""Nested codecs, formats that are not text, and text that only starts like them."""

import bz2
import fcntl
import gzip
import lzma
import random
import select
import subprocess
import termios
import time
import zlib

import pytest

from support import COMMAND, out, refusal, run

TEXT = b"".join(b"%d %x\n" % (i, i * 2654435761 % 2**32) for i in range(90000))
SHORT = b"".join(TEXT.splitlines(keepends=True)[:100])


def through(*line):
    return lambda data: subprocess.run(line, input=data, capture_output=True, check=True).stdout


def hadoop_snappy(data):
    """Each block is one literal of up to 60 bytes."""
    blocks = (data[at : at + 60] for at in range(0, len(data), 60))
    return b"".join(
        len(one).to_bytes(4)
        + (len(one) + 2).to_bytes(4)
        + bytes([len(one), len(one) * 4 - 4])
        + one
        for one in blocks
    )


CODECS = {
    "gz": lambda data: gzip.compress(data, 1),
    "bgz": through("bgzip"),
    "bz2": lambda data: bz2.compress(data, 1),
    "xz": lambda data: lzma.compress(data, preset=0),
    "zst": through("zstd"),
    "lz4": through("lz4"),
    "zz": zlib.compress,
    "lzma": lambda data: lzma.compress(data, lzma.FORMAT_ALONE, preset=0),
    "legacy": through("lz4", "-l"),
    "snappy": hadoop_snappy,
}


def packed(extensions, data):
    for extension in extensions.split("."):
        data = CODECS[extension](data)
    return data


def in_ranges(path):
    size = path.stat().st_size
    edges = [0, 2, size // 3, size * 4 // 5, size]
    return [out("cat", "--range", f"{edges[i]}:{edges[i + 1]}", path) for i in range(4)]


def dribbled(data, first, *arguments):
    """Pipes `data` to cat, which has to read the first bytes by themselves."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([COMMAND, "cat", *arguments], bufsize=0, **pipes) as process:
        process.stdin.write(data[:first])
        while any(fcntl.ioctl(process.stdin, termios.FIONREAD, bytes(4))):
            time.sleep(0.001)
        return process.communicate(data[first:], timeout=120)


@pytest.mark.parametrize(
    "codecs",
    [
        *("zz", "lzma", "legacy", "gz.gz", "zst.gz", "gz.bz2", "bz2.gz", "bgz.bgz", "bz2.bz2"),
        *("zz.xz", "lzma.zst", "legacy.zz", "lz4.legacy", "xz.lzma", "gz.zst.bgz.bz2"),
    ],
)
def test_codecs_are_known_under_any_name_and_at_any_depth(write, codecs):
    data = packed(codecs, TEXT)
    path = write("a", data)
    assert in_ranges(path) == [TEXT, b"", b"", b""]
    assert out("cat", "-j3", "--chunk-size", 999, stdin=data) == TEXT
    assert dribbled(data, 1) == (TEXT, b"")
    assert out("count", write("empty", packed(codecs, b""))) == b"0\n"
    done = run("cat", write("cut", data[:-9]), status=2)
    assert b"cut short" in done.stderr
    assert TEXT.startswith(done.stdout)


@pytest.mark.parametrize("outer", ["gz", "bgz", "bz2", "zst"])
def test_an_inner_signature_may_span_members(write, outer):
    inner = packed("xz", TEXT)
    members = [inner[:0], inner[:1], inner[1:3], inner[3:]]
    path = write("a", b"".join(packed(outer, member) for member in members))
    assert in_ranges(path) == [TEXT, b"", b"", b""]


def test_a_fault_in_an_inner_codec_is_placed_in_the_file(write):
    inner = packed("bgz", TEXT) + bytes(3_000_000) + b"junk"
    path = write("a", packed("xz", inner))
    complaint = refusal("count", path)
    assert "other bytes follow the end of the gzip data" in complaint
    assert 0 < int(complaint.split("byte ")[1].split(":")[0]) <= path.stat().st_size


def test_an_inner_codec_may_be_known_by_its_extension(write):
    assert out("cat", write("a.snappy.gz", packed("snappy.gz", SHORT))) == SHORT
    assert out("cat", write("b.zst", packed("gz", SHORT))) == SHORT
    once = write("c.gz.gz", packed("gz", SHORT))
    assert "compressed only once, set compression" in refusal("cat", once)
    assert out("cat", "--compression", "gzip", once) == SHORT


def test_a_page_of_zeros_is_not_taken_for_empty_blocks(write):
    blocks = hadoop_snappy(SHORT)
    assert out("cat", write("a.snappy", bytes(4092) + blocks + bytes(4092))) == SHORT
    assert "zeros stand where" in refusal("count", write("b.snappy", blocks + bytes(4096)))
    assert "zeros stand where" in refusal("count", write("c.lz4", bytes(4096)))


def test_a_fifth_codec_is_refused():
    assert "more than 4 times" in refusal("cat", stdin=packed("gz.gz.gz.gz.gz", SHORT))


def test_a_named_codec_is_one_layer():
    inner = packed("xz", SHORT)
    for codec, extension in (("gzip", "gz"), ("lzma", "lzma"), ("lz4-legacy", "legacy")):
        found = out("cat", "--compression", codec, "--keep", "end", stdin=packed(extension, inner))
        assert found == inner


@pytest.mark.parametrize("level", range(10))
@pytest.mark.parametrize("text", [b"a\n", SHORT, TEXT, b"\n" * 2_000_000], ids=len)
def test_zlib_of_every_level(level, text):
    assert out("cat", stdin=zlib.compress(text, level) * 2) == text * 2


def test_legacy_lz4_of_several_blocks_and_files():
    data = packed("legacy", TEXT * 14) + packed("legacy", SHORT)
    assert out("cat", "-j3", stdin=data) == TEXT * 14 + SHORT


# The first bytes of files from each format's own tools.
NOT_TEXT = [
    ("compress", b"\x1f\x9d\x901\x14\xc8P0C\x01\r"),
    ("lzip", b'LZIP\x01\x0c\x00\x18\x82\x82\x8f"N\xf8'),
    ("Parquet", b"PAR1\x15\x04\x15\x30\x15\x2eL\x15\x06"),
    ("ORC", b"ORC\n\x0b\n\x03\x00\x00\x00\x12\x04\x08\x03P\x00"),
    ("ORC", b"ORC\x11\x00\x00\n\x06\x12\x04\x08\x03P\x00"),
    ("Avro", b'Obj\x01\x04\x14avro.codec\x08null\x16avro.schema\x10"string"\x00'),
    ("Arrow", b"ARROW1\x00\x00\xff\xff\xff\xff"),
    ("SequenceFile", b"SEQ\x06\x19org.apache.hadoop.io.Text"),
    ("SQLite", b"SQLite format 3\x00\x10\x00\x01\x01"),
    ("lz4-java", b"LZ4Block\x15\x06\x00\x00\x00\x06\x00\x00\x00"),
]


@pytest.mark.parametrize(("what", "data"), NOT_TEXT, ids=[what for what, _ in NOT_TEXT])
def test_other_formats_are_refused(write, what, data):
    for stored in (data, packed("gz", data), packed("bz2.zst", data)):
        done = run("cat", write("a", stored), status=2)
        assert (done.stdout, what in done.stderr.decode()) == (b"", True)
    assert what.encode() in dribbled(data, 2)[1]
    assert what.encode() in dribbled(packed("bgz", data[:2]) + packed("bgz", data[2:]), 58)[1]
    assert out("cat", "--keep", "end", "--compression", "none", stdin=data) == data


@pytest.mark.parametrize("name", ["a.br", "a.Z", "a.PARQUET", "a.lzma", "a.zz", "a.br.gz"])
def test_an_extension_is_believed(write, name):
    path = write(name, packed("gz", SHORT) if name.endswith("gz") else SHORT)
    assert "set compression to" in refusal("cat", path)


LOOK_ALIKES = [
    *(b"ORC\n", b"ORCHID\n", b"ORC\x01a\x02b\n", b"ORC\x00elf\x00\n", b"PAR1\n", b"PAR1,PAR2\n"),
    *(b"Obj\n", b"Obj\x01\n", b"Obj\x01name\x01\n", b"x^\n", b"x^2 + y^2\n", b"x\x01y\n", b"]\n"),
    *(b"H\r\n", b"HK,7\n", b"8\n", b"SEQ\n", b"LZIP\x01a\n", b"LZ4Block\n", b"PK\n", b"\n"),
    "xڀ\n".encode(),
    b"a" * 257 + b"ustar\x0000\n",
]


@pytest.mark.parametrize("line", LOOK_ALIKES, ids=lambda line: repr(line[:12]))
def test_text_that_starts_like_a_format_is_text(write, line):
    for text in (line, line + SHORT, line * 600):
        paths = write("a.z", text), write("a.gz", packed("gz", text))
        assert out("cat", "--keep", "end", *paths) == text * 2


@pytest.mark.parametrize("line", LOOK_ALIKES, ids=lambda line: repr(line[:12]))
@pytest.mark.parametrize("compressed", [False, True])
def test_such_text_is_not_held_up_in_a_pipe(line, compressed):
    stream = zlib.compressobj(wbits=31)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen([COMMAND, "cat", "--keep", "end"], **pipes) as process:
        if compressed:
            process.stdin.write(stream.compress(line) + stream.flush(zlib.Z_FULL_FLUSH))
        else:
            process.stdin.write(line)
        assert select.select([process.stdout], [], [], 30)[0]
        assert process.communicate(stream.flush() if compressed else b"")[0] == line
    assert process.returncode == 0


def test_no_text_after_a_zlib_header_is_taken_for_zlib(write, tmp_path):
    rng = random.Random(1)
    alphabets = [b"ab \n", b"0123456789,\n", b"ab\x01\x02\n", b"caf\xe9 \n", bytes(range(32, 127))]
    texts = [
        rng.choice([b"x^", b"x\x01", b"HK", b"hC", b"XG", b"(S", b"8O", b"H\r"])
        + bytes(rng.choices(rng.choice(alphabets), k=rng.choice([1, 9, 60, 700])))
        + b"\n"
        for _ in range(3000)
    ]
    for i, text in enumerate(texts):
        write(f"in/{i:04}", text)
    assert out("cat", "--keep", "end", tmp_path / "in") == b"".join(texts)


@pytest.mark.parametrize("codecs", ["gz", "bgz", "bz2", "xz", "zst", "lz4", "zz", "gz.gz"])
@pytest.mark.parametrize("width", [4, 2500])
def test_an_early_stop_meets_a_checksum_that_is_near(write, codecs, width):
    rng = random.Random(width)
    text = b"".join(rng.randbytes(width).hex().encode() + b"\n" for _ in range(100))
    data = bytearray(packed(codecs, text))
    if codecs == "gz":  # in a stored block, only the checksum can tell
        data = bytearray(gzip.compress(text, 0))
    data[min(len(data) // 2, 2000)] ^= 1
    path = write("a", data)
    for arguments in (["-n", 1], ["-n", 100], ["-n", 100, "--chunk-size", 1]):
        assert out("head", *arguments, path, status=2) == b""
        if len(data) < select.PIPE_BUF:
            assert out("head", *arguments, stdin=bytes(data), status=2) == b""


def test_an_early_stop_leaves_a_large_file_undecoded(write):
    data = gzip.compress(TEXT * 3, 0)
    assert out("head", "-n", 100, write("a", data[:-5] + b"wrong")) == SHORT
