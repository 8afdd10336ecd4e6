"""A line of progress on standard error."""

import sys
import time
import weakref

from recsep import _native

_QUIET_SECONDS = 1.0


class ProgressLine:
    def __init__(self, reader: _native.Reader) -> None:
        self._reader = weakref.ref(reader)  # so that an abandoned reader is freed at once
        sizes = [size for _, size, *_ in reader._files()]
        self._total = sum(sizes) if min(sizes, default=0) >= 0 else 0
        self._began = time.monotonic()
        self._shown = False

    def __call__(self, finished: bool) -> None:
        reader = self._reader()
        due = self._shown if finished else time.monotonic() - self._began > _QUIET_SECONDS
        if reader is None or not due:
            return
        done, records = reader._progress()[:2]
        share = f"{min(done / self._total, 1):4.0%}  " if self._total else ""
        line = f"\r{share}{done / 2**20:.1f} MiB  {records:,} records"
        print(line, end="\n" if finished else "", file=sys.stderr, flush=True)
        self._shown = not finished
