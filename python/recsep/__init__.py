"""Read files as records, whatever separates them.

>>> import recsep
>>> list(recsep.read(b"a||b||c", delimiter="||"))
['a', 'b', 'c']
"""

from recsep._errors import Error, ReadWarning, TextError
from recsep._native import version as __version__
from recsep._reader import Reader, count, read, tail

__all__ = [
    "Error",
    "Guess",
    "ReadWarning",
    "Reader",
    "Table",
    "TextError",
    "__version__",
    "count",
    "read",
    "read_table",
    "sniff",
    "tail",
    "write",
]

TYPE_CHECKING = False  # importing typing would take longer than all the rest
if TYPE_CHECKING:
    from recsep._sniff import Guess, sniff
    from recsep._table import Table, read_table
    from recsep._write import write
else:
    _MODULE_OF = {
        "Guess": "_sniff",
        "sniff": "_sniff",
        "Table": "_table",
        "read_table": "_table",
        "write": "_write",
    }

    def __dir__() -> list[str]:
        return sorted({*globals(), *_MODULE_OF})

    def __getattr__(name: str) -> object:
        if name in _MODULE_OF:
            return getattr(__import__(f"recsep.{_MODULE_OF[name]}", fromlist=[name]), name)
        if name not in ("dask", "polars", "spark"):
            raise AttributeError(f"module 'recsep' has no attribute {name!r}")
        __import__(f"recsep.{name}")
        return globals()[name]
