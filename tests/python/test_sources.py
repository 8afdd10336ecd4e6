"""Paths, URLs and file objects: each gives its records whole and once, or fails."""

import gzip
import http.client
import io
import os
import re
import socket
import tarfile
import threading
import urllib.request
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import aiohttp
import fsspec
import pytest

import recsep
import recsep.dask
from support import zipped

LINES = [f"line {i} {'x' * 50}" for i in range(100000)]
LARGE = "".join(line + "\n" for line in LINES).encode()  # more than one block of a remote file


def read(source, **options):
    return list(recsep.read(source, **options))


def bag(source, **options):
    """Computes a Dask bag when it is called."""
    return partial(recsep.dask.read_bag(source, **options).compute, scheduler="sync")


class Handler(SimpleHTTPRequestHandler):
    """Serves a folder with ranges. A word in the path makes it behave as some servers do."""

    def log_message(self, *arguments):
        pass

    def send_head(self):
        path = Path(self.translate_path(self.path))
        if "locked" in self.path:
            return self.send_error(403)
        if not path.is_file():
            return super().send_head()
        data = path.read_bytes()
        size = len(data)
        asked = re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", ""))
        if asked and "no-ranges" not in self.path:
            data = data[int(asked[1]) : int(asked[2]) + 1]
            self.send_response(206)
            self.send_header(
                "Content-Range", f"bytes {asked[1]}-{int(asked[1]) + len(data) - 1}/{size}"
            )
        else:
            self.send_response(200)
        length = len(data)
        if self.command == "HEAD":
            length = 0 if "head-0" in self.path else length - 9 * ("head-low" in self.path)
        self.send_header("Content-Length", str(length))
        self.send_header("ETag", f'"{path.stat().st_ino}"')
        self.end_headers()
        return io.BytesIO(data[: len(data) // 2] if "cut" in self.path else data)


@pytest.fixture
def site(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as server:
        server.handle_error = lambda *arguments: None  # clients hang up on purpose
        thread = threading.Thread(target=server.serve_forever, args=[0.01])
        thread.start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
        thread.join()


@pytest.fixture
def memory():
    system = fsspec.filesystem("memory")
    yield system
    system.store.clear()


NAMES = ["a.txt", "_b.txt", "out/1", "out/_SUCCESS", "out/sub/2", "t/_zone=n/day=1/part-0"]


@pytest.fixture(params=["path", "file", "local", "memory", "zip", "cached"])
def url_of(request, write, tmp_path, memory):
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for name in NAMES:
            write(f"root/{name}", name)
            memory.pipe(f"root/{name}", name.encode())
            archive.writestr(name, name)
    return {
        "path": f"{tmp_path}/root/%s",
        "file": f"file://{tmp_path}/root/%s",
        "local": f"local://{tmp_path}/root/%s",
        "memory": "memory://root/%s",
        "zip": f"zip://%s::{tmp_path}/all.zip",
        "cached": f"simplecache::zip://%s::{tmp_path}/all.zip",
    }[request.param].__mod__


def test_every_file_system_has_the_same_rules(url_of):
    for pattern, wanted in {
        "out/**": ["out/1", "out/sub/2"],
        "**/[12]": ["out/1", "out/sub/2"],
        "{a,_b,a}.txt": ["_b.txt", "a.txt"],
        "*.txt": ["a.txt"],
        "t": NAMES[-1:],
        "t/": NAMES[-1:],
        "*/*/*/part-0": NAMES[-1:],
    }.items():
        assert read(url_of(pattern)) == bag(url_of(pattern))() == wanted, pattern
    assert read(url_of("out"), recursive="TRUE") == ["out/1", "out/sub/2"]
    with pytest.raises(IsADirectoryError, match="recursive"):
        read(url_of("out"))
    for pattern in ("{a,missing}.txt", "{out,missing}/[1]", "gone", "gone*", "a.txt/*"):
        with pytest.raises(FileNotFoundError):
            read(url_of(pattern))
    for pattern in ("{" * 3000 + "a" + "}" * 3000, "{a,b}" * 40, "*/" * 3000):
        with pytest.raises(ValueError, match=r"100 deep|256 levels"):
            read(url_of(pattern))


def test_a_path_object_is_never_a_glob_or_a_list(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("q1.txt", "one")
    assert read("q[1].txt") == ["one"]
    for name in ("q[1].txt", "q1.txt,q1.txt", "q*"):
        for source in (Path(name), (tmp_path / name).as_uri()):
            for reading in (read, bag):
                with pytest.raises(FileNotFoundError):
                    reading(source)


def test_file_urls(write, tmp_path):
    for name in ("a b/é[1]", "a%20b/é[1]", "at=10%3A00/x", os.fsdecode(b"\xff")):
        path = write(name, os.fsencode(name))
        assert read(path.as_uri(), binary=True) == [os.fsencode(name)]
    assert read((tmp_path / "a b").as_uri() + "/*") == ["a b/é[1]"]
    assert read(f"file://localhost{tmp_path}/at=10%3A00/*") == ["at=10%3A00/x"]


def test_members_of_two_archives(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("one", "two"):
        with zipfile.ZipFile(f"{name}.zip", "w") as archive:
            archive.writestr("d.txt", name)
    with tarfile.open("three.tar.gz", "w:gz") as archive:
        archive.add("one.zip")
    urls = ["zip://d.txt::one.zip", "zip://d.txt::two.zip", "zip://*::tar://one.zip::three.tar.gz"]
    wanted = [
        ("one.zip/d.txt", "one"),
        ("two.zip/d.txt", "two"),
        ("three.tar.gz/one.zip/d.txt", "one"),
    ]
    assert read(urls, columns="path,value") == bag(urls, columns="path,value")() == wanted


def test_a_later_chdir_changes_nothing(write, tmp_path, monkeypatch):
    for folder in "AB":
        with zipfile.ZipFile(write(f"{folder}/x", folder).with_suffix(".zip"), "w") as archive:
            archive.writestr("x", folder)
    monkeypatch.chdir(tmp_path / "A")
    with open("x", "rb") as file:
        urls = ["file://x", "local://x", "zip://x::x.zip"]
        reader, compute = recsep.read([file, *urls]), bag(["x", Path("x"), "./*[x]", *urls])
        monkeypatch.chdir(tmp_path / "B")
        assert (list(reader), compute()) == (["A"] * 4, ["A"] * 6)


@pytest.mark.parametrize("new", [b"amount=123456\n", b"amount=999\n", b"a\n"])
def test_a_url_that_is_replaced_after_it_was_listed(memory, site, write, new):
    memory.pipe("a", b"amount=123\n")
    path = write("a", b"amount=123\n")
    urls = ["memory://a", f"local://{path}"]
    later = [bag(url, blocksize=size) for url in [*urls, f"{site}/a"] for size in (4, 99)]
    later += [partial(list, recsep.read(url)) for url in urls]
    memory.pipe("a", new)
    write("b", new).rename(path)
    for compute in later:
        with pytest.raises(recsep.Error, match="a: the file was replaced"):
            compute()


@pytest.mark.parametrize("options", [{}, {"range": (0, 5 << 20)}])
def test_a_url_that_is_replaced_during_a_read(site, write, options):
    path = write("a", LARGE * 2)
    reader = recsep.read(f"{site}/a", threads=1, **options)
    next(reader)
    write("b", LARGE.upper() * 2).rename(path)
    with pytest.raises(recsep.Error, match="replaced"):
        list(reader)


def test_a_cache_that_holds_an_older_version(memory, tmp_path):
    options = {"storage_options": {"simplecache": {"cache_storage": str(tmp_path)}}}
    memory.pipe("a", b"amount=123456\n")
    assert read("simplecache::memory://a", **options) == ["amount=123456"]
    memory.pipe("a", b"amount=1\n")
    with pytest.raises(recsep.Error, match="replaced"):
        read("simplecache::memory://a", **options)


@pytest.mark.parametrize("name", ["plain", "no-ranges", "head-0", "head-low", "no-ranges-head-0"])
@pytest.mark.parametrize("count", [3, len(LINES)])
def test_http(site, write, name, count):
    wanted = LINES[:count]
    size = write(name, "\n".join(wanted)).stat().st_size
    url = f"{site}/{name}"
    assert read(url) == read(f"{url}?key=[1],*") == wanted
    assert read(url, range=(0, size // 2)) + read(url, range=(size // 2, None)) == wanted
    records = recsep.dask.read_bag(url, blocksize=size // 3 + 1)
    assert records.npartitions == (3 if name == "plain" else 1)
    assert records.compute(scheduler="sync") == wanted


@pytest.mark.parametrize("name", ["a.zip", "no-ranges.zip"])
@pytest.mark.parametrize("count", [3, 5000])
def test_an_archive_over_http(site, write, name, count):
    lines = "".join(f"{i:999}\n" for i in range(count))
    write(name, zipped({"a": lines, "b.gz": gzip.compress(b"last")}, zipfile.ZIP_STORED))
    assert recsep.count(f"{site}/{name}?signature=a.b") == count + 1
    assert read(f"{site}/{name}/b.gz", columns="path,value") == [(f"{site}/{name}/b.gz", "last")]


def test_http_globs(site, write):
    write("in/a/1.gz", gzip.compress(b"one"))
    write("in/b/2.gz", gzip.compress(b"two"))
    assert read(f"{site}/in/*/*.gz") == read(f"{site}/in/**") == ["one", "two"]
    assert read(f"{site}/in/*/2.gz", shard="0/1") == ["two"]
    with pytest.raises(FileNotFoundError):
        read(f"{site}/in/a/1?gz")
    write("in/locked/2.gz", gzip.compress(b"three"))
    for pattern in ("*/*.gz", "*/2.gz", "locked/2.gz"):
        with pytest.raises(aiohttp.ClientResponseError, match="403"):
            read(f"{site}/in/{pattern}")


def test_a_body_that_is_cut_short(site, write):
    write("cut", "first\nsecond line\n")
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for wrap in (lambda response: response, io.BufferedReader):
        with opener.open(f"{site}/cut") as response:
            reader = recsep.read(wrap(response))
            assert next(reader) == "first"
            with pytest.raises(http.client.IncompleteRead):
                next(reader)
    with pytest.raises(aiohttp.ClientPayloadError):
        read(f"{site}/cut")
    write("whole", "a\nb")
    with opener.open(f"{site}/whole", timeout=60) as response:
        assert read(response) == ["a", "b"]
    with fsspec.open(f"{site}/whole", block_size=0) as stream:
        assert read(stream) == ["a", "b"]


@pytest.mark.parametrize("buffering", [0, -1])
@pytest.mark.parametrize("kind", ["pipe", "socket"])
def test_a_non_blocking_file_is_waited_for(kind, buffering):
    out, into = os.pipe() if kind == "pipe" else (end.detach() for end in socket.socketpair())
    os.set_blocking(out, False)
    os.write(into, b"first\nsec")

    def finish():
        os.write(into, b"ond\n")
        os.close(into)

    with open(out, "rb", buffering=buffering) as source:
        reader = recsep.read(source)
        assert next(reader) == "first"
        threading.Timer(0.2, finish).start()
        assert list(reader) == ["second"]


def test_a_buffered_file_with_only_read():
    class OnlyRead(io.BufferedIOBase):
        read = io.BytesIO(b"a\nb").read

    assert read(OnlyRead()) == ["a", "b"]


def test_a_file_object_whose_file_changes(write):
    path = write("a", "amount=123\n")
    with path.open("rb") as appended, path.open("rb") as rewritten:
        readers = recsep.read(appended), recsep.read(rewritten)
        with path.open("a") as file:
            file.write("more\n")
        assert list(readers[0]) == ["amount=123"]
        path.write_text("amount=123456\n")
        with pytest.raises(recsep.Error, match="rewritten"):
            list(readers[1])


def test_shards_of_every_kind_of_source(write, memory):
    path = write("a", LARGE[:5000])
    memory.pipe({"in/a": LARGE[:3000], "in/empty": b""})

    def sources():
        return [
            path,
            "memory://in",
            io.BytesIO(LARGE[:999]),
            gzip.open(io.BytesIO(gzip.compress(b"z"))),
        ]

    shares = [read(sources(), shard=(i, 5)) for i in range(5)]
    assert all(shares)
    assert [record for share in shares for record in share] == read(sources())


def test_a_signed_link_keeps_its_codec(site, write):
    block = b"\x03\x08a\nb"  # Snappy has no signature
    write("a.snappy", (3).to_bytes(4) + len(block).to_bytes(4) + block)
    assert read(f"{site}/a.snappy?signature=x.y") == ["a", "b"]
