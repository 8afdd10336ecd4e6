"""The targets of the command and the C library."""

import shutil
import subprocess
from dataclasses import replace
from functools import partial

import peers
from harness import (
    LITERAL_SHAPES,
    MIB,
    PROGRAMS,
    RECSEP,
    Contender,
    Corpus,
    Input,
    command,
    compare,
    count,
    evict,
    floor,
    heading,
    peak_memory,
    race,
    row,
    shell,
    verdict,
    warm,
)


def check_same_output(ours: list[object], theirs: list[object]) -> None:
    def digest(line: list[object]) -> bytes:
        return subprocess.check_output(["bash", "-c", '"$@" | cksum', "-", *map(str, line)])

    if digest(ours) != digest(theirs):
        raise SystemExit(f"{ours} and {theirs} print different things")


def summed_lengths(file: Input, answer: int, call: str, *settings: str) -> Contender:
    return command(
        "C", PROGRAMS, call, file.path, "threads=2", *settings, *file.settings, answer=answer
    )


def core(corpus: Corpus) -> None:
    heading("Lines and fixed delimiters")
    for file in map(corpus.shape, LITERAL_SHAPES):
        name, path = file.name, file.path
        evict(path)  # the size of the cache's pages depends on what ran before
        warm(path)
        text_size = path.stat().st_size - file.records * len(file.ending.encode())
        mean = text_size / file.records
        compare("count, mapped", name, count(file), [floor(path)], 0.9)
        compare("count, pread", name, count(file, "--mmap=false"), [floor(path)], 0.65)
        batches = partial(summed_lengths, file, text_size)
        compare(
            "C batches, pushed", name, batches("push"), [floor(path)], 0.5 if mean >= 30 else None
        )
        compare("C batches, pulled", name, batches("pull"), [floor(path)], None)
        compare(
            "C batches, pushed, mapped",
            name,
            batches("push", "mmap"),
            [peers.stringzilla_split(file)],
            2,
        )

        cat: list[object] = [RECSEP, "cat", "-j2", *file.flags, path]
        awk: list[object] = ["mawk", "-v", peers.awk_separator(file), "1", path]
        check_same_output(cat, awk)
        printers = [command("mawk", *awk)]
        if len(file.ending.encode()) == 1:
            printers.append(shell("tr", 'tr "$1" "\\n" < "$2"', file.ending, path))
        compare("cat", name, command("cat", *cat), printers, 6 if name == "sentences" else 4)
        jsonl = command("cat", *cat, "--format", "jsonl")
        compare("cat as JSON", name, jsonl, [floor(path)], 0.15 if mean >= 99 else None)


def edges(corpus: Corpus) -> None:
    heading("Small jobs and worst cases")
    file = corpus.shape("sentences")
    warm(file.path)

    def last_range(whole: Input) -> list[object]:
        start = max(whole.path.stat().st_size - MIB, 0)
        return [RECSEP, "count", *whole.flags, "--range", f"{start}:", whole.path]

    smaller = command(
        "in a file 1/64 the size", *last_range(corpus.shape("sentences", corpus.size // 64))
    )
    compare(
        "the last MiB as a range", "sentences", command("range", *last_range(file)), [smaller], 0.8
    )
    tiny = corpus.derived(file, "tiny", 'printf aXbXcXd > "$2"').path
    ours = command("count", RECSEP, "count", "-dX", tiny, answer=4)
    compare(
        "count, whole process",
        "7 bytes",
        ours,
        [command("wc -l", "wc", "-l", tiny, answer=0)],
        1 / 3,
    )

    size = corpus.size - 2
    for name, start, byte, delimiter, records, times in [
        ("only |, with ||", "||", "|", "||", corpus.size // 2, 10),
        ("the same, one byte later", "a|", "|", "||", corpus.size // 2, 10),
        ("only a, with 1,000 a and b", "aa", "a", "a" * 1000 + "b", 1, 60),
    ]:
        script = f'(printf "{start}"; head -c {size} /dev/zero | tr "\\0" "{byte}") > "$2"'
        path = corpus.derived(file, f"worst-{start.encode().hex()}", script).path
        warm(path)
        worst = shell(
            "count",
            '"$@" 2> /dev/null',
            RECSEP,
            "count",
            "-j2",
            "-d",
            delimiter,
            path,
            answer=records,
        )
        compare("count", name, worst, [count(file)], 1 / times)
        path.unlink()


def rules(corpus: Corpus) -> None:
    heading("Other rules, and grep")
    logs, quoted, sentences, paragraphs, pages = map(
        corpus.shape, ("logs", "quoted", "sentences", "paragraphs", "pages")
    )
    anchored = "^" + logs.options["starts_with"]
    warm(logs.path)
    greps = [
        peers.ripgrep_count(logs, "-c", anchored),
        command("grep -cP", "grep", "-cP", anchored, logs.path, answer=logs.records),
    ]
    compare("count --starts-with", "logs", count(logs), greps, 4)
    errors = int(subprocess.check_output(["rg", "-cF", "ERROR", logs.path]))
    grep: list[object] = [RECSEP, "grep", "-j2", "-cF", "ERROR", logs.path]
    ripgrep = peers.ripgrep_count(replace(logs, records=errors), "-cF", "ERROR")
    compare("grep -cF, by line", "logs", command("grep", *grep, answer=errors), [ripgrep], 1.5)
    compare(
        "grep -cF, by event",
        "logs",
        command("grep", *grep, *logs.flags, answer=errors),
        [count(logs)],
        1 / 1.3,
    )

    warm(quoted.path)
    compare("count --quote", "quoted", count(quoted), [floor(quoted.path)], 0.7)
    compare("count --quote", "quoted", count(quoted), [peers.polars_rows(quoted)], None)
    warm(sentences.path)
    pattern = r"[.!?]\s+"
    matches = peers.ripgrep_count(
        replace(sentences, records=sentences.records - 1), "--count-matches", pattern
    )
    compare(
        "count -e", "sentences", count(replace(sentences, options={"regex": pattern})), [matches], 2
    )
    warm(paragraphs.path)
    awk = command(
        "mawk", "mawk", "-v", "RS=", "END {print NR}", paragraphs.path, answer=paragraphs.records
    )
    compare(
        "count --paragraphs",
        "paragraphs",
        count(replace(paragraphs, options={"paragraphs": "true"})),
        [awk],
        8,
    )
    warm(pages.path)
    enclosed = replace(pages, options={"open": "<page>", "close": "</page>"})
    compare("count --open --close", "pages", count(enclosed), [floor(pages.path)], 0.7)
    compare(
        "count --xml",
        "pages",
        count(replace(pages, options={"xml": "page"})),
        [floor(pages.path)],
        0.4,
    )


def stored(corpus: Corpus) -> None:
    heading("Codecs, encodings, many files and split")
    plain = corpus.shape("sentences", corpus.size // 4)
    size = f"{corpus.size // 4 // MIB} MiB"
    zstd = corpus.derived(plain, "zst", 'zstd -q < "$1" > "$2"')
    compare(
        "count", f"zstd, {size}", count(zstd), [command("zstd -dc", "zstd", "-dc", zstd.path)], 0.95
    )
    bgzf = corpus.derived(plain, "bgz", 'bgzip -@2 < "$1" > "$2"')
    frames = corpus.derived(plain, "frames.zst", 'pzstd -q -c "$1" > "$2"')
    files = corpus.derived(
        plain, "gzips", '"$3" split -d . --parts 16 --compress gzip --to "$2" "$1"'
    )
    for name, file in (("16 gzip files", files), ("BGZF", bgzf), ("zstd frames", frames)):
        alone = replace(count(file, threads=1), name="one thread")
        compare("count", f"{name}, {size}", count(file), [alone], 1.7)
    compare(
        "count",
        f"BGZF, {size}",
        count(bgzf),
        [command("bgzip -@2 -dc", "bgzip", "-@2", "-dc", bgzf.path)],
        1,
    )
    for encoding, source in (("UTF-16", plain), ("GBK", corpus.shape("chinese", corpus.size // 4))):
        file = corpus.derived(source, encoding, f'iconv -f UTF-8 -t {encoding} "$1" > "$2"')
        iconv = command("iconv", "iconv", "-f", encoding, "-t", "UTF-8", file.path)
        compare("count", f"{encoding}, {size}", count(file, "--encoding", encoding), [iconv], 1)

    one = corpus.shape("lines", 1024)
    many = small_files(corpus, one, 100_000)
    warm(many.path)
    pipeline = shell(
        "find, xargs cat, wc",
        'find "$1" -type f | xargs cat | wc -l',
        many.path,
        answer=many.records,
    )
    compare("count", "100,000 files of 1 KiB", count(many, "-r"), [pipeline], 1.5)

    whole, copy = corpus.shape("sentences"), corpus.folder / "copy"
    warm(whole.path)

    def clean() -> None:
        shutil.rmtree(copy, ignore_errors=True)
        copy.mkdir()
        subprocess.run("sync", check=True)

    split = shell("split", '"$1" split -j2 -d . --to "$3" "$2"; sync', RECSEP, whole.path, copy)
    cp = shell("cp, sync", 'cp --reflink=never "$1" "$2"; sync', whole.path, copy)
    compare(
        "split, sync",
        "sentences",
        replace(split, before=clean, spent=-3),
        [replace(cp, before=clean, spent=-3)],
        1 / 1.3,
    )
    shutil.rmtree(copy)


def small_files(corpus: Corpus, one: Input, number: int) -> Input:
    folder = corpus.folder / f"{number}-files"
    if not (folder / "_SUCCESS").exists():
        data = one.path.read_bytes()
        for i in range(number):
            if i % 1000 == 0:
                (folder / f"{i // 1000:04}").mkdir(parents=True, exist_ok=True)
            (folder / f"{i // 1000:04}/{i:07}").write_bytes(data)
        (folder / "_SUCCESS").touch()
        subprocess.run("sync", check=True)
    return replace(one, path=folder, records=one.records * number)


def memory(corpus: Corpus) -> None:
    heading("Memory", "Work", "Input", "MiB beside mapped pages", "Target")

    def measure(work: str, name: str, file: Input, most: int) -> None:
        peak = peak_memory(RECSEP, *work.split(), "-j2", *file.flags, file.path)
        row(work, name, f"{peak:.1f}", verdict(str(most), peak <= most))

    for times in (1, 10):
        file = corpus.shape("sentences", corpus.size * times)
        for work in ("count", "cat", "cat --mmap=false --format jsonl"):
            measure(work, f"{corpus.size * times // MIB} MiB", file, 32)
    plain = corpus.shape("sentences", corpus.size // 4)
    for suffix, script in [
        ("gzips", '"$3" split -d . --parts 16 --compress gzip --to "$2" "$1"'),
        ("frames.zst", 'pzstd -q -c "$1" > "$2"'),
        ("xz", 'xz -1 -T2 --block-size=24M < "$1" > "$2"'),
        ("lbzip2.bz2", 'lbzip2 < "$1" > "$2"'),
    ]:
        measure("cat", suffix, corpus.derived(plain, suffix, script), 256)
    # Each 45 million line ends become one block of 50 bytes.
    script = 'for _ in 1 2 3 4; do head -c 45000000 /dev/zero | tr "\\0" "\\n" | bzip2; done > "$2"'
    blank = replace(corpus.derived(plain, "blank.bz2", script), options={})
    for work in ("head -n1", "cat", "cat --format jsonl"):
        measure(f"{work} --with path,number,offset", "only line ends, in bzip2", blank, 256)
    for name in ("orders", "wide"):
        for work in ("cat", "cat --format jsonl", "stats"):
            measure(work, name, corpus.table(name), 256)


def scale(corpus: Corpus) -> None:
    heading("Ten times the job (a ratio of 0.1 is linear)")
    small, large = corpus.shape("sentences"), corpus.shape("sentences", corpus.size * 10)
    one = corpus.shape("lines", 1024)
    few, many = small_files(corpus, one, 100_000), small_files(corpus, one, 1_000_000)
    for name, less, more in (("ten times the bytes", small, large), ("a million files", few, many)):
        pair = count(more, "-r"), replace(count(less, "-r"), name="a tenth of it")
        for one_size in pair:  # the first turns fill the cache
            race(one_size, least_turns=3)
        compare("count", name, pair[0], [pair[1]], 0.08)
    compare(
        "count, 64 threads",
        "sentences",
        count(small, threads=64),
        [replace(count(small), name="2 threads")],
        None,
    )
