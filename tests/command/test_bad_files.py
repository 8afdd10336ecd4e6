"""bad-files: what is skipped, what is kept of it, and what is still an error."""

import bz2
import gzip
import zlib

import pytest

from support import out, refusal, run

SKIP = ("--bad-files", "skip")
LINES = b"".join(b"%d,%d\n" % (i, i * 7919 % 10007) for i in range(300_000))
WAYS = [("-j", 1), ("-j", 3), ("-j", 3, "--chunk-size", "5K")]


@pytest.mark.parametrize("way", WAYS)
def test_the_whole_records_of_a_file_that_is_cut_short_are_kept(write, tmp_path, way):
    stored = gzip.compress(LINES, 1)[:500_000]
    text = zlib.decompressobj(31).decompress(stored)
    write("in/a", "first\n"), write("in/b.gz", stored), write("in/c", "last\n")
    done = run("cat", *SKIP, *way, tmp_path / "in")
    assert done.stdout == b"first\n" + text[: text.rindex(b"\n") + 1] + b"last\n"
    assert done.stderr.decode() == (
        f"recsep: warning: {tmp_path}/in/b.gz: byte 500000: skipped the rest of this file: "
        "the gzip data is cut short\n"
    )
    assert out("count", *SKIP, *way, tmp_path / "in") == b"%d\n" % (text.count(b"\n") + 2)


@pytest.mark.parametrize("path", ["gone", "a/gone", "gone*", "{gone}", "link", "l*"])
def test_what_is_missing_is_named_in_its_turn(write, tmp_path, path):
    write("a", "1\n"), write("b", "2\n")
    (tmp_path / "link").symlink_to("nowhere")
    done = run("cat", *SKIP, f"a,{path},b", cwd=tmp_path)
    assert done.stdout == b"1\n2\n"
    assert done.stderr.count(b"skipped this file: cannot open: No such file") == 1
    assert (
        run("cat", "--bad-files", "skip-missing", f"a,{path},b", cwd=tmp_path).stdout == b"1\n2\n"
    )
    assert "warning" not in refusal("cat", "--bad-files", "skip-corrupt", path, cwd=tmp_path)


def test_the_other_names_in_braces_and_in_shards_are_read(write, tmp_path):
    write("a", "1\n"), write("c", "2\n")
    shards = [run("cat", *SKIP, "--shard", f"{i}/2", "{a,b,c}", cwd=tmp_path) for i in range(2)]
    assert b"".join(done.stdout for done in shards) == b"1\n2\n"
    assert b"".join(done.stderr for done in shards).count(b"warning: b: skipped this file") == 1


@pytest.mark.parametrize(
    ("rule", "content", "kept"),
    [
        (("--xml", "r"), "<r>1</r><r>2", b"<r>1</r>\n"),
        (("--open", "[", "--close", "]"), "[1][2", b"[1]\n"),
        (("--quote", '"'), '1\n"2\n', b"1\n"),
        ((), b"PAR1\x15", b""),
    ],
)
def test_an_unclosed_record_or_a_refused_format_counts_as_corrupt(write, rule, content, kept):
    path = write("f", content)
    done = run("cat", *SKIP, *rule, path, path)
    assert done.stdout == kept * 2
    assert done.stderr.count(b"skipped the rest of this file") == 2
    assert "warning" not in refusal("cat", "--bad-files", "skip-missing", *rule, path)


FAULTS = [
    (("-s", ",", "--header", 0, "--infer", "none"), b"1,2,3\n", "bad row"),
    (("--max-length", 50), b"x" * 99 + b"\n", "longer than"),
    (("--encoding", "utf-8"), b"\xff\n", "not valid"),
]


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(("options", "line", "cause"), FAULTS)
def test_a_fault_in_the_text_is_excused_only_by_a_checksum(write, options, line, cause, way):
    text = b"1,2\n" * 9 + line + LINES
    stored = gzip.compress(text, 1)
    last = write("last", "3,4\n")
    for sound in (write("plain", text), write("sound.gz", stored)):
        done = run("cat", *SKIP, *options, *way, sound, last, status=2)
        assert done.stdout.endswith(b"1,2\n" * 9)
        assert cause in done.stderr.decode()
    corrupt = write("corrupt.gz", stored[:-8] + b"\0\0\0\0" + stored[-4:])
    done = run("cat", *SKIP, *options, *way, corrupt, last)
    assert done.stdout.endswith(b"1,2\n" * 9 + b"3,4\n")
    assert b"data is corrupt" in done.stderr and b"; its records stop at" in done.stderr
    assert cause in done.stderr.decode()


def test_a_table_takes_its_header_from_the_first_file_that_has_one(write, tmp_path):
    write("in/a.gz", "no gzip"), write("in/b", "x,y\n1,2\n")
    done = run("cat", *SKIP, "--table", "--format", "jsonl", tmp_path / "in")
    assert done.stdout == b'{"x":1,"y":2}\n'
    assert done.stderr.count(b"a.gz") == 1


def test_only_the_range_that_holds_the_damage_loses_records(write):
    stored = bytearray(bz2.compress(LINES, 1))
    stored[len(stored) // 4] ^= 1
    path, middle = write("f.bz2", bytes(stored)), len(stored) // 2
    first, second = (run("cat", *SKIP, "--range", r, path) for r in (f":{middle}", f"{middle}:"))
    assert first.stdout and LINES.startswith(first.stdout) and b"corrupt" in first.stderr
    assert second.stdout and LINES.endswith(second.stdout) and not second.stderr


def test_past_a_thousand_the_files_are_counted(tmp_path):
    warnings = run("count", *SKIP, ",".join(map(str, range(1002))), cwd=tmp_path).stderr
    assert warnings.count(b"skipped this file") == 1000
    assert warnings.endswith(b"skipped all or the rest of 2 more bad files\n")
