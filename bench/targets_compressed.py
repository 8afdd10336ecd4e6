"""The targets for one compressed stream, and for archives."""

import subprocess
import sys
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import table_peers
import targets_spark
import targets_tables
from harness import (
    RECSEP,
    Contender,
    Corpus,
    Input,
    command,
    compare,
    count,
    heading,
    peak_memory,
    race,
    row,
    shell,
    verdict,
)

GZIP = 'gzip < "$1" > "$2"'
BZIP2 = 'lbzip2 < "$1" > "$2"'
TOOLS = Path(sys.executable).parent
MEMBERS = 10000
TURNS = 5


def system_headers(corpus: Corpus) -> Input:
    """Real text, as much as this machine has."""
    path = corpus.folder / "headers.txt"
    if not path.exists():
        files = sorted(file for file in Path("/usr/include").rglob("*") if file.is_file())
        path.write_bytes(b"".join(file.read_bytes() for file in files) + b"\n")
    return Input("headers", path, "\n", {"delimiter": "\n"}, path.read_bytes().count(b"\n"))


def texts(corpus: Corpus) -> list[Input]:
    size = corpus.size // 4
    orders = replace(corpus, size=2 * size).table("orders")
    rows = replace(orders, options={"quote": '"'}, records=orders.records + 1)
    shapes = [corpus.shape(name, size) for name in ("sentences", "logs")]
    return [*shapes, rows, system_headers(corpus)]


def decompressor(plain: Input, stored: Input, tool: str | Path, *flags: str) -> Contender:
    """What it gives is checked once. In the race, that goes to /dev/null."""
    line = [tool, *flags, stored.path]
    if subprocess.run(line, capture_output=True, check=True).stdout != plain.path.read_bytes():
        raise SystemExit(f"{tool} gives other bytes for {stored.path}")
    return command(" ".join([Path(tool).name, *flags]), *line)


def measure(
    work: str, subject: str, ours: Contender, peers: Sequence[tuple[Contender, float | None]]
) -> None:
    race(ours, *(peer for peer, _ in peers), seconds=0, least_turns=TURNS)
    for peer, target in peers:
        compare(work, subject, ours, [peer], target, seconds=0)


def gzip_stream(corpus: Corpus) -> None:
    for plain in texts(corpus):
        file = corpus.derived(plain, "gz", GZIP)
        igzip = decompressor(plain, file, "igzip", "-dc")
        rapidgzip = decompressor(plain, file, TOOLS / "rapidgzip", "-P2", "-dc")
        peers = [(igzip, 1.5 if plain.name == "sentences" else None), (rapidgzip, 3)]
        measure("count", f"{plain.name}, gzip", count(file), peers)
    plain = corpus.shape("sentences", corpus.size // 4)
    file = corpus.derived(plain, "gz", GZIP)
    igzip = decompressor(plain, file, "igzip", "-dc")
    measure("count, one thread", "sentences, gzip", count(file, threads=1), [(igzip, 0.95)])
    piped = shell(
        "",
        'cat "$1" | "${@:2}" -',
        file.path,
        RECSEP,
        "count",
        "-j2",
        *file.flags,
        answer=file.records,
    )
    igzip = shell("igzip -dc", 'cat "$1" | igzip -dc', file.path)
    measure("count, from a pipe", "sentences, gzip", piped, [(igzip, None)])


def with_fixed_codes(plain: Input) -> Input:
    path = plain.path.with_suffix(".fixed.gz")
    if not path.exists():
        deflater = zlib.compressobj(1, wbits=31, strategy=zlib.Z_FIXED)
        path.write_bytes(deflater.compress(plain.path.read_bytes()) + deflater.flush())
    return replace(plain, path=path)


def gzip_without_true_guesses(corpus: Corpus) -> None:
    plain = corpus.shape("sentences", corpus.size // 4)
    inner = corpus.derived(plain, "gz", GZIP)
    nested = replace(
        corpus.derived(inner, "gz.gz", 'pigz -0 < "$1" > "$2"'),
        options={"compression": "gzip", "encoding": "bytes", "delimiter": "\n"},
        records=len(inner.path.read_bytes().removesuffix(b"\n").split(b"\n")),
    )
    fixed = with_fixed_codes(plain)
    for name, file in (("gzip with no block to find", fixed), ("gzip stored in gzip", nested)):
        alone = replace(count(file, threads=1), name="one thread")
        measure("count", name, count(file), [(alone, 1 / 1.3)])


def gzip_table(corpus: Corpus) -> None:
    orders = replace(corpus, size=corpus.size // 2).table("orders")
    file = replace(corpus.derived(orders, "gz", GZIP), name=orders.name)
    peers = {name: table_peers.SEPARATED[name] for name in ("pyarrow", "Polars", "DuckDB")}
    ours, fastest = targets_tables.race_tables(file, targets_tables.read_table, peers)
    compare("read_table", "orders, gzip", ours, [fastest], 3)


def other_streams(corpus: Corpus) -> None:
    for plain in texts(corpus):
        file = corpus.derived(plain, "lbzip2.bz2", BZIP2)
        ibzip2 = decompressor(plain, file, TOOLS / "ibzip2", "-P2", "-dc")
        measure("count", f"{plain.name}, bzip2", count(file), [(ibzip2, 1.2)])
    for plain in texts(corpus):
        file = corpus.derived(plain, "lz4", 'lz4 < "$1" > "$2"')
        lz4 = decompressor(plain, file, "lz4", "-dc")
        measure("count", f"{plain.name}, LZ4", count(file), [(lz4, 1.5)])


def zip_of(plain: Input, members: int) -> Path:
    path = plain.path.with_suffix(f".{members}.zip")
    if not path.exists():
        with plain.path.open("rb") as opened:
            lines = opened.readlines()
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for i in range(members):
                share = lines[len(lines) * i // members : len(lines) * (i + 1) // members]
                archive.writestr(f"part-{i}.txt", b"".join(share))
    return path


def archives(corpus: Corpus) -> None:
    for text in texts(corpus):
        lines = text.path.read_bytes()
        # A last line with no end is a record, which wc does not count.
        ends = lines.count(b"\n")
        plain = replace(text, options={"delimiter": "\n"}, records=ends + (lines[-1:] != b"\n"))
        tar = corpus.derived(plain, "tar.gz", 'tar -czf "$2" -C "${1%/*}" "${1##*/}"').path
        for name, path, tool in (
            ("a zip of one", zip_of(plain, 1), "unzip -p"),
            (f"a zip of {MEMBERS:,}", zip_of(plain, MEMBERS), "unzip -p"),
            ("a .tar.gz", tar, "tar -xOf"),
        ):
            peer = shell(f"{tool}, wc", f'{tool} "$1" | wc -l', path, answer=ends)
            measure("count", f"{plain.name}, {name}", count(replace(plain, path=path)), [(peer, 3)])


def compressed(corpus: Corpus) -> None:
    heading("One compressed stream, and archives")
    for rows in (gzip_stream, gzip_without_true_guesses, gzip_table, other_streams, archives):
        rows(corpus)


def spark_bzip2(corpus: Corpus) -> None:
    heading("Spark, on bzip2")
    targets_spark.warm_up(corpus, targets_spark.frame_count)
    file = corpus.derived(corpus.shape("sentences", corpus.size // 4), "lbzip2.bz2", BZIP2)
    ours, theirs = (targets_spark.frame_count(file, is_ours) for is_ours in (True, False))
    race(ours, theirs, seconds=0, least_turns=2)
    compare("DataFrame count", "sentences, bzip2", ours, [theirs], 6, seconds=0)


def compressed_memory(corpus: Corpus) -> None:
    threads = (2, 4, 8, 16)
    heading(
        "MiB of memory for `cat` of one compressed stream",
        "Input",
        *(f"{n} threads" for n in threads),
        "Target",
    )
    plain = corpus.shape("sentences", corpus.size // 4)
    same = 'yes "a line, again and again" | head -c 1G | '
    # Text that shrinks well, between stretches that do not, fills each slice to its limit.
    mixed = 'for _ in $(seq 64); do head -c 1M "$1"; head -c 15M < <(yes); done | gzip > "$2"'
    for name, suffix, script in (
        ("sentences, gzip", "gz", GZIP),
        ("one line again and again, gzip", "same.gz", same + 'gzip > "$2"'),
        ("each of those in turn, gzip", "mixed.gz", mixed),
        ("sentences, bzip2", "lbzip2.bz2", BZIP2),
        ("only line ends, bzip2", "ends.bz2", 'yes "" | head -c 1G | lbzip2 > "$2"'),
        ("only line ends, LZ4", "ends.lz4", 'yes "" | head -c 1G | lz4 > "$2"'),
    ):
        path = corpus.derived(plain, suffix, script).path
        peaks = {n: peak_memory(RECSEP, "cat", f"-j{n}", path) for n in threads}
        met = peaks[2] <= 256 and all(peaks[n] <= peaks[2] + 32 * (n - 2) for n in threads)
        row(name, *(f"{peak:.0f}" for peak in peaks.values()), verdict("256, and 32 a thread", met))
