import bz2
import gzip
import lzma
import resource
import subprocess
import time
import zlib

import pytest

from support import COMMAND, out, quoted_rows, refusal, rows, run, values

RECORDS = rows(3000)
ON_ONE_LINE = [record.replace("\n", " ") for record in RECORDS]


@pytest.fixture
def to(tmp_path):
    return tmp_path / "made" / "parts"


def wait_for(path):
    deadline = time.monotonic() + 30
    while not path.exists():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def parts(folder):
    names = sorted(path.name for path in folder.iterdir())
    assert names[0] == "_SUCCESS"
    assert [name[:10] for name in names[1:]] == [f"part-{i:05}" for i in range(len(names) - 1)]
    return [folder / name for name in names[1:]]


@pytest.mark.parametrize(
    ("rule", "text"),
    [
        ((), "\ufeff" + "\r\n".join(ON_ONE_LINE)),
        (("-d", "||"), "|||".join(RECORDS)),
        (("-d", "||", "--keep", "start"), "||".join(RECORDS)),
        (("-e", r"\|\|+"), "|||".join(RECORDS)),
        (("--quote", '"'), "\n".join(quoted_rows(3000))),
        (("--paragraphs",), "\n \n" + "\n\n\n".join(RECORDS) + "\n\n "),
        (("--starts-with", r"\d"), "\n".join(RECORDS)),
        (("--open", "[", "--close", "]"), "before [" + "] between [".join(RECORDS) + "] after"),
        (("--xml", "r"), "<d><r>" + "</r><!-- <r> --><r>".join(RECORDS) + "</r></d>"),
    ],
    ids=lambda value: str(value)[:20],
)
@pytest.mark.parametrize(
    "limit", [("--size", "9K"), ("--records", 700, "--chunk-size", 50), ("--parts", 7)]
)
def test_parts_join_and_read_back(write, to, rule, text, limit):
    path = write("in", text)
    run("split", *rule, *limit, "--to", to, path)
    assert b"".join(part.read_bytes() for part in parts(to)) == path.read_bytes()
    assert values(*rule, to) == values(*rule, path)
    counts = [int(line.split()[0]) for line in out("count", "--by-file", *rule, to).splitlines()]
    if limit[0] == "--size":
        assert all(8800 < part.stat().st_size <= 9216 for part in parts(to)[:-1])
    else:
        assert counts == ([700] * 4 + [200] if limit[0] == "--records" else [429] * 4 + [428] * 3)


@pytest.mark.parametrize(
    "codec", ["gzip", "zlib", "bzip2", "zstd", "xz", "lz4", "hadoop-lz4", "snappy"]
)
def test_compressed_parts(write, to, codec):
    text = "||".join(RECORDS * (1 if codec == "xz" else 40))
    run(
        "split",
        "-d||",
        "--parts",
        2,
        "--compress",
        codec,
        "--to",
        to,
        write("in.gz", gzip.compress(text.encode("utf-16"), 1)),
    )
    assert out("cat", "-d||", "--keep", "end", to).decode() == text
    if decompress := {"gzip": gzip.decompress, "bzip2": bz2.decompress, "xz": lzma.decompress}.get(
        codec
    ):
        assert b"".join(decompress(part.read_bytes()) for part in parts(to)).decode() == text


def test_each_part_gets_its_files_header(write, to):
    run(
        "split",
        "--header",
        1,
        "--records",
        2,
        "--to",
        to,
        write("a", "A\n1\n2\n3\n"),
        write("b", "B\n4\n"),
    )
    assert [part.read_text() for part in parts(to)] == ["A\n1\n2\n", "A\n3\n", "B\n4\n"]


def test_files_share_a_part_only_where_that_reads_back(write, to):
    run(
        "split",
        "--to",
        to,
        write("a", "1\n"),
        write("b", "2"),
        write("c", "3\n"),
        write("d", "\ufeff4\n"),
    )
    assert [part.read_text() for part in parts(to)] == ["1\n2", "3\n", "\ufeff4\n"]


def test_no_part_starts_with_what_looks_like_a_mark(to):
    done = run("split", "--records", 1, "--to", to, stdin="a\n\ufeffb\nc\n".encode())
    assert values(to) == ["a", "\ufeffb", "c"]
    assert b"larger than asked" in done.stderr


def test_a_regex_that_looks_past_a_cut_is_refused(to):
    assert "keep to start" in refusal(
        "split", "-e", r"\n(?=\d)", "--records", 5, "--to", to, stdin=b"1\n" * 3000
    )
    assert not list(to.iterdir())


def test_formatted_parts(to, tmp_path):
    run(
        "split",
        "-d|",
        "--contains",
        "a",
        "-o",
        r"\n",
        "--records",
        2,
        "--to",
        to,
        stdin=b"a1|b|a2|a3",
    )
    assert [part.read_text() for part in parts(to)] == ["a1\na2\n", "a3\n"]
    assert "trim needs" in refusal("split", "--trim", "--to", tmp_path / "x")
    assert "drop the header" in refusal("split", "--header=1", "--match=a", "-o|", "--to", to)
    for data in (b"ok;a||b", b"ok;a|"):
        said = refusal("split", "-d;", "-o||", "--to", tmp_path / "y", stdin=data)
        assert "byte 3: this record would not read back" in said


@pytest.mark.parametrize(
    ("rule", "text"),
    [
        ((), "h\r1\n\n2\n"),
        (("-d", "~", "--eol"), "h~a~\n\nb~c~"),
        (("-e", ";b?|,"), "h;a,b,c,"),
        (
            ("--xml", "p", "--chunk-size", 16),
            "<r><p>h</p><!-- xxxxxxxx --><p>2</p><p>3</p><!----></r>",
        ),
    ],
)
def test_a_header_never_changes_the_record_after_it(write, to, rule, text):
    path = write("a", text)
    run("split", *rule, "--header", 1, "--records", 1, "--to", to, path)
    assert len(parts(to)) > 1
    assert values(*rule, "--skip-header", 1, to) == values(*rule, "--skip-header", 1, path)


def test_kept_delimiters_do_not_join_records_across_files(write, to):
    paths = write("a", "one\nx\ntwo"), write("b", "three\n")
    run("split", "--keep", "end", "--exclude", "x", "--format", "text", "--to", to, *paths)
    assert values(to) == ["one", "two", "three"]


@pytest.mark.parametrize("record", [b"\xff\xfeb", b"\xef\xbb\xbfy", b"BZh91AY&SYabc", b"a\rb"])
def test_a_formatted_record_that_would_be_misread_is_refused(to, record):
    line = ("split", "-d|", "--skip-header", 1, "--format", "text", "--to", to)
    assert "byte 2: this record would not read back" in refusal(*line, stdin=b"x|" + record)


def test_more_parts_than_records(write, to):
    run("split", "--parts", 3, "--compress", "gzip", "--to", to, write("a", "1\n"))
    assert [gzip.decompress(part.read_bytes()) for part in parts(to)] == [b"1\n", b"", b""]


def test_a_directory_that_holds_anything_is_refused(write):
    hidden = write("full/.hidden", "keep")
    assert "not empty" in refusal("split", "--to", hidden.parent, stdin=b"a\n")
    assert list(hidden.parent.iterdir()) == [hidden]


def test_a_failed_write_leaves_only_whole_parts(to):
    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    said = refusal(
        "split", "--records", 1, "--to", to, stdin=b"a\n" + b"b" * 5000 + b"\n", preexec_fn=no_room
    )
    assert "cannot write a part" in said
    assert {path.name: path.read_bytes() for path in to.iterdir()} == {"part-00000": b"a\n"}


def test_a_kill_leaves_only_whole_parts(to):
    with subprocess.Popen(
        [COMMAND, "split", "--records", "2", "--to", to], stdin=subprocess.PIPE, bufsize=0
    ) as process:
        process.stdin.write(b"1\n2\n3\n")
        wait_for(to / "part-00000")
        process.kill()
    assert not (to / "_SUCCESS").exists()
    assert values(to) == ["1", "2"]


@pytest.mark.parametrize("size", [0, 10, 2 << 20, 4 << 20, 7_000_000])
@pytest.mark.parametrize("threads", [1, 3])
def test_a_zlib_part_is_one_stream(write, to, size, threads):
    text = ("\n".join(RECORDS).encode() * 60)[:size]
    assert len(text) == size
    run("split", "-j", threads, "--parts", 1, "--compress", "zlib", "--to", to, write("a", text))
    decoder = zlib.decompressobj()
    assert decoder.decompress(parts(to)[0].read_bytes()) == text
    assert (decoder.eof, decoder.unused_data) == (True, b"")


def test_of_two_splits_into_one_directory_one_fails(to):
    line = [COMMAND, "split", "--to", to]
    with subprocess.Popen(line, stdin=subprocess.PIPE) as first:
        wait_for(to / "._writing")
        assert "not empty" in refusal("split", "--to", to, stdin=b"second\n")
        first.communicate(b"first\n")
    assert first.returncode == 0
    assert values(to) == ["first"]


@pytest.mark.parametrize("limit", [("--records", 1), ("--parts", 2)])
def test_parts_inside_an_input_directory_are_not_read(write, limit):
    folder = write("d/a", "1\n2\n").parent
    run("split", "-r", *limit, "--to", folder / "parts", folder)
    assert [part.read_text() for part in parts(folder / "parts")] == ["1\n", "2\n"]


def test_parts_reads_a_file_on_standard_input_twice(write, to):
    with write("a", "0\n1\n2\n").open("rb", buffering=0) as source:
        source.read(2)
        subprocess.run([COMMAND, "split", "--parts", "2", "--to", to], stdin=source, check=True)
    assert [part.read_text() for part in parts(to)] == ["1\n", "2\n"]


@pytest.mark.parametrize(
    ("options", "name"),
    [
        (("--suffix", ".jsonl"), "part-00000.jsonl"),
        (("--suffix", ".jsonl", "--compress", "zstd"), "part-00000.jsonl.zst"),
        (("--suffix", ".jsonl.gz", "--compress", "gzip"), "part-00000.jsonl.gz"),
        (("--suffix", ".jsonl.gz"), "part-00000.jsonl.gz"),
    ],
)
def test_a_suffix_names_the_parts(to, options, name):
    run("split", *options, "--to", to, stdin=b"a\n")
    assert [part.name for part in parts(to)] == [name]
    assert values(to) == ["a"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--suffix", ".gz", "--compress", "none"), "does not go with its codec"),
        (("--suffix", "/../x"), "must not hold a /"),
        (("--suffix", "._COPYING_"), "is hidden"),
        (("--comment", "#"), "comment needs one of those"),
        (("--shard", "0/2"), "a shard needs one of those"),
        (("--header", 1, "--lacks", "a", "-o|"), "header does not go with lacks"),
        (("--size", 1, "--records", 1), "choose one"),
        (("-o", ""), "must have from 1"),
        (("--with", "path"), "with needs"),
    ],
)
def test_a_refusal_of_options_makes_no_directory(to, options, cause):
    assert cause in refusal("split", *options, "--to", to)
    assert not to.parent.exists()


def test_options_mean_the_same_in_any_spelling(to, tmp_path):
    run("split", "-d|", "--keep", "_drop", "--format", "text", "--to", to, stdin=b"a|b|")
    assert parts(to)[0].read_bytes() == b"a\nb\n"
    line = ("split", "--encoding", "BYTES", "--records", 1, "--to", tmp_path / "x")
    run(*line, stdin=b"a\n\xff\xfeb\n")
    assert [part.read_bytes() for part in parts(tmp_path / "x")] == [b"a\n", b"\xff\xfeb\n"]


TAR = b"ustar\x0000"
GZIP = gzip.compress(b"inner", mtime=0)


@pytest.mark.parametrize(
    ("options", "data", "limit"),
    [
        ((), b"a\n" + b"b" * 257 + TAR + b"c" * 300 + b"\nd\n", ("--records", 1)),
        ((), b"a\n" * 300 + b"b\n" * 128 + b"c" + TAR + b"\nd" * 300, ("--records", 300)),
        (("--lacks", "x", "-o", r"\n"), b"x\n" + b"b\n" * 128 + b"c" + TAR + b"\nd" * 300, ()),
        (("-d||",), b"a||" + GZIP + b"||b||PK\3\4||c", ("--records", 1)),
        (("-d", "Z", "--keep", "start"), b"aZbZBZh91AY&SYZc", ("--records", 2)),
        (("--xml", "a"), b"<a>x</a><a<a><a>x</a></a></a>", ("--records", 1)),
        (("--xml", "a"), b"<a>x</a>" + b" " * 5_000_000 + b"<a<a>y</a>", ("--records", 1)),
        (("--starts-with", "x"), b"x1\n\0\0x2\r\n\xef\xbb\xbfx3\nx4", ("--records", 1)),
        (("-e", ";(?=a)"), b"a" * 2_000_000 + b";a;a", ("--records", 1)),
    ],
    ids=lambda value: str(value)[:25],
)
@pytest.mark.parametrize("tuning", [(), ("--compress", "gzip"), ("--chunk-size", 7)])
def test_parts_read_back_whatever_they_hold(write, to, options, data, limit, tuning):
    if len(data) > 10000 and "--chunk-size" in tuning:
        tuning = ("--chunk-size", "50K")
    path = write("in", data)
    run("split", *options, *limit, *tuning, "--to", to, path)
    shown = ("cat", *options, *(() if "-o" in options else ("-o", "<end>")))
    assert out(*shown, to) == out(*shown, path)


def test_what_was_read_with_no_codec_is_cut_to_be_read_so(to):
    run("split", "--compression=none", "-d||", "--records=1", "--to", to, stdin=GZIP + b"||" + GZIP)
    assert [part.read_bytes() for part in parts(to)] == [GZIP + b"||", GZIP]


def test_padding_goes_with_the_record_that_follows_it(to):
    run("split", "--starts-with", "x", "--records", 1, "--to", to, stdin=b"x1\n\0\0x2\nx3\nx4\n")
    assert [part.read_bytes() for part in parts(to)] == [b"x1\n", b"\0\0x2\n", b"x3\n", b"x4\n"]


def test_a_regex_that_looks_far_past_a_cut_is_refused(to):
    line = ("split", "-e", ";(?=.*!)|,", "--records", 3, "--to", to)
    assert "part-00000 would not read back" in refusal(*line, stdin=b"a;b,c,d!")
    assert not list(to.iterdir())


def test_formatted_records_are_held_to_the_inputs_own_rule(to, tmp_path):
    run("split", "--quote", '"', "--lacks", "x", "--format=text", "--to", to, stdin=b'"a\nb"\nx\n')
    assert values("--quote", '"', to) == ['"a\nb"']
    for options, data in (
        (("--comment", "#", "--trim"), b"a\n #b\n"),
        (("--keep", "end", "--max-length", 2, "--too-long", "truncate"), b"a\nbbb\nc\n"),
    ):
        said = refusal("split", *options, "--format=text", "--to", tmp_path / "x", stdin=data)
        assert "byte 2: this record would not read back" in said
