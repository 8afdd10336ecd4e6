"""The files of an fsspec URL, as functions that read bytes at an offset."""

from __future__ import annotations

import os
from collections.abc import Mapping
from datetime import datetime
from typing import Any

import fsspec

from recsep import _native
from recsep._errors import MissingFile, changed
from recsep._file_object import UNKNOWN_SIZE

# fsspec's default would fetch tens of megabytes to look at a file's head.
_BLOCK = 4 << 20
# What file systems call the thing that changes when a file is replaced, from best to worst.
_VERSION_KEYS = ("ETag", "etag", "generation", "CRC", "mtime", "Last-Modified", "created")

_Info = Mapping[str, Any]
_Entry = tuple[bytes, bool, bool, int]  # the name, whether a directory, whether a link, an id


def _is_http(path: str) -> bool:
    return path.startswith(("http://", "https://"))


def _raise_if_only_unreachable(path: str, error: FileNotFoundError) -> None:
    """Over HTTP, fsspec reports any failure as a missing file."""
    cause = error.__cause__
    if _is_http(path) and cause and getattr(cause, "status", None) not in (404, 410):
        raise cause from None


def _versions(info: _Info) -> dict[str, str]:
    """In one spelling, as `ls` and `info` do not always agree on that."""
    values = {key: info[key] for key in _VERSION_KEYS if info.get(key)}
    return {
        key: str(value.timestamp() if isinstance(value, datetime) else value).strip('"')
        for key, value in values.items()
    }


class RemoteFile:
    """One file as it was listed. It is open only while it is being read."""

    def __init__(
        self,
        system: Any,
        path: str,
        name: str,
        size: int,
        found_length: int,
        members: bytes | None,
        info: _Info,
    ) -> None:
        self.name, self.size, self.found_length = name, size, found_length
        self.members = members
        self._system, self._path, self._versions = system, path, _versions(info)
        self._file: Any = None

    def __call__(self, offset: int, size: int) -> bytes | None:
        """None if the file is missing."""
        try:
            return self._read(offset, size)
        except FileNotFoundError as error:
            _raise_if_only_unreachable(self._path, error)
            self.close()
            return None

    def _read(self, offset: int, size: int) -> bytes:
        if self._file is None:
            self._open()
        if self.size != UNKNOWN_SIZE:
            self._file.seek(offset)
        data: bytes = self._file.read(size)
        at_end = offset + len(data) == self.size
        if at_end and self._file.read(1):  # a cache can hold another version than was listed
            raise changed(self.name)
        if at_end or not data:
            self.finish()
        return data

    def _open(self) -> None:
        streams = self.size == UNKNOWN_SIZE and _is_http(self._path)
        self._system.invalidate_cache(self._path)
        self._file = self._system.open(self._path, "rb", block_size=0 if streams else _BLOCK)
        if not streams:  # which are one request, and so of one version
            details = None if _is_http(self._path) else getattr(self._file, "details", None)
            self._check(details or self._system.info(self._path))

    def _check(self, info: _Info) -> None:
        now = _versions(info)
        key = next((key for key in self._versions if key in now), None)
        resized = self.size != UNKNOWN_SIZE and info.get("size") != self.size
        if resized or (key and now[key] != self._versions[key]):
            self.close()
            raise changed(self.name)

    def finish(self) -> None:
        """Closes the file after a read, and fails if its blocks may be of different versions."""
        in_blocks = self._file is not None and self.size > _BLOCK
        self.close()
        if in_blocks:
            self._system.invalidate_cache(self._path)
            self._check(self._system.info(self._path))

    def close(self) -> None:
        file, self._file = self._file, None
        if file is not None:
            file.close()


class Finder:
    """Answers the library's questions about a file system, as it applies the path rules."""

    def __init__(
        self, url: str, storage_options: Mapping[str, object] | None, *, must_seek: bool
    ) -> None:
        self._url, self._must_seek = url, must_seek
        self._system, path = fsspec.core.url_to_fs(url, **(storage_options or {}))
        self._pattern: str = path
        self._infos: list[_Info] = []
        self._files: list[RemoteFile | MissingFile] = []
        self._refusal: Exception | None = None

    def find(self, reader: _native.Reader) -> list[RemoteFile | MissingFile]:
        self._system.invalidate_cache()  # instances are shared, and would repeat an old listing
        has_query = _is_http(self._pattern) and "?" in self._pattern
        try:
            reader._find_files(self, os.fsencode(self._pattern), has_query)
        except FileNotFoundError:
            if self._refusal is None:
                raise
            raise self._refusal from None
        return self._files

    def _entry(self, name: str, info: _Info, *, listed: bool) -> _Entry:
        self._infos.append(info)
        is_link = listed and (info["type"] == "link" or bool(info.get("islink")))
        is_directory = info["type"] == "directory" and not is_link
        return os.fsencode(name), is_directory, is_link, len(self._infos) - 1

    def _info(self, path: str) -> _Info:
        try:
            info: _Info = self._system.info(path)
        except FileNotFoundError as error:
            _raise_if_only_unreachable(path, error)
            raise
        return info

    def stat(self, path: bytes) -> _Entry | None:
        text = os.fsdecode(path)
        try:
            return self._entry(text, self._info(text), listed=False)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except Exception as error:
            # A server may refuse a name that holds a wildcard, and yet list its directory.
            is_start = self._pattern.startswith(text + "/") and bool(set(text) & set("*?[{"))
            if text != self._pattern and not is_start:
                raise
            self._refusal = error
            return None

    def entries(self, path: bytes) -> list[_Entry] | None:
        directory = os.fsdecode(path)
        try:
            infos = self._system.ls(directory, detail=True)
        except (FileNotFoundError, NotADirectoryError):
            return None
        directory = directory.rstrip("/")
        entries = {}
        for info in infos:
            full = info["name"].rstrip("/")
            parent, _, name = full.rpartition("/")
            # A listing can hold the directory itself, and a web page any link.
            is_stray = _is_http(full) and (parent != directory or name.startswith(("?", "#")))
            if full != directory and not is_stray:
                entries[name, info["type"]] = self._entry(name, info, listed=True)
        return list(entries.values())

    def found(self, path: bytes, found_length: int, members: bytes | None, index: int) -> None:
        text = os.fsdecode(path)
        if index < 0:
            if self._refusal and text == self._pattern:
                raise self._refusal
            self._files.append(MissingFile(self._name(text)))
            return
        info = self._infos[index]
        if _is_http(text) and self._must_seek and info.get("size") is None:
            info = self._info(text)
        size = None if info["type"] == "link" else info.get("size")
        if size is None or not self._can_trust(text, size):
            size = UNKNOWN_SIZE
        self._files.append(
            RemoteFile(self._system, text, self._name(text), size, found_length, members, info)
        )

    def _can_trust(self, path: str, size: int) -> bool:
        """Whether the file has this size and can be read at any offset. If not, it is streamed."""
        if not _is_http(path):
            return size > 0 or self._must_seek  # files under /proc claim to be empty
        if size == 0 or (size <= _BLOCK and not self._must_seek):
            return False
        with self._system.open(path, "rb", size=size + 1, cache_type="none") as file:
            try:
                file.seek(size - 1)
                return len(file.read(2)) == 1
            except ValueError:  # which is how fsspec says that the server has no ranges
                return False

    def _name(self, path: str) -> str:
        """A member of an archive is named after it, and ends in its own extension."""
        name: str = self._system.unstrip_protocol(path)
        links = self._url.split("::")
        protocols = [link.partition("://")[0] for link in links]
        own = name.partition("://")[0]
        archives = links[protocols.index(own) + 1 :] if own in protocols else []
        if not archives:
            return name
        inner = [link.partition("://")[2] for link in reversed(archives[:-1])]
        return "/".join(filter(None, [archives[-1], *inner, path.lstrip("/")]))
