import bz2
import gzip
import lzma
import os
import random
import resource
import select
import subprocess
import zlib

import pytest

from support import COMMAND, out, refusal, rows, run, values

RECORDS = rows(60000)
TEXT = "||".join(RECORDS).encode()


@pytest.fixture
def tree(write, tmp_path):
    names = [
        "b",
        "a10",
        "a2",
        "B",
        "é",
        "with space",
        "[x]",
        "c,d",
        "_SUCCESS",
        ".b.crc",
        "e._COPYING_",
    ]
    for name in names:
        write(f"flat/{name}", f"{name}\n")
    for name in ("k=1/part-0", "k=2/part-0", "_temporary/part-0", "top"):
        write(f"deep/{name}", f"{name}\n")
    return tmp_path


@pytest.mark.parametrize(
    ("path", "wanted"),
    [
        ("flat", ["B", "[x]", "a10", "a2", "b", "c,d", "with space", "é"]),
        ("flat/?", ["B", "b", "é"]),
        ("flat/[^a-c]", ["B", "é"]),
        ("flat/{b,a*,a2}", ["a10", "a2", "b"]),
        ("flat/[x]", ["[x]"]),
        (r"flat/\[*", ["[x]"]),
        ("flat/c,d", ["c,d"]),
        ("flat/b,flat/a{2,10},flat/b", ["b", "a10", "a2", "b"]),
        ("flat/_SUCCESS", ["_SUCCESS"]),
        ("deep/*/part-*", ["k=1/part-0", "k=2/part-0"]),
        ("deep/*", ["k=1/part-0", "k=2/part-0", "top"]),
        ("deep/_temporary/*", ["_temporary/part-0"]),
    ],
)
def test_paths(tree, path, wanted):
    assert values(path, cwd=tree) == wanted


def test_subdirectories_and_links(tree):
    (tree / "deep/plain").mkdir()
    assert "set recursive" in refusal("cat", tree / "deep")
    (tree / "deep/k=1/up").symlink_to("..")
    (tree / "deep/link").symlink_to("../flat/b")
    assert values("--recursive", tree / "deep") == ["k=1/part-0", "k=2/part-0", "b", "top"]
    (tree / "deep/broken").symlink_to("nowhere")
    assert "broken: cannot open" in refusal("cat", "-r", tree / "deep")


def test_a_missing_path_is_an_error_before_any_record(tree):
    assert out("cat", tree / "flat", tree / "gone", status=2) == b""


def test_many_files_come_in_order_with_few_descriptors(write, tmp_path):
    wanted = []
    for i in range(1500):
        lines = [f"{i} {j} {'x' * 30}" for j in range(9000 if i % 100 == 0 else i % 3)]
        data = "".join(line + "\n" for line in lines).encode()
        write(f"in/{i:04}", gzip.compress(data, 1) if i % 200 < 50 else data)
        wanted.append(lines)

    def few():
        resource.setrlimit(resource.RLIMIT_NOFILE, (16, 16))

    folder = tmp_path / "in"
    assert out("cat", "-j4", folder, preexec_fn=few).decode().splitlines() == [
        line for lines in wanted for line in lines
    ]
    counts = out("count", "-j4", "--by-file", "--skip-header", 1, folder).decode().splitlines()
    assert counts == [
        f"{max(len(lines) - 1, 0)}\t{folder}/{i:04}" for i, lines in enumerate(wanted)
    ]


def test_standard_input_is_read_on_from_its_position(write):
    with write("a", "skipped\n" + "kept\n" * 300000).open("rb", buffering=0) as file:
        file.seek(8)
        assert (
            subprocess.check_output([COMMAND, "count", "--contains", "p"], stdin=file)
            == b"300000\n"
        )


def test_special_files(tmp_path):
    assert values("/proc/sys/kernel/ostype") == ["Linux"]
    os.mkfifo(tmp_path / "fifo")
    with subprocess.Popen([COMMAND, "cat", tmp_path / "fifo"], stdout=subprocess.PIPE) as process:
        (tmp_path / "fifo").write_bytes(b"a\n")
        assert process.stdout.read() == b"a\n"


def through(*line):
    return lambda data: subprocess.run(line, input=data, capture_output=True, check=True).stdout


@pytest.mark.parametrize(
    ("name", "compress"),
    [
        ("gz", gzip.compress),
        ("bgz", through("bgzip")),
        ("bz2", lambda data: bz2.compress(data, 1)),
        ("xz", through("xz", "-0", "-T2", "--block-size=200K")),
        ("xz", lzma.compress),
        ("zst", through("zstd", "--long=31")),
        ("zst", through("pzstd", "-1", "-c")),
        ("lz4", through("lz4")),
        ("lz4", through("lz4", "-B4", "-BD")),
        ("deflate", zlib.compress),
    ],
)
def test_files_from_the_codecs_own_tools(write, name, compress):
    data = compress(TEXT[:1000001]) + compress(TEXT[1000001:])
    path = write(f"a.{name}", data)
    assert values("-d||", path) == RECORDS
    assert values("-d||", stdin=data) == RECORDS
    edges = [0, len(data) // 3, len(data) * 4 // 5, len(data)]
    ranges = [values("-d||", "--range", f"{edges[i]}:{edges[i + 1]}", path) for i in range(3)]
    assert [value for one in ranges for value in one] == RECORDS
    assert all(ranges) == (name in ("bgz", "bz2"))
    assert "cut short" in refusal("count", write(f"cut.{name}", data[:-40]))


def test_xz_on_its_own_threads(write):
    data = os.urandom(1_500_000).hex("\n", 50).encode()
    stored = through("xz", "-0", "-T2", "--block-size=200K")(data)
    assert out("cat", "-j3", write("a.xz", stored)) == data + b"\n"
    assert "cut short" in refusal("count", "-j3", write("cut.xz", stored[:-300000]))


@pytest.mark.parametrize("tool", ["bzip2", "lbzip2"])
def test_bzip2_at_every_level(write, tool: str) -> None:
    noise = random.Random(1).randbytes(20_000)
    texts = {level: noise + TEXT[: level * 100_000] + bytes(level * 1000) for level in range(1, 10)}
    streams = [through(tool, f"-{level}")(text) for level, text in texts.items()]
    path = write("a.bz2", b"".join(streams) + through(tool)(b"") + through(tool)(b"\n"))
    for kernel in ("", "portable"):
        found = out("cat", "-d", r"\n", path, env={**os.environ, "RECSEP_KERNEL": kernel})
        assert found == b"".join(texts.values()) + b"\n"


def test_a_bzip2_block_that_holds_many_megabytes(write):
    path = write("a.bz2", bz2.compress(b"\n" * 50_000_000) * 2)
    assert out("count", "-j64", path) == b"100000000\n"


def test_each_lz4_block_of_a_slow_pipe_comes_out_at_once() -> None:
    frame = through("lz4", "--no-frame-crc")(b"a line\n" * 9)
    header, block, end = frame[:7], frame[7:-4], frame[-4:]
    with subprocess.Popen(
        [COMMAND, "cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
    ) as process:
        process.stdin.write(header + block[:2])
        for _ in range(3):
            process.stdin.write(block[2:] + block[:2])
            assert select.select([process.stdout], [], [], 20)[0]
            assert process.stdout.read(100) == b"a line\n" * 9
        assert process.communicate(block[2:] + end)[0] == b"a line\n" * 9
    assert process.returncode == 0


def test_a_slow_compressed_pipe():
    stream = zlib.compressobj(wbits=31)
    with subprocess.Popen(
        [COMMAND, "cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
    ) as process:
        for i in range(10):
            process.stdin.write(stream.compress(b"line %d\n" % i) + stream.flush(zlib.Z_SYNC_FLUSH))
            assert select.select([process.stdout], [], [], 30)[0]
            assert process.stdout.read(7) == b"line %d\n" % i
        process.stdin.write(stream.flush())
    assert process.returncode == 0


def test_a_name_that_says_compressed_is_believed(write):
    assert "set compression to none" in refusal("cat", write("plain.gz", "text\n"))


@pytest.mark.parametrize(
    "encoding", ["utf-16", "utf-16be", "utf-32", "gbk", "gb18030", "utf-7", "iso-2022-jp-2"]
)
@pytest.mark.parametrize("chunk_size", [5, 4099, 200000])
def test_encodings(write, encoding, chunk_size):
    records = RECORDS[: 300 if chunk_size < 100 else None] + (
        ["😀" * 3000] if "utf" in encoding else []
    )
    path = write("a", "||".join(records).encode(encoding))
    assert values("-d||", "--encoding", encoding, "--chunk-size", chunk_size, path) == records


def test_a_letter_that_waits_for_an_accent_is_not_lost():
    assert values("--encoding", "cp1255", stdin="שלום".encode("cp1255")) == ["שלום"]


def test_invalid_bytes_name_their_offset():
    done = run("cat", "--encoding", "gbk", stdin=b"a\n" * 300000 + b"b\xff\n", status=2)
    assert done.stdout == b"a\n" * 300000
    assert b"byte 600001: this is not valid gbk" in done.stderr
    assert "utf-16le or utf-16be" in refusal("cat", "--encoding", "utf-16", stdin=b"a\0")
