"""The targets of the command and the C library."""

import os
import shutil
from dataclasses import replace
from functools import partial

import commands
import python_records
import works
from answers import contents, digest
from commands import command, count, floor, peak_memory, recsep, shell
from harness import Contender
from inputs import KIB, LITERAL_SHAPES, MIB, RECSEP, Corpus, Input
from report import compare, heading, row, verdict


def measure_shape(file: Input) -> None:
    name, label, bottom = file.name, file.label, [floor(file)]
    mean = file.values().size() / file.records
    compare("count", label, count(file), bottom, 0.9)
    compare("count, pread", label, count(file, 2, "--mmap=false"), bottom, 0.65)
    batches = partial(commands.summed_lengths, file, 2)
    compare("C batches, pushed", label, batches("push"), bottom, 0.5 if mean >= 30 else None)
    compare("C batches, pulled", label, batches("pull"), bottom, None)
    split = python_records.stringzilla_split(file)
    compare("C batches, pushed, mapped", label, batches("push", "mmap"), [split], 2)
    printers = commands.line_printers(file)
    compare("cat", label, commands.cat(file), printers, 6 if name == "sentences" else 4)
    target = 0.1 if name == "ctrl-a" else 0.15 if mean >= 99 else None
    compare("cat --format jsonl", label, commands.cat_as_json(file), bottom, target)


def core(corpus: Corpus) -> None:
    heading("Lines and fixed delimiters")
    for name in LITERAL_SHAPES:
        measure_shape(corpus.shape(name))


def pipe(corpus: Corpus) -> None:
    heading("Input from a pipe, which one more process fills")
    lines = corpus.shape("lines")
    for file in (lines, corpus.shape("sentences")):
        for threads in (1, 2):
            ours = commands.count_from_pipe(file, threads)
            compare("count", file.label, ours, commands.pipe_limits(file), 0.9)
    ours = commands.count_from_pipe(lines)
    compare("count", lines.label, ours, [commands.wc_from_pipe(lines)], 1)


def last_range(file: Input, name: str) -> Contender:
    """A record starts after each full stop but the last."""
    start = max(file.path.stat().st_size - MIB, 1)
    with file.path.open("rb") as source:
        source.seek(start - 1)
        starts = source.read().count(b".") - 1
    return command(name, 2, recsep("count", file, 2, f"--range={start}:"), starts)


def edges(corpus: Corpus) -> None:
    heading("Small jobs and worst cases")
    file, smaller = corpus.shape("sentences"), corpus.part(64).shape("sentences")
    peer = last_range(smaller, f"the same of {smaller.label}")
    compare("count the last MiB", file.label, last_range(file, "recsep"), [peer], 0.8)
    tiny = file.derived("", "tiny", 'printf aXbXcXd > "$2"')
    tiny = replace(tiny, options={"delimiter": "X"}, records=4)
    wc = commands.tool("wc -l", tiny, answer=0)
    compare("count, whole process", "7 bytes", count(tiny), [wc], 1 / 3)

    usual = replace(count(file), name="recsep on sentences")
    for name, start, byte, delimiter, records, times in [
        ("only |, with ||", "||", "|", "||", corpus.size // 2, 10),
        ("the same, one byte later", "a|", "|", "||", corpus.size // 2, 10),
        ("only a, with 1,000 a and b", "aa", "a", "a" * 1000 + "b", 1, 60),
    ]:
        script = f'(printf "{start}"; head -c {file.size - 2} /dev/zero | tr "\\0" "{byte}") > "$2"'
        worst = file.derived("", f"worst-{start.encode().hex()}", script)
        worst = replace(worst, name=name, options={"delimiter": delimiter}, records=records)
        compare("count", worst.label, count(worst), [usual], 1 / times)
        worst.path.unlink()


def rules(corpus: Corpus) -> None:
    heading("Other rules, and grep")
    logs, quoted, sentences, paragraphs, pages = map(
        corpus.shape, ("logs", "quoted", "sentences", "paragraphs", "pages")
    )
    compare("count --starts-with", logs.label, count(logs), commands.first_line_counters(logs), 4)
    compare("count --starts-with", logs.label, count(logs), [floor(logs)], 0.4)
    ripgrep = works.ripgrep_count(logs)
    compare("grep -cF, by line", logs.label, works.grep_count(logs), [ripgrep], 1.5)
    by_event = works.grep_count(logs, by_event=True)
    counting = replace(count(logs), name="recsep count")
    compare("grep -cF, by event", logs.label, by_event, [counting], 1 / 1.3)

    compare("count --quote", quoted.label, count(quoted), [floor(quoted)], 0.7)
    polars = python_records.polars_count(quoted)
    compare("count --quote", quoted.label, count(quoted), [polars], None)
    ours = count(works.by_regex(sentences))
    compare("count -e", sentences.label, ours, [works.regex_counter(sentences)], 2)
    ours = count(replace(paragraphs, options={"paragraphs": "true"}))
    compare("count --paragraphs", paragraphs.label, ours, [commands.awk_count(paragraphs, "")], 8)
    ours = count(replace(pages, options={"open": "<page>", "close": "</page>"}))
    compare("count --open --close", pages.label, ours, [floor(pages)], 0.7)
    ours = count(replace(pages, options={"xml": "page"}))
    compare("count --xml", pages.label, ours, [floor(pages)], 0.4)


def measure_split(corpus: Corpus) -> None:
    whole, copy = corpus.shape("sentences"), corpus.folder / "copy"

    def clean() -> None:
        shutil.rmtree(copy, ignore_errors=True)
        copy.mkdir()
        os.sync()

    def copied(_: object) -> object:
        return digest(contents(*sorted(copy.iterdir())))

    def copier(name: str, threads: int, line: commands.Line) -> Contender:
        right = commands.file_digest(whole.path)
        return replace(
            command(name, threads, shell('"$@"; sync', *line), right, copied), before=clean
        )

    ours = copier("recsep", 2, recsep("split", whole, 2, "--to", copy))
    cp = copier("cp, sync", 1, ["cp", "--reflink=never", whole.path, copy])
    compare("split, sync", whole.label, ours, [cp], 1 / 1.3)
    shutil.rmtree(copy)


def small_files(corpus: Corpus, number: int) -> Input:
    return corpus.sized(KIB).shape("lines").copies(corpus.scaled(number), 1000)


def stored(corpus: Corpus) -> None:
    heading("Codecs, encodings, many files and split")
    plain = corpus.part(4).shape("sentences")
    for form, target in (("zstd", 0.95), ("BGZF", 1)):
        file = plain.stored(form)
        compare("count", file.label, count(file), commands.decoders(file), target)
    for file in map(plain.stored, ("16 gzip files", "BGZF", "zstd frames")):
        compare("count", file.label, count(file), [count(file, 1)], 1.7)
    for file in (plain.stored("UTF-16"), corpus.part(4).shape("chinese").stored("GBK")):
        ours = count(file, 2, "--encoding", file.form)
        compare("count", file.label, ours, commands.decoders(file), 1)

    many = small_files(corpus, 100_000)
    line = shell('find "$1" -type f -print0 | xargs -0 cat | wc -l', many.path)
    pipeline = command("find, xargs cat, wc", 2, line, many.records)
    compare("count", many.label, count(many, 2, "-r"), [pipeline], 1.5)
    measure_split(corpus)


def memory(corpus: Corpus) -> None:
    heading("Memory, on two threads", ("Work", "Input", "MiB beside mapped pages", "Target"))

    def measure(work: str, file: Input, most: int) -> None:
        peak = peak_memory([RECSEP, *work.split(), "-j2", *file.flags, file.path])
        row(work, file.label, f"{peak:.1f}", verdict(str(most), peak <= most))

    for times in (1, 10):
        for work in ("count", "cat", "cat --mmap=false --format jsonl"):
            measure(work, corpus.sized(corpus.size * times).shape("sentences"), 32)
    plain = corpus.part(4).shape("sentences")
    for form in ("16 gzip files", "zstd frames", "xz in large blocks", "bzip2"):
        measure("cat", plain.stored(form), 256)
    # Each 45 million line ends become one block of 50 bytes.
    ends = corpus.scaled(45_000_000)
    script = f'for _ in 1 2 3 4; do head -c {ends} /dev/zero | tr "\\0" "\\n" | bzip2; done > "$2"'
    blank = plain.derived("bzip2", "blank.bz2", script)
    blank = replace(blank, name="only line ends", size=4 * ends, options={})
    for work in ("head -n1", "cat", "cat --format jsonl"):
        measure(f"{work} --with path,number,offset", blank, 256)
    for name in ("orders", "wide"):
        for work in ("cat", "cat --format jsonl", "stats"):
            measure(work, corpus.part(2).table(name), 256)


def scale(corpus: Corpus) -> None:
    heading("Ten times the job (a ratio of 0.1 is linear)")
    small = corpus.shape("sentences")
    for less, more in (
        (small, corpus.sized(corpus.size * 10).shape("sentences")),
        (small_files(corpus, 100_000), small_files(corpus, 1_000_000)),
    ):
        tenth = replace(count(less, 2, "-r"), name="recsep on a tenth of it")
        compare("count", more.label, count(more, 2, "-r"), [tenth], 0.08)
    compare("count", small.label, count(small, 64), [count(small)], None)
