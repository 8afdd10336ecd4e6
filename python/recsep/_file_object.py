"""A file object, as a function that reads bytes at an offset."""

from __future__ import annotations

import errno
import io
import os
import sys

from recsep._errors import changed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

UNKNOWN_SIZE = -1
_SAMPLE_SIZE = 256


def sample(descriptor: int, start: int, end: int) -> bytes:
    """The bytes at both ends of a span, which appending leaves alone and rewriting seldom does."""
    size = min(_SAMPLE_SIZE, end - start)
    return os.pread(descriptor, size, start) + os.pread(descriptor, size, end - size)


class OpenFile:
    """A binary file object, read on from its position and left open."""

    def __init__(self, file: Any, *, must_seek: bool) -> None:
        if isinstance(file, io.TextIOBase):
            raise TypeError("recsep reads bytes: open the file with mode 'rb'")
        self._file = file
        self._raw = getattr(file, "raw", file)
        # Wrappers such as GzipFile seek slowly, and their names no longer describe their bytes.
        stored = type(self._raw) in (io.FileIO, io.BytesIO) or hasattr(file, "fs")
        name = getattr(file, "name", None) or getattr(file, "path", None)
        if isinstance(name, str | bytes | os.PathLike):
            self.name = os.fsdecode(name) if stored else f"<{os.fsdecode(name)}>"
        else:
            self.name = f"<{type(file).__name__}>"
        self.size = UNKNOWN_SIZE
        self._start = 0
        self._read_some = getattr(file, "read1", file.read)  # what has arrived
        streams = getattr(file, "size", 0) is None  # fsspec's streams claim to be seekable
        if (stored or must_seek) and not streams and getattr(file, "seekable", bool)():
            self._start = file.tell()
            end = file.seek(0, os.SEEK_END)
            file.seek(self._start)
            if end > self._start:  # files under /proc claim to be empty
                self.size = end - self._start
        self._first_sample = self._sample()

    def pipe(self) -> int:
        """The descriptor of a pipe or terminal that the bytes come straight from, or -1."""
        is_pipe = type(self._raw) is io.FileIO and not self._raw.seekable()
        return self._raw.fileno() if is_pipe else -1

    def _sample(self) -> bytes:
        if self.size == UNKNOWN_SIZE or type(self._raw) is not io.FileIO:
            return b""
        return sample(self._raw.fileno(), self._start, self._start + self.size)

    def __call__(self, offset: int, size: int) -> bytes:
        if self.size == UNKNOWN_SIZE:
            return self._read_on(size)
        self._file.seek(self._start + offset)
        data = bytes(self._file.read(size))
        if self._sample() != self._first_sample:
            raise changed(self.name)
        return data

    def _read_on(self, size: int) -> bytes:
        while (data := self._read_once(size)) is None:
            self._wait()
        # Asked for a number of bytes, http.client takes a lost connection for the end.
        http = sys.modules.get("http.client")
        if not data and http and isinstance(self._raw, http.HTTPResponse) and self._raw.length:
            raise http.IncompleteRead(b"", self._raw.length)
        return bytes(data)

    def _read_once(self, size: int) -> bytes | None:
        """None if a non-blocking file has nothing yet."""
        data: bytes | None
        try:
            data = self._read_some(size)
        except io.UnsupportedOperation:  # BufferedIOBase lends a read1 that only raises this
            self._read_some = self._file.read
            data = self._read_some(size)
        # A buffer's read1 is empty both at the end and when it would block; only read tells which.
        # A terminal, though, gives its end only once.
        if data == b"" and isinstance(self._file, io.BufferedReader | io.BufferedRWPair):
            is_terminal = self._file.isatty() and os.get_blocking(self._file.fileno())
            data = data if is_terminal else self._file.read(size)
        return data

    def _wait(self) -> None:
        import select

        poll = select.poll()
        try:
            poll.register(self._file, select.POLLIN)
        except (TypeError, io.UnsupportedOperation):
            message = "a non-blocking file needs a fileno to wait on"
            raise BlockingIOError(errno.EAGAIN, message, self.name) from None
        poll.poll()
