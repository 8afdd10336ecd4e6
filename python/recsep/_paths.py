"""Tells local paths from URLs."""

from __future__ import annotations

import os

_LOCAL_URLS = ("file:///", "file://localhost/")


def is_remote(source: object) -> bool:
    return (
        isinstance(source, str)
        and "://" in source
        and not source.startswith(_LOCAL_URLS)
        and not os.path.lexists(source)
    )


def local_path(source: str | os.PathLike[str], *, may_be_glob: bool = True) -> bytes:
    """A path or a file URL, as the library takes it."""
    if not isinstance(source, str) or not source.startswith(_LOCAL_URLS):
        return os.fsencode(source)
    path = os.fsencode(source[source.index("/", len("file://")) :])
    if b"%" not in path:
        return path

    import re
    from urllib.parse import unquote_to_bytes

    # fsspec and Hadoop write such URLs with no escapes, and Hive's directories have % in names.
    start = path[: path.rindex(b"%")] + path[path.rindex(b"%") :].partition(b"/")[0]
    if os.path.lexists(start) and not os.path.lexists(unquote_to_bytes(start)):
        return path

    def plain(escape: re.Match[bytes]) -> bytes:
        """What was escaped is no wildcard."""
        byte = unquote_to_bytes(escape[0])
        return b"\\" + byte if byte in b"*?[]{},\\" else byte

    exact = unquote_to_bytes(path)
    if not may_be_glob or os.path.lexists(exact):
        return exact
    return re.sub(rb"%[0-9A-Fa-f]{2}", plain, path)
