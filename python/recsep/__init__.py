"""Read files as records, whatever separates them.

>>> import recsep
>>> list(recsep.read(b"a||b||c", delimiter="||"))
['a', 'b', 'c']
"""

from recsep._errors import Error, ReadWarning, TextError
from recsep._native import version as __version__
from recsep._reader import Reader, count, read
from recsep._table import Table, read_table
from recsep._write import write

__all__ = [
    "Error",
    "ReadWarning",
    "Reader",
    "Table",
    "TextError",
    "__version__",
    "count",
    "read",
    "read_table",
    "write",
]

TYPE_CHECKING = False  # importing typing would take longer than all the rest
if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in ("dask", "polars", "spark"):
            raise AttributeError(f"module 'recsep' has no attribute {name!r}")
        __import__(f"recsep.{name}")
        return globals()[name]
