"""The targets for one compressed stream, and for archives."""

import zlib
from dataclasses import replace
from pathlib import Path

import commands
import python_tables
import works
from commands import count, decoder, decoders, peak_memory
from inputs import MIB, RECSEP, Corpus, Input, once
from report import compare, heading, row, verdict

MEMBERS = 10000


def texts(corpus: Corpus) -> list[Input]:
    orders = corpus.table("orders")
    rows = replace(orders, options={"quote": '"'}, records=orders.records + 1)
    return [corpus.shape("sentences"), corpus.shape("logs"), rows, corpus.headers()]


def gzip_stream(corpus: Corpus) -> None:
    for plain in texts(corpus):
        file = plain.stored("gzip")
        igzip, rapidgzip = decoders(file)
        compare(
            "count", file.label, count(file), [igzip], 1.5 if file.name == "sentences" else None
        )
        compare("count", file.label, count(file), [rapidgzip], 3)
    file = corpus.shape("sentences").stored("gzip")
    compare("count", file.label, count(file, 1), decoders(file)[:1], 0.95)
    line = commands.behind_cat(file.path, ["igzip", "-dc"])
    igzip = commands.printer("igzip -dc", 1, line, commands.file_digest(file.plain))
    ours = commands.count_from_pipe(file)
    compare("count, from a pipe", file.label, ours, [commands.only("decodes", igzip)], None)


def with_fixed_codes(plain: Input) -> Input:
    def make(path: Path) -> None:
        deflater = zlib.compressobj(1, wbits=31, strategy=zlib.Z_FIXED)
        path.write_bytes(deflater.compress(plain.path.read_bytes()) + deflater.flush())

    path = once(plain.path.with_suffix(".fixed.gz"), make)
    return replace(plain, path=path, form="gzip with no block to find")


def gzip_without_true_guesses(corpus: Corpus) -> None:
    plain = corpus.shape("sentences")
    inner = plain.stored("gzip")
    data = inner.path.read_bytes()
    nested = replace(
        inner.derived("gzip stored in gzip", "gz.gz", 'pigz -0 < "$1" > "$2"'),
        size=len(data),
        options={"compression": "gzip", "encoding": "bytes", "delimiter": "\n"},
        records=data.removesuffix(b"\n").count(b"\n") + 1,
    )
    for file in (with_fixed_codes(plain), nested):
        compare("count", file.label, count(file), [count(file, 1)], 1 / 1.3)


def gzip_table(corpus: Corpus) -> None:
    file = corpus.table("orders").stored("gzip")
    ours = python_tables.read_table(file)
    compare("read_table", file.label, ours, python_tables.readers(file), 3)


def other_streams(corpus: Corpus) -> None:
    for form, target in (("bzip2", 1.2), ("LZ4", 1.5)):
        for plain in texts(corpus):
            file = plain.stored(form)
            compare("count", file.label, count(file), decoders(file), target)


def archives(corpus: Corpus) -> None:
    for plain in texts(corpus):
        for members in (1, corpus.scaled(4 * MEMBERS)):
            file = plain.zipped(members)
            compare("count", file.label, count(file), [works.unzip(file)], 3)
        file = plain.stored(".tar.gz")
        # tar and its decoder are two processes.
        for flags, target in ((["-xOf"], 3), (["-I", "igzip", "-xOf"], None)):
            tar = decoder(file, 2, ["tar", *flags], "unpacks")
            compare("count", file.label, count(file), [tar], target)


def compressed(corpus: Corpus) -> None:
    heading("One compressed stream, and archives")
    for rows in (gzip_stream, gzip_without_true_guesses, gzip_table, other_streams, archives):
        rows(corpus.part(4))


def compressed_memory(corpus: Corpus) -> None:
    threads = (2, 4, 8, 16)
    heading(
        "MiB of memory for `cat` of one compressed stream",
        ("Input", *(f"{n} threads" for n in threads), "Target"),
    )
    plain = corpus.part(4).shape("sentences")

    def repeated(name: str, suffix: str, line: str, tool: str) -> Input:
        return plain.derived(name, suffix, f'yes "{line}" | head -c {corpus.size} | {tool} > "$2"')

    # Text that shrinks well, between stretches that do not, fills each slice to its limit.
    pairs = max(1, corpus.size // (16 * MIB))
    mixed = f'for _ in $(seq {pairs}); do head -c 1M "$1"; head -c 15M < <(yes); done | gzip > "$2"'
    for file in (
        replace(plain.stored("gzip"), form="sentences, gzip"),
        repeated("one line again and again, gzip", "same.gz", "a line, again and again", "gzip"),
        plain.derived("each of those in turn, gzip", "mixed.gz", mixed),
        replace(plain.stored("bzip2"), form="sentences, bzip2"),
        repeated("only line ends, bzip2", "ends.bz2", "", "lbzip2"),
        repeated("only line ends, LZ4", "ends.lz4", "", "lz4"),
    ):
        peaks = {n: peak_memory([RECSEP, "cat", f"-j{n}", file.path]) for n in threads}
        met = peaks[2] <= 256 and all(peaks[n] <= peaks[2] + 32 * (n - 2) for n in threads)
        cells = (f"{peak:.0f}" for peak in peaks.values())
        row(file.form, *cells, verdict("256, and 32 a thread", met))
