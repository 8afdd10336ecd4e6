"""The seeded inputs. Each is made once, and kept beside the values that were written to it."""

import os
import subprocess
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pyarrow as pa

import make_corpus
import make_tables
from answers import Records, Rows

ROOT = Path(__file__).resolve().parents[1]
RECSEP = ROOT / "build/recsep"
KIB, MIB, GIB = 1 << 10, 1 << 20, 1 << 30
LITERAL_SHAPES = ("sentences", "pipes", "ctrl-a", "paragraphs", "pages", "chinese", "lines")
ARROW_TYPES = {
    "bigint": pa.int64(),
    "double": pa.float64(),
    "date": pa.date32(),
    "timestamp_ntz": pa.timestamp("us"),
    "boolean": pa.bool_(),
    "string": pa.string(),
}


def by_split(codec: str) -> str:
    split = f'"$3" split --parts 1 --compress {codec} --to "$2.d" "$1"'
    return f'{split}; mv "$2.d"/part-* "$2"; rm -r "$2.d"'


# name: (the file's suffix, a script that makes "$2" from "$1", in which "$3" is recsep)
FORMS = {
    "gzip": ("gz", 'gzip < "$1" > "$2"'),
    "gzip by igzip": ("igzip.gz", 'igzip -c < "$1" > "$2"'),
    "16 gzip files": ("gzips", '"$3" split -d . --parts 16 --compress gzip --to "$2" "$1"'),
    "BGZF": ("bgzf.gz", 'bgzip -@2 < "$1" > "$2"'),
    "zlib": ("deflate", by_split("zlib")),
    "bzip2": ("bz2", 'lbzip2 < "$1" > "$2"'),
    "zstd": ("zst", 'zstd -q -T2 < "$1" > "$2"'),
    "zstd frames": ("frames.zst", 'pzstd -q -c "$1" > "$2"'),
    "xz": ("xz", 'xz -1 -T2 < "$1" > "$2"'),
    "xz in large blocks": ("large.xz", 'xz -1 -T2 --block-size=24M < "$1" > "$2"'),
    "LZ4": ("lz4", 'lz4 < "$1" > "$2"'),
    "Hadoop's LZ4": ("hadoop.lz4", by_split("hadoop-lz4")),
    "Snappy": ("snappy", by_split("snappy")),
    "UTF-16": ("utf-16", 'iconv -f UTF-8 -t UTF-16 "$1" > "$2"'),
    "GBK": ("gbk", 'iconv -f UTF-8 -t GBK "$1" > "$2"'),
    ".tar.gz": ("tar.gz", 'tar -czf "$2" -C "${1%/*}" "${1##*/}"'),
}


def size_name(size: int) -> str:
    for name, unit in (("GiB", GIB), ("MiB", MIB), ("KiB", KIB)):
        if size >= unit:
            return f"{round(size / unit, 1):g} {name}"
    return f"{size} bytes"


def once(path: Path, make: Callable[[Path], object]) -> Path:
    """A file gets its name only when it is whole, so an interrupted run leaves no short input."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_name(f"{path.name}.unfinished-{os.getpid()}")
        make(unfinished)
        unfinished.rename(path)
        os.sync()
    return path


def kept(plain: Path) -> Rows:
    block = pa.ipc.open_file(pa.memory_map(str(plain.with_suffix(".arrow")))).read_all()
    return Rows(block, int(block.schema.metadata[b"repeats"]))


def keep(path: Path, columns: dict[str, Any], repeats: int) -> None:
    block = pa.table(columns, metadata={"repeats": str(repeats)})
    with pa.ipc.new_file(str(path), block.schema) as out:
        out.write(block)


@dataclass(frozen=True)
class Input:
    name: str
    path: Path
    plain: Path  # the same text, before any compression
    size: int  # roughly that of the text
    ending: str
    options: dict[str, str]
    records: int
    form: str = ""

    @property
    def label(self) -> str:
        return ", ".join(filter(None, (self.name, self.form, size_name(self.size))))

    @property
    def settings(self) -> list[str]:
        return [f"{name}={value}" for name, value in self.options.items()]

    @property
    def flags(self) -> list[str]:
        return [f"-D{setting}" for setting in self.settings]

    def written(self) -> Records:
        """The text before each ending."""
        rows = kept(self.plain)
        return Records(rows.block["value"].to_pylist(), self.records // len(rows.block))

    def values(self) -> Records:
        """The records that the shape's options must give."""
        return self.written().map(make_corpus.VALUES.get(self.name, str))

    def cut_at(self, delimiter: str) -> Records:
        written = self.written()
        text = self.ending.join(written.block) + self.ending
        return Records(text.split(delimiter)[:-1], written.repeats)

    def rows(self, typed: bool = True, columns: list[str] | None = None) -> Rows:
        rows, types = kept(self.plain), make_tables.SHAPES[self.name].types
        schema = pa.schema((name, ARROW_TYPES[kind]) for name, kind in types.items())
        block = rows.block.cast(schema) if typed else rows.block
        return Rows(block.select(columns or list(types)), rows.repeats)

    def derived(self, form: str, suffix: str, script: str) -> "Input":
        def make(path: Path) -> None:
            subprocess.run(["bash", "-ec", script, "-", self.path, path, RECSEP], check=True)

        return replace(self, path=once(self.path.with_suffix(f".{suffix}"), make), form=form)

    def stored(self, form: str) -> "Input":
        return self.derived(form, *FORMS[form])

    def zipped(self, members: int) -> "Input":
        """The members are cut between lines, and so the records are now the lines."""
        with self.path.open("rb") as source:
            lines = sum(1 for _ in source)

        def make(path: Path) -> None:
            with self.path.open("rb") as source, zipfile.ZipFile(path, "w") as archive:
                for i in range(members):
                    share = lines * (i + 1) // members - lines * i // members
                    data = b"".join(source.readline() for _ in range(share))
                    archive.writestr(f"part-{i}.txt", data, zipfile.ZIP_DEFLATED)

        path = once(self.path.with_suffix(f".{members}.zip"), make)
        form = f"a zip of {members:,}"
        return replace(self, path=path, options={"delimiter": "\n"}, records=lines, form=form)

    def copies(self, number: int, in_a_folder: int) -> "Input":
        def make(top: Path) -> None:
            data = self.path.read_bytes()
            for i in range(number):
                folder = top / f"day={i // in_a_folder}"
                folder.mkdir(parents=True, exist_ok=True)
                (folder / f"part-{i}").write_bytes(data)

        path = once(self.path.with_suffix(f".{number}-by-{in_a_folder}"), make)
        size, records = self.size * number, self.records * number
        return replace(self, path=path, size=size, records=records, form=f"{number:,} files")


@dataclass(frozen=True)
class Corpus:
    folder: Path
    size: int
    seed: int

    def sized(self, size: int) -> "Corpus":
        return replace(self, size=size)

    def part(self, divisor: int) -> "Corpus":
        return self.sized(self.size // divisor)

    def scaled(self, number: int) -> int:
        """A number that is meant for 1 GiB, in proportion to this corpus."""
        return max(1, number * self.size // GIB)

    def _input(
        self,
        name: str,
        stem: str,
        ending: str,
        options: dict[str, str],
        make: Callable[[Path], tuple[dict[str, Any], int]],
    ) -> Input:
        path = self.folder / f"{stem}-{self.size}-{self.seed}.txt"

        def make_both(values: Path) -> None:
            path.unlink(missing_ok=True)
            keep(values, *make(path))

        once(path.with_suffix(".arrow"), make_both)
        return Input(name, path, path, self.size, ending, options, len(kept(path)))

    def shape(self, name: str) -> Input:
        def make(path: Path) -> tuple[dict[str, Any], int]:
            block, repeats = make_corpus.make(name, path, self.size, self.seed)
            return {"value": block}, repeats

        ending, options, _ = make_corpus.SHAPES[name]
        return self._input(name, name, ending, options, make)

    def array(self) -> Input:
        def make(path: Path) -> tuple[dict[str, Any], int]:
            block, repeats = make_corpus.make_array(path, self.size, self.seed)
            return {"value": block}, repeats

        return self._input("one array", "array", ", ", {"json": ".[]"}, make)

    def table(self, name: str) -> Input:
        shape = make_tables.SHAPES[name]

        def make(path: Path) -> tuple[dict[str, Any], int]:
            block, repeats = make_tables.make(name, path, self.size, self.seed)
            columns = ([field or None for field in fields] for fields in zip(*block, strict=True))
            return dict(zip(shape.types, columns, strict=True)), repeats

        return self._input(name, f"table-{name}", shape.ending, shape.options, make)

    def headers(self) -> Input:
        """Real text: the machine's /usr/include, or as much of it as fits the size."""

        def make(path: Path) -> None:
            files = sorted(file for file in Path("/usr/include").rglob("*") if file.is_file())
            path.write_bytes(b"".join(file.read_bytes() for file in files)[: self.size] + b"\n")

        path = once(self.folder / f"headers-{self.size}.txt", make)
        text = path.read_bytes()
        return Input("headers", path, path, len(text), "\n", {"delimiter": "\n"}, text.count(b"\n"))
