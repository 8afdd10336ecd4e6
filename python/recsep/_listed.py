"""Files that are listed once, to be read later by other readers."""

from __future__ import annotations

import contextlib
import copy
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from recsep._errors import MissingFile, changed
from recsep._file_object import sample
from recsep._paths import is_remote

if TYPE_CHECKING:
    from collections.abc import Mapping

    from recsep._reader import Reader
    from recsep._remote import RemoteFile


class LocalFile:
    """One file as it was listed. Appending to it is no change."""

    def __init__(self, name: str, size: int, found_length: int, members: bytes | None) -> None:
        self.name = str(Path(name).absolute())
        self.size, self.found_length, self.members = size, found_length, members
        self._host, self._inode = os.uname().nodename, os.stat(name).st_ino
        self._ends: bytes | None = None

    def note_ends(self) -> None:
        """For a file that tasks read in ranges, where each must find the same bytes."""
        self._ends = self._ends or self._read_ends()

    def _read_ends(self) -> bytes:
        with open(self.name, "rb", buffering=0) as file:
            return sample(file.fileno(), 0, self.size)

    def check(self) -> None:
        status = os.stat(self.name)
        # Another machine may have its own copy under the same name.
        replaced = status.st_ino != self._inode and os.uname().nodename == self._host
        if (
            replaced
            or status.st_size < self.size
            or (self._ends and self._ends != self._read_ends())
        ):
            raise changed(self.name)


if TYPE_CHECKING:
    File = LocalFile | RemoteFile | MissingFile


def list_files(
    reader: Reader[Any],
    path: str | os.PathLike[str],
    storage_options: Mapping[str, object] | None,
    *,
    must_seek: bool,
) -> list[File]:
    """Uses up a reader that has no inputs."""
    if is_remote(path):
        from recsep._remote import Finder

        return [*Finder(str(path), storage_options, must_seek=must_seek).find(reader)]
    reader._add_source(path, None)
    return [_local_file(*listed) for listed in reader._files()]


def _local_file(name: str, size: int, found_length: int, members: bytes | None) -> File:
    try:
        return LocalFile(name, size, found_length, members)
    except (FileNotFoundError, NotADirectoryError):
        return MissingFile(name)


def add_file(reader: Reader[Any], file: File) -> None:
    if isinstance(file, LocalFile):
        reader._add_path(os.fsencode(file.name), True)
        reader._mark_found(file.found_length, file.members)
        # From here on, the library watches for a change. It has dealt with a missing file.
        with contextlib.suppress(FileNotFoundError):
            file.check()
    else:
        reader._add_remote(copy.copy(file))  # other readers may share it
