"""Zips and tars, from the usual tools and from Python, in files and in pipes."""

import bz2
import fcntl
import gzip
import io
import json
import os
import struct
import subprocess
import tarfile
import termios
import time
import zipfile

import pytest

from support import COMMAND, out, refusal, run, tarred, zipped

# More than is copied out of a stream at once.
LARGE = b"".join(b"%d %x\n" % (i, i * 2654435761 % 2**32) for i in range(170_000))
MEMBERS = {
    "z.txt": b"first\nno end",
    "d/large": LARGE,
    "d/empty": b"",
    "d/e/packed.gz": gzip.compress(b"in\ngzip\n"),
    "d/é 中.txt": "\ufeffwide\n".encode("utf-16-le"),
    "d/" + "long" * 40: b"last\n",
    "d/.hidden": b"no\n",
    "_SUCCESS": b"no\n",
    "__MACOSX/d/x": b"no\n",
}
COUNTS = list(zip(MEMBERS, [2, 170_000, 0, 2, 1, 1], strict=False))
TEXT = b"first\nno end\n" + LARGE + b"in\ngzip\nwide\nlast\n"
SKIP = ("--bad-files", "skip")
SMALL = {"a": "1\n2\n", "b": "3\n"}


@pytest.fixture(autouse=True)
def in_the_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tree")
    for name, content in MEMBERS.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def counts(*arguments, **options):
    lines = out("count", "--by-file", "--format", "jsonl", *arguments, **options).splitlines()
    return [(one["path"], one["count"]) for one in map(json.loads, lines)]


def paths(*arguments, **options):
    return [path for path, _ in counts(*arguments, **options)]


def both_ways(write, data, *arguments, status=0):
    """Runs a command on a file, and on a pipe."""
    return run(*arguments, write("f", data), status=status), run(
        *arguments, stdin=data, status=status
    )


MAKERS = {
    "zip": 'zip -q1 "$0" "$@" && cat "$0"',
    "zip, stored": 'zip -q0 "$0" "$@" && cat "$0"',
    "zip, to a pipe": 'zip -q1 - "$@" | cat',
    "zip64": 'zip -q1 -fz "$0" "$@" && cat "$0"',
    "zip, bzip2": 'zip -q1 -Z bzip2 "$0" "$@" && cat "$0"',
    "zip in gzip": 'zip -q0 "$0" "$@" && gzip -1 < "$0"',
    "tar": 'tar -c "$@"',
    "tar, pax": 'tar -c --format=pax "$@"',
    "tar in gzip": 'tar -c "$@" | gzip -1',
    "tar in BGZF": 'tar -c "$@" | bgzip -l1',
    "tar in bzip2": 'tar -c "$@" | bzip2 -1',
    "tar in xz": 'tar -c "$@" | xz -0',
    "tar in zstd": 'tar -c "$@" | zstd',
    "tar in LZ4, twice": 'tar -c "$@" | lz4 -B4 | lz4',
    "two tars": 'tar -c "$1" && shift && tar -c "$@"',
}


@pytest.mark.parametrize("maker", MAKERS)
def test_members_are_files_in_stored_order(tree, write, tmp_path, maker):
    line = ["sh", "-ec", MAKERS[maker], tmp_path / "made.zip", *MEMBERS]
    data = subprocess.check_output(line, cwd=tree)
    write("f", data)
    assert counts("f") == [(f"f/{name}", count) for name, count in COUNTS]
    assert counts(stdin=data) == [(f"(standard input)/{name}", count) for name, count in COUNTS]
    for way in (["-j1"], ["-j4", "--chunk-size", "9K"]):
        assert [done.stdout for done in both_ways(write, data, "cat", *way)] == [TEXT] * 2
    assert [out("cat", "--shard", f"{i}/3", "f") for i in range(3)] == [TEXT, b"", b""]


@pytest.mark.parametrize(
    "pack",
    [
        zipped,
        lambda members: zipped(members, zipfile.ZIP_LZMA),
        tarred,
        lambda members: tarred(members, "gz", tarfile.GNU_FORMAT),
    ],
)
def test_each_member_has_its_own_header_footer_and_numbers(write, pack):
    data = pack({"a": "x,y\n1,2\nend\n", "./d//b": "y,x\n4,3\n6,5\nend\n"})
    table = ("-s", ",", "--skip-footer", 1, "--columns", "x,_number,_offset", "--format", "tsv")
    for done in both_ways(write, data, "cat", *table):
        assert done.stdout == b"x\t_number\t_offset\n1\t2\t4\n3\t2\t4\n5\t3\t8\n"
    assert out("cat", "--table", "--skip-footer", 1, "--columns", "_path", "f").split() == [
        b"_path",
        b"f/a",
        b"f/d/b",
        b"f/d/b",
    ]


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_what_is_written_has_the_right_headers(write, tmp_path, pack):
    same = pack({"a": "x,y\n1,2\n", "empty": "", "b": "x,y\n1,3\n"})
    for done in both_ways(write, same, "grep", "-s", ",", "1"):
        assert done.stdout == b"x,y\n1,2\n1,3\n"
    write("other", pack({"a": "x,y\n1,2\n", "b": "x,y\n3,4\n", "c": "y,x\n6,5\n"}))
    assert out("grep", "-s", ",", ".", "other") == b"x,y\n1,2\n3,4\n5,6\n"
    run("split", "-s", ",", "--records", 1, "--to", "parts", "other")
    parts = [part.read_text() for part in sorted(tmp_path.glob("parts/part-*"))]
    assert parts == ["x,y\n1,2\n", "x,y\n3,4\n", "y,x\n6,5\n"]


def test_the_headers_of_a_large_piped_archive_are_refused():
    data = tarred({"a": "x,y\n1,2\n", "b": b"x,y\n" + b"1,2\n" * (17 << 20)})
    assert "only 64 MiB of a pipe" in refusal("grep", "-s", ",", "3", stdin=data)


def test_links_and_directories_are_left_out_and_holes_are_zeros(write, tmp_path):
    with write("d/sparse", "").open("r+b") as file:
        file.seek(1 << 20)
        file.write(b"middle\n")
        file.truncate(3 << 20)
    (tmp_path / "d/link").symlink_to("sparse")
    os.mkfifo("d/fifo")
    os.link("d/sparse", "hard")
    subprocess.run(
        "zip -qy a.zip d d/link d/sparse && tar -cSf a.tar d hard", shell=True, check=True
    )
    assert os.path.getsize("a.tar") < 1 << 20
    assert paths("a.zip", "a.tar") == ["a.zip/d/sparse", "a.tar/d/sparse"]
    assert run("count", "a.zip", "a.tar/d", "a.tar/hard").stderr.count(b"members are links") == 3
    for done in both_ways(write, (tmp_path / "a.tar").read_bytes(), "cat", "--keep", "end"):
        assert done.stdout == (tmp_path / "d/sparse").read_bytes()


@pytest.mark.parametrize("method", [zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_rarer_methods_with_sizes_that_follow_and_an_empty_member(write, method):
    class Unseekable(io.BytesIO):
        def seek(self, *_):
            raise OSError

    members = {"a": b"".join(LARGE.splitlines(True)[:9000]), "empty": b"", "b": b"last\n"}
    for stream, refused in [(io.BytesIO(), "empty"), (Unseekable(), "a")]:
        with zipfile.ZipFile(stream, "w", method) as archive:
            for name, text in members.items():
                archive.writestr(name, text)
        assert out("cat", write("a.zip", stream.getvalue())) == b"".join(members.values())
        if (method, refused) == (zipfile.ZIP_BZIP2, "empty"):
            assert out("cat", stdin=stream.getvalue()) == b"".join(members.values())
        else:
            said = refusal("cat", stdin=stream.getvalue())
            assert f"/{refused}: byte 0: " in said and "save the zip to a file" in said


@pytest.mark.parametrize("flags", ["--format=v7", "--label=backup"])
def test_a_tar_that_starts_without_its_magic(tree, flags):
    data = subprocess.check_output(["tar", "-c", flags, "z.txt"], cwd=tree)
    assert out("cat", stdin=data) == b"first\nno end\n"


def test_zips_behind_a_launch_script(write):
    data = b"#!/bin/sh\n" + zipped(SMALL)
    assert out("cat", write("a.jar", data)) == b"1\n2\n3\n"
    assert "another zip follows" in refusal("cat", write("b.zip", data + zipped(SMALL)))


@pytest.mark.parametrize("length", [0, 4084, 4085, 4087, 9000])
def test_a_launch_script_before_a_zip_that_is_read_in_order(write, length):
    script = b"#!/bin/sh\n" + b"P" * length
    with zipfile.ZipFile(write("counted.jar", script), "a") as archive:
        for name, text in SMALL.items():
            archive.writestr(name, text)
    with open("counted.jar", "rb") as counted:
        for data in (script + zipped(SMALL), counted.read()):
            assert out("cat", write("a.jar.gz", gzip.compress(data))) == b"1\n2\n3\n"
            for stored in (data, gzip.compress(data)):
                assert [done.stdout for done in both_ways(write, stored, "cat")] == [
                    b"1\n2\n3\n"
                ] * 2
            done = run("cat", write("a.jar", data[:-5]), status=2)
            assert done.stdout == b"1\n2\n3\n" and b"cut short" in done.stderr
    assert "another zip" in refusal("cat", write("b.jar.gz", gzip.compress(data + zipped(SMALL))))
    assert "not zip data" in refusal("cat", write("c.jar", script))
    for done in both_ways(write, script * 99, "cat", "--keep", "end"):
        assert done.stdout == script * 99


def test_rare_but_sound_archives(write):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.comment = b"PK\5\6" + b"c" * 60000
        archive.writestr(info := zipfile.ZipInfo("d\\a"), "1\n")
        info.create_system = 0
    write("comment", file.getvalue())
    write("program.zip", b"#!/bin/sh\n" * 99 + zipped({"a": "1\n"}))
    write("padded", zipped({"a": "1\n"}) + bytes(9999))
    write("latin", tarred({"caf\udce9": "1\n"}))
    write("up", tarred({"../a": "1\n", "/b": "1\n"}))
    (
        write("none.zip", zipped({})),
        write("none.tgz", tarred({}, "gz")),
        write("none.tar", tarred({})),
    )
    assert paths("comment,program.zip,padded,latin,up,none.*") == [
        "comment/d/a",
        "program.zip/a",
        "padded/a",
        "latin/caf\\xe9",
        "up/../a",
        "up/b",
    ]
    assert out("cat", "--compression", "none", "--keep", "end", "none.zip") == zipped({})


@pytest.mark.parametrize(
    ("data", "first"), [(tarred(SMALL), 20), (zipped(SMALL), 3)], ids=["tar", "zip"]
)
def test_a_slow_pipe(data, first):
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with subprocess.Popen([COMMAND, "cat"], bufsize=0, **pipes) as process:
        process.stdin.write(data[:first])
        while any(fcntl.ioctl(process.stdin, termios.FIONREAD, bytes(4))):
            time.sleep(0.001)
        process.stdin.write(data[first:])
        assert process.stdout.read(2) == b"1\n"  # before the pipe is closed
        assert process.communicate(timeout=120)[0] == b"2\n3\n"


# ---- Paths ----

NAMED = dict.fromkeys(["b.csv", "a.csv", "d/c.csv", "d/e/f.log", "d/_h", "[x]", "{y}"], "1\n")


@pytest.mark.parametrize(
    ("glob", "wanted"),
    [
        ("a.csv", "a.csv"),
        ("*.csv", "b.csv a.csv"),
        ("**/*.csv", "b.csv a.csv d/c.csv"),
        ("{a,b,a}.csv", "b.csv a.csv"),
        ("d", "d/c.csv d/e/f.log"),
        (r"{d/e,d/*.csv,d.*,\a.csv,?.csv}", "b.csv a.csv d/c.csv d/e/f.log"),
        ("d/*/?.log", "d/e/f.log"),
        ("**/_h", "d/_h"),
        ("[x]", "[x]"),
        ("{y}", "{y}"),
    ],
)
@pytest.mark.parametrize("name", ["a.zip", "a.tar.gz"])
def test_a_path_goes_on_into_an_archive(write, name, glob, wanted):
    write(name, zipped(NAMED) if name == "a.zip" else tarred(NAMED, "gz"))
    wanted = [f"{name}/{one}" for one in wanted.split()]
    assert paths(f"{name}/{glob}") == paths("--members", glob, name) == wanted


def test_globs_of_archives_and_what_is_missing(write):
    write("a.zip", zipped(SMALL)), write("b.zip", zipped({"b": ""})), write("c.zip/a", "")
    done = run("count", "--by-file", "*.zip/a")
    assert done.stdout == b"2\ta.zip/a\n0\tc.zip/a\n"
    assert b"warning: b.zip: no member matches" in done.stderr
    assert paths("{a,b}.zip/b,a.zip/") == ["a.zip/b", "b.zip/b", "a.zip/a", "a.zip/b"]
    assert paths("--members", "b", "a.zip/*") == ["a.zip/b"]
    assert 'a.zip: no member matches "c*"' in refusal("cat", "a.zip/c*")
    assert 'a.zip: no member matches "c"' in refusal("cat", "a.zip/{a,c}")
    assert 'a.zip: no member matches "c"' in refusal("cat", "--members", "{a,c}", "a.zip")
    for line in (["--members", "{a,b}", "[ab].zip"], ["[ab].zip/{a,b}"]):
        assert run("cat", *line).stderr.startswith(b"recsep: warning: b.zip: no member matches")
    assert out("cat", *SKIP, "a.zip/c", "gone.zip/a", "a.zip/b") == b"3\n"
    assert b"no member matches" in run("cat", "--members", "c", "a.zip").stderr
    assert "not read as an archive" in refusal("cat", "--compression", "none", "a.zip/a")


def test_an_archive_of_only_hidden_members_is_warned_of(write):
    write("a.tar", tarred({"_src/a": "1\n"})), write("b.zip", zipped({"_a": "1\n", "b": ""}))
    done = run("count", "a.tar")
    assert done.stdout == b"0\n" and b"a.tar: every member is left out" in done.stderr
    for line, records in (["a.tar/_src"], b"1\n"), (["b.zip"], b"0\n"):
        done = run("count", *line)
        assert (done.stdout, done.stderr) == (records, b"")


def test_archives_in_archives(write):
    inner = tarred({"c.zip": zipped({"x": "1\n", "y": LARGE}), "z": "2\n"}, "gz")
    write("a.zip", zipped({"first": "0\n", "b.tgz": inner, "last": "3\n"}, zipfile.ZIP_STORED))
    assert out("cat", "-j3", "a.zip") == b"0\n1\n" + LARGE + b"2\n3\n"
    assert paths("a.zip/b.tgz/c.zip/x") == paths("a.zip/**/x") == ["a.zip/b.tgz/c.zip/x"]
    data = b"1\n"
    for depth in range(1, 6):
        data = (zipped, tarred)[depth % 2]({"a": data})
        for done in both_ways(write, data, "cat", status=2 * (depth > 4)):
            assert done.stdout == b"1\n" if depth <= 4 else b"more than 4 deep" in done.stderr


# ---- Faults ----


def changed(data, at, new):
    return data[:at] + new + data[at + len(new) :]


@pytest.mark.parametrize("content", [b"x\n", LARGE], ids=["small", "large"])
@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2])
def test_every_checksum_of_a_zip_is_checked(write, method, content):
    data = zipped({"a": "1\n", "bad": content, "c": "2\n"}, method)
    crc = struct.pack("<I", zipfile.ZipFile(io.BytesIO(data)).getinfo("bad").CRC)
    data = data.replace(crc, bytes(4))
    for done in both_ways(write, data, "count", status=2):
        assert b"/bad: byte " in done.stderr and b"gzip" not in done.stderr
        assert b"check" in done.stderr or b"CRC" in done.stderr
    for done in both_ways(write, data, "cat", *SKIP):
        assert done.stdout.startswith(b"1\n") and done.stdout.endswith(b"\n2\n")
        assert b"x" not in done.stdout and done.stderr.count(b"skipped") == 1


def test_the_checksum_after_a_tar_is_checked(write):
    data = tarred({"a": b"1\n" + b"x" * 99 + b"\n", "b": LARGE}, "gz")
    write("sound", data)
    data = changed(data, len(data) - 8, bytes(4))
    for done in both_ways(write, data, "count", status=2):
        assert b"the gzip data is corrupt" in done.stderr
    # Only that checksum says whether an earlier fault is the file's own.
    assert out("cat", *SKIP, "--max-length", 50, "f") == b"1\n"
    assert "longer than" in refusal("cat", *SKIP, "--max-length", 50, "sound")


def test_encrypted_members_and_unknown_methods(write, tmp_path):
    write("a", "1\n" * 99), write("b", "2\n")
    subprocess.run("zip -qP word a.zip a && zip -q a.zip b", shell=True, check=True)
    data = (tmp_path / "a.zip").read_bytes()
    for done in both_ways(write, data, "cat", status=2):
        assert b"/a: byte 0: this member is encrypted" in done.stderr
    assert out("cat", "a.zip/b") == out("cat", *SKIP, "a.zip") == b"2\n"
    data = zipped(SMALL)
    data = changed(changed(data, 8, b"\x09"), data.index(b"PK\1\2") + 10, b"\x09")
    for done in both_ways(write, data, "cat", status=2):
        assert b"/a: byte 0" in done.stderr and b"compression method" in done.stderr


@pytest.mark.parametrize(
    "data",
    [
        zipped({"a": "1\n", "b": LARGE}),
        tarred({"a": "1\n", "b": LARGE}),
        bz2.compress(tarred({"a": "1\n", "b": LARGE}), 1),
    ],
    ids=["zip", "tar", "tar.bz2"],
)
def test_an_archive_that_is_cut_short_keeps_its_whole_records(write, data):
    for size in (len(data) // 3, len(data) * 9 // 10):
        for done in both_ways(write, data[:size], "count", status=2):
            assert b"/b: byte " in done.stderr and b"cut short" in done.stderr
        file, pipe = both_ways(write, data[:size], "cat", *SKIP)
        assert file.stdout == pipe.stdout and (b"1\n" + LARGE).startswith(file.stdout)
        assert len(file.stdout) > len(LARGE) * size / len(data) - 200_000


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (tarred(SMALL)[:2048], "the tar data is cut short"),
        (changed(tarred(SMALL), 1024, b"c"), "the tar data cannot be read"),
        (tarred(SMALL) + b"more" * 200, "the tar data cannot be read"),
        (zipped(SMALL)[:-5], "the zip data is cut short"),
        (zipped(SMALL) * 2, "its end is that of another zip"),
        (
            zipped(SMALL).replace(b"PK\3\4", b"PK\3\5").replace(b"PK\3\5", b"PK\3\4", 1),
            "the zip data is corrupt",
        ),
        (tarred({"a" * 5000: ""}), "longer than 4096 bytes"),
        (zipped({"a.parquet": "x"}), "/a.parquet: byte 0: this is a Parquet file"),
    ],
    ids=range(8),
)
def test_no_member_is_lost_in_silence(write, data, cause):
    for done in both_ways(write, data, "count", status=2):
        assert cause in done.stderr.decode()


@pytest.mark.parametrize("name", ["a.zip", "a.tar", "a.tar.gz"])
def test_an_extension_is_believed(write, name):
    write(name, gzip.compress(b"text\n" * 200) if name.endswith("gz") else b"text\n" * 200)
    assert f"this is not {name[2:5]} data" in refusal("cat", name)


def with_listings(data, times):
    """A zip of one member, listed so many times."""
    start, end = data.index(b"PK\1\2"), data.index(b"PK\5\6")
    listings = data[start:end] * times
    count = times % 65536
    return (
        data[:start]
        + listings
        + struct.pack("<4sIHHIIH", b"PK\5\6", 0, count, count, len(listings), start, 0)
    )


def test_members_that_overlap_are_refused(write):
    done = run("cat", write("f", with_listings(zipped({"a": "1\n" * 9999}), 9999)), status=2)
    assert done.stdout == b"1\n" * 9999 and b"its members overlap" in done.stderr


def test_more_members_than_a_zips_count_can_hold(write):
    write("f", zipped({str(i): b"%d\n" % i for i in range(66000)}, zipfile.ZIP_STORED))
    assert out("cat", "-j3", "f") == b"".join(b"%d\n" % i for i in range(66000))
    names = [str(i) for i in range(0, 66000, 4)]
    assert out("cat", "--members", "{" + ",".join(names) + "}", "f").decode().split() == names
