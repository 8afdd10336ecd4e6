"""File objects and fsspec URLs, as functions that read bytes at an offset."""

from __future__ import annotations

import errno
import io
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

_UNKNOWN_SIZE = -1
# fsspec's default would fetch tens of megabytes to look at a file's head.
_REMOTE_BLOCK = 4 << 20


class OpenFile:
    """A binary file object, read on from its position and left open."""

    def __init__(self, file: Any, *, must_seek: bool) -> None:
        if isinstance(file, io.TextIOBase):
            raise TypeError("recsep reads bytes: open the file with mode 'rb'")
        # Wrappers such as GzipFile seek slowly, and their names no longer describe their bytes.
        stored = type(getattr(file, "raw", file)) in (io.FileIO, io.BytesIO) or hasattr(file, "fs")
        name = getattr(file, "name", None) or getattr(file, "path", None)
        if isinstance(name, str | bytes | os.PathLike):
            self.name = os.fsdecode(name) if stored else f"<{os.fsdecode(name)}>"
        else:
            self.name = f"<{type(file).__name__}>"
        self.size = _UNKNOWN_SIZE
        self._file = file
        self._start: int | None = None
        if (stored or must_seek) and getattr(file, "seekable", bool)():
            start = file.tell()
            end = file.seek(0, os.SEEK_END)
            file.seek(start)
            if end > start:  # files under /proc claim to be empty
                self._start, self.size = start, end - start

    def __call__(self, offset: int, size: int) -> bytes:
        data: bytes | None = None
        if self._start is None:
            data = getattr(self._file, "read1", self._file.read)(size)  # what has arrived
        else:
            self._file.seek(self._start + offset)
            data = self._file.read(size)
        if data is None:
            raise BlockingIOError(errno.EAGAIN, "recsep needs a blocking file", self.name)
        return bytes(data)

    def close(self) -> None:
        pass


class RemoteFile:
    """One file of an fsspec file system. It is open only while it is being read."""

    def __init__(self, system: Any, path: str, size: int | None) -> None:
        self.system, self.path = system, path
        self.name: str = system.unstrip_protocol(path)
        self.size = _UNKNOWN_SIZE if size is None else size
        self._file: Any = None

    def fresh(self) -> RemoteFile:
        return RemoteFile(self.system, self.path, self.size)

    def __call__(self, offset: int, size: int) -> bytes:
        known = self.size != _UNKNOWN_SIZE
        if self._file is None:
            self._file = self.system.open(self.path, "rb", block_size=_REMOTE_BLOCK if known else 0)
        if known:
            self._file.seek(offset)
        data: bytes = self._file.read(size)
        if not data or offset + len(data) == self.size:
            self.close()
        return data

    def close(self) -> None:
        file, self._file = self._file, None
        if file is not None:
            file.close()


def is_url(source: object) -> bool:
    return isinstance(source, str) and "://" in source and not os.path.lexists(source)


def _is_hidden(path: str, typed: str) -> bool:
    """Whether the path has a hidden name that the user did not type."""
    names = set(path.split("/")) - set(typed.split("/"))
    return any(name.startswith(("_", ".")) or name.endswith("._COPYING_") for name in names)


def _without_braces(pattern: str) -> list[str]:
    """fsspec's globs have no {a,b}."""
    before, closing, after = pattern.partition("}")
    start, opening, choices = before.rpartition("{")
    if not (opening and closing):
        return [pattern]
    return [one for part in choices.split(",") for one in _without_braces(start + part + after)]


def expand_url(
    url: str, storage_options: Mapping[str, object] | None, *, recursive: bool
) -> list[RemoteFile]:
    """The files that a URL names, by the rules for a local path."""
    import fsspec

    system, pattern = fsspec.core.url_to_fs(url, **(storage_options or {}))
    pattern = pattern.rstrip("/")
    if not any(mark in pattern for mark in "*?[{") or system.exists(pattern):
        matches = {pattern: system.info(pattern)}
    else:
        matches = {
            path: info
            for one in _without_braces(pattern)
            for path, info in system.glob(one, detail=True).items()
            if not _is_hidden(path, pattern)
        }
    if not matches:
        raise FileNotFoundError(errno.ENOENT, "nothing matches", url)

    files = []

    def add(path: str, info: Mapping[str, Any], *, top: bool) -> None:
        if info["type"] != "directory":
            size = system.size(path) if info["type"] == "link" else info.get("size")
            files.append(RemoteFile(system, path, size))
            return
        if not top and not recursive:
            raise IsADirectoryError(errno.EISDIR, "set recursive to read subdirectories", path)
        for entry in sorted(system.ls(path, detail=True), key=lambda entry: entry["name"]):
            name = entry["name"].rstrip("/")
            if name != path and not _is_hidden(name.rpartition("/")[2], ""):
                add(name, entry, top=False)

    for path in sorted(matches):
        add(path.rstrip("/"), matches[path], top=True)
    return files
