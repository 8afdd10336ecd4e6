"""Regexes that a shortcut could get wrong, or that need much work."""

import re

import pytest

from support import out, refusal, values

OPTIONS = ["--regex", "--starts-with", "--match", "--exclude"]
TOO_COSTLY = "it needs over 1024 steps for each byte"


def count_without_a_match(option):
    return b"0\n" if option == "--match" else b"1\n"


@pytest.mark.parametrize("chunk_size", [4, 4096])
@pytest.mark.parametrize("pattern", ["[[:<:]]bar", "[f]oo[[:>:]]", r"\b[b]ar", "(?<!X)bar"])
def test_a_filter_sees_nothing_outside_the_record(pattern, chunk_size):
    found = out("grep", "-c", "-d", "X", "--chunk-size", chunk_size, pattern, stdin=b"fooXbarX")
    assert found == b"1\n"


def test_an_empty_match_is_found_in_a_part_of_a_character():
    assert out("grep", "-c", "-d", r"\xe2", "x?", stdin="a€€".encode()) == b"3\n"


@pytest.mark.parametrize(
    ("pattern", "text"),
    [
        (r"(?=a)\w*a", "xa"),
        (r"(x|\Ay){0}a", "xa"),
        ("(ab|a)b*b", "ab"),
        (r"(\wb|a)b*b", "ab"),
        (r"(ab|a)b*(?<=\w|-)b", "ab"),
        ("b*(x)?+[ab]", "b"),
        (r"(?#\Q)^b", "a\rb"),
    ],
)
def test_what_an_optimiser_could_miss(pattern, text):
    assert re.search(pattern, text.replace("\r", "\n"), re.MULTILINE)
    assert values("-d", ";", "--match", pattern, stdin=text.encode()) == [text]
    assert values("-d", ";", "--exclude", pattern, stdin=text.encode()) == []
    assert len(values("-e", pattern, stdin=f"-\n{text}-".encode())) == 2


@pytest.mark.parametrize("pattern", [r"(?#\Q)a\Kb", "(*NOTEMPTY_ATSTART)a*"])
def test_nothing_may_depend_on_where_a_search_starts(pattern):
    assert "depend on where a search starts" in refusal("count", "-e", pattern)


def test_a_pattern_cannot_turn_on_utf8_for_bytes():
    assert "UTF is disabled" in refusal("count", "--encoding", "bytes", "-e", "(*UTF).")


@pytest.mark.parametrize(
    ("option", "pattern"),
    [
        ("--regex", r",(?![^(]*\))"),
        ("--regex", r",(?=[^(]*\))"),
        ("--starts-with", r"(?:a,(?![^(]*\)))*\d"),
        ("--match", r",(?![^(]*\))x"),
        ("--exclude", r",(?![^(]*\))x"),
    ],
)
def test_quadratic_work_is_refused_near_its_start(write, option, pattern):
    message = refusal("count", option, pattern, write("commas", "a," * 200_000))
    assert TOO_COSTLY in message
    assert int(re.search(r"byte (\d+)", message)[1]) < 4000


def test_cubic_work_on_a_short_record_is_refused():
    assert TOO_COSTLY in refusal("grep", r"(?:a,(?![^(]*\)))*\d", stdin=b"a," * 8000)


def test_nested_repeats_may_match_much():
    block = "BEGIN\n" + "a line of text\n" * 100_000 + "END"
    assert values("-e", r"BEGIN\n(?:.*\n)+?(?=E)END", stdin=f"x{block}y".encode()) == ["x", "y"]


def test_a_few_long_looks_are_allowed_and_many_are_not(write):
    path = write("calls", "a,f(b,c),d\n" * 100_000 + "x," * 5000 + "y" * 100_000 + "(")
    assert TOO_COSTLY in refusal("count", "-e", r",(?![^(]*\))", path)
    path = write("calls", "a,f(b,c),d\n" * 100_000 + "x," * 50 + "y" * 100_000 + "(")
    assert out("count", "-e", r",(?![^(]*\))", path) == b"200051\n"


@pytest.mark.parametrize("option", OPTIONS)
@pytest.mark.parametrize(
    ("pattern", "piece", "pieces"),
    [(r"level.*error.*\d\d", "level error 1 ", 7200), ("(a+)+$", "a" * 22 + "b", 100)],
)
def test_a_regular_pattern_gets_an_answer(write, option, pattern, piece, pieces):
    path = write("line", piece * pieces + "\n")
    assert out("count", option, pattern, path) == count_without_a_match(option)


def test_a_match_is_found_after_much_backtracking(write):
    line = "level error 1 " * 7200
    path = write("lines", f"{line}\n{line}warn 12\n{line}\n")
    assert values("--match", r"level.*error.*\d\d\d|warn \d+", path) == [line + "warn 12"]
    assert values("-e", r"level.*error.*\d\d\d|warn \d+", path)[1] == f"\n{line}\n"


@pytest.mark.parametrize("pattern", [r"\w+@", r"(a|c)\w*@", r"\w{2,}@", r"(?:\w)+@"])
def test_a_long_run_before_a_match_is_linear(write, pattern):
    path = write("word", "a" * 300_000 + " cb@d")
    assert values("-e", pattern, path) == ["a" * 300_000 + " ", "d"]
    assert out("grep", "-c", pattern, path) == b"1\n"


@pytest.mark.parametrize(
    ("pattern", "text"),
    [
        ("(xyz|y).*z1", "xyz1~"),
        ("(?:xy)?[yz].*z1", "xyz1~"),
        ("xy[^y]*z", "xy~xyz-"),
        ("x[ay]{20}[^y]*z", "x~x" + "a" * 19 + "yz-"),
        ("x[ay]{1,20}[^y]*z", "x~x" + "a" * 19 + "yz-"),
        ("x[ay]+b[^y]*z", "xab~x" + "a" * 999 + "ybz-"),
        ("(?i:xY*a)[^y]*z", "xa~x" + "y" * 999 + "az-"),
        (r"(x\n*|dog)b.*z", "xb~x" + "\n" * 999 + "bz-"),
        ("(x+|dog).*z1", "xx~x\ndogz1~"),
        ("(z1|x.*z2)", "x~z1~"),
        ("(x.*z2|z1)", "x~z1~"),
    ],
)
def test_a_start_that_fails_on_a_long_run_hides_no_later_one(pattern, text):
    text = text.replace("~", "a" * 100_000)
    wanted = re.sub(pattern, "/", text).split("/")
    assert len(wanted) == 2
    assert values("-e", pattern, stdin=text.encode()) == wanted


@pytest.mark.parametrize(
    ("pattern", "lines"),
    [
        (r"(\d+|dog).*zebra", ["1 zebra", "dog zebra"]),
        (r"(dog )?zebra|cat", ["zebra", "1 zebra", "dog zebra", "cat"]),
        (r"dog( zebra)?", ["dog zebra", "dog ZEBRA", "dog"]),
        (r"(cat|dog) (?i)zebra", ["dog zebra", "dog ZEBRA"]),
    ],
)
def test_only_the_words_that_every_match_holds_are_required(pattern, lines):
    text = b"zebra\n1 zebra\ndog zebra\ndog ZEBRA\ndog\ncat\n"
    assert values("--match", pattern, stdin=text) == lines


def test_a_pattern_too_large_for_shortcuts_still_matches():
    words = "|".join(f"w{i}x" for i in range(2500))
    assert values("--match", words, stdin=b"a w2499x\nw2500x\n") == ["a w2499x"]
    assert values("--match", f"(ab|a)b*b|{words}", stdin=b"ab\naa\n") == ["ab"]
