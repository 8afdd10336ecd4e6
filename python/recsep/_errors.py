class Error(Exception):
    """The input cannot be read as asked: it is corrupt, cut short, unclosed or too long."""

    __module__ = "recsep"
    path: str | None = None
    offset: int | None = None


class TextError(Error, UnicodeError):
    """The input is not valid in its encoding."""

    __module__ = "recsep"


class ReadWarning(UserWarning):
    """Records were skipped or truncated, or may not be what was meant."""

    __module__ = "recsep"


class MissingFile:
    """A path that a listing did not find, and that `bad_files` will skip with a warning."""

    size = 0

    def __init__(self, name: str) -> None:
        self.name = name


def changed(path: str) -> Error:
    error = Error(f"{path}: the file was replaced or rewritten after it was listed; read it again")
    error.path = path
    return error
