"""Files as people really save them: stray quotes, comments, padding and footers."""

import bz2
import gzip
import itertools

import pytest

from support import out, refusal, rows, run, values

TUNINGS = [(), ("--chunk-size", 1, "-j1"), ("--chunk-size", 5, "-j3")]
QUOTE = ("--quote", '"')


@pytest.mark.parametrize("tuning", TUNINGS)
def test_a_quote_in_mid_field_must_not_join_records(tuning):
    data = b'1,1/2 " nail\n2,x\n3,3/4 " nail\n'
    for verb in ("count", "cat"):
        said = refusal(verb, *QUOTE, *tuning, stdin=data)
        assert "byte 6: this quote opens in mid-field" in said
        assert all(option in said for option in ("separator", "escape", "quote-anywhere"))
    assert values(*QUOTE, "--quote-anywhere", *tuning, stdin=data) == [data[:-1].decode()]
    assert values(*QUOTE, *tuning, stdin=b'say "hi"\nk="a\nb"') == ['say "hi"', 'k="a\nb"']
    assert values("-d", "<E>", *QUOTE, *tuning, stdin=b'a<E>"b<E>c"<E>d') == ["a", '"b<E>c"', "d"]


@pytest.mark.parametrize("tuning", TUNINGS)
def test_comments_are_dropped_and_hide_nothing(tuning):
    data = b'# say "\na,"b\n#c"\n#\\\nd\n'
    options = ("--comment", "#", *QUOTE, "--escape", "\\", *tuning)
    assert values(*options, stdin=data) == ['a,"b\n#c"', "d"]
    assert out("count", *options, stdin=data) == b"2\n"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--comment", "#", "--paragraphs"), "comment does not go with paragraphs"),
        (("--comment", "#", "--keep", "start"), "keep set to start"),
        (("--quote-anywhere",), "quote-anywhere needs quote"),
        (("--shard", "2/2"), "shard takes I/N"),
        (("--shard", "0/2", "--range", "0:5"), "do not go together"),
        (("--shard", "0/2"), "shard needs the size"),
    ],
)
def test_options_that_do_not_fit(options, cause):
    assert cause in refusal("count", *options, stdin=b"a\n")


@pytest.mark.parametrize("tuning", [(), ("--chunk-size", 999, "-j3")])
def test_long_padding_belongs_to_no_event(write, tuning):
    path = write("log", b"\0" * 70000 + b">a\n" + b"\0" * 300000 + b"\xef\xbb\xbf>b\n\0c")
    options = ("--starts-with", ">", "--max-length", 9, *tuning)
    assert values(*options, path) == [">a", ">b\n\0c"]
    halves = [values(*options, "--range", edges, path) for edges in (":200000", "200000:")]
    assert halves == [[">a"], [">b\n\0c"]]
    assert out("grep", ">", *options, path).startswith(b">a\n>b\n\0c")
    assert out("count", "--starts-with", ">", "--encoding", "bytes", path) == b"1\n"


def test_a_footer_is_found_before_any_number_of_blank_lines(write):
    path = write("a", b"1\n2\nTRAILER\n" + b"\n" * 3_000_000 + b"# made today\n\0\0\x1a")
    options = ("--skip-footer", 1, "--skip-empty", "--comment", "#")
    assert values(*options, path) == ["1", "2"]
    assert values(*options, "--range", ":5", path) == ["1", "2"]
    assert values(*options, "--range", "5:", path) == []


def test_shards_give_every_record_once(write):
    records = [row.replace("\n", " ") for row in rows(3000)]
    cuts = (0, 900, 900, 1000, 2500, 3000)
    packers = (bytes, bytes, gzip.compress, bz2.compress, bytes)
    for index, (start, end) in enumerate(itertools.pairwise(cuts)):
        text = "".join(f"{record}\n" for record in records[start:end]).encode()
        folder = write(f"in/{index}", packers[index](text)).parent
    shards = [values("--shard", f"{index}/4", folder) for index in range(4)]
    assert list(itertools.chain(*shards)) == records
    assert all(shards)


@pytest.mark.parametrize(
    ("data", "warning"),
    [
        (b"<d>" + b"<r>a</r>" * 9000, "<d>, never closes"),
        (b"<d>" + b"<s>a</s>" * 9000 + b"</d>", "never occurs"),
        (b"<d>" + b"<r>a</r>" * 9000 + b"</d>", None),
        (b"<d></d>" + b"<r>a</r>" * 9000, None),
    ],
)
def test_ranges_give_the_warning_of_a_whole_read(write, data, warning):
    path = write("a.xml", data)
    whole = run("count", "--xml", "r", path).stderr.decode()
    ranges = [run("count", "--xml", "r", "--range", r, path) for r in (":9K", "9K:60K", "60K:")]
    assert "".join(one.stderr.decode() for one in ranges) == whole
    assert warning in whole if warning else not whole


def test_one_short_line_is_no_cause_for_a_warning():
    assert not run("count", stdin=b"only line").stderr
    assert b"a line end never occurs" in run("count", stdin=b"x" * (1 << 20)).stderr
