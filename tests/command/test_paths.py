"""Which files a path names. Each file holds its own name."""

import itertools
import os

import pytest

from support import out, refusal, values

NAMES = [
    "a.txt",
    "_b.txt",
    ".c.txt",
    "q1.txt",
    "x,y",
    "logs/1.gz.log",
    "logs/old/2.log",
    "logs/old/older/3.log",
    "logs/old/older/4.txt",
    "logs/_tmp/5.log",
    "logs-2/6.log",
    "table/_zone=n/day=1/part-0",
    "table/_zone=s/part-0",
    "table/_SUCCESS",
    "table/.hidden=1/part-0",
    "table/_zone=w._COPYING_",
]
TABLE = ["table/_zone=n/day=1/part-0", "table/_zone=s/part-0"]
LOGS = ["logs/1.gz.log", "logs/old/2.log", "logs/old/older/3.log", "logs/old/older/4.txt"]


@pytest.fixture
def tree(write, tmp_path):
    for name in NAMES:
        write(name, f"{name}\n")
    return tmp_path


@pytest.mark.parametrize(
    ("path", "wanted"),
    [
        ("table", TABLE),
        ("table/*", TABLE),
        ("t*/*/part-0", TABLE[1:]),
        ("{a,_b,.c}.txt", [".c.txt", "_b.txt", "a.txt"]),
        ("{a,{a,q1}}.{txt,t*}", ["a.txt", "q1.txt"]),
        ("*.{txt,gone}", ["a.txt", "q1.txt"]),
        ("{a.txt,gone*}", ["a.txt"]),
        ("logs{,-2}/*.log", ["logs-2/6.log", "logs/1.gz.log"]),
        ("*/{old,_tmp}/*.log", ["logs/_tmp/5.log", "logs/old/2.log"]),
        ("{logs-2,logs-2/6.log}", ["logs-2/6.log"]),
        (r"x\,y,a.txt", ["x,y", "a.txt"]),
        ("*2/", ["logs-2/6.log"]),
        ("logs//*.log", ["logs/1.gz.log"]),
        ("logs/**/*.log", LOGS[:3]),
        ("**/older/**/**/3.log", ["logs/old/older/3.log"]),
        ("logs/**", LOGS),
        ("logs/**/*", LOGS),
    ],
)
def test_what_a_path_names(tree, path, wanted):
    assert values(path, cwd=tree) == wanted
    assert values(f"{tree}/{path}", cwd=tree) == wanted


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("{a,missing}.txt", "missing.txt: braces name a path that is missing"),
        ("{logs,missing}/*.log", "missing/*.log: braces name"),
        ("{logs,logs-2}/6.log", "logs/6.log: braces name"),
        ("*/{6,7}.log", "*/7.log: braces name"),
        ("{a.txt,}", "empty path"),
        ("a.txt,", "a path is empty"),
        ("{a,q1.txt", "nothing matches"),
        ("_*", "nothing matches"),
        ("logs", "logs/old: set recursive"),
    ],
)
def test_nothing_that_was_named_is_dropped(tree, path, cause):
    assert cause in refusal("cat", path, cwd=tree)


def test_only_pairs_are_descended_unasked(tree, write):
    write("table/_zone=s/plain/part-0", "more\n")
    assert "plain: set recursive" in refusal("cat", tree / "table")
    assert values("-r", tree / "table") == [*TABLE, "more"]


def test_links(tree):
    (tree / "logs/old/up").symlink_to("..")
    (tree / "logs/self").symlink_to(".")
    for arguments in (["-r", "logs"], ["-r", "logs/*"], ["logs/**"]):
        assert values(*arguments, cwd=tree) == LOGS
    (tree / "q[1].txt").symlink_to("nowhere")
    for path in ("q[1].txt", "q*"):
        assert "q[1].txt: cannot open" in refusal("cat", path, cwd=tree)
    assert values("*/6.log", cwd=tree) == ["logs-2/6.log"]


def test_links_do_not_multiply_a_globs_work(tmp_path):
    for name in "abc":
        (tmp_path / name).symlink_to(".")
    for step in ("*/", "*/./", "**/"):
        assert "nothing matches" in refusal("cat", step * 30 + "*.txt", cwd=tmp_path)


@pytest.mark.parametrize(
    ("path", "limit"),
    [
        ("{" * 3000 + "a.txt" + "}" * 3000, "may nest 100 deep"),
        ("{a,b}" * 3000, "100000 paths"),
        ("{a,b}" * 12 + "{}" * 30000, "32 MiB"),
        ("*/" * 3000, "256 levels"),
    ],
    ids=["nesting", "choices", "size", "levels"],
)
def test_limits(tree, path, limit):
    assert limit in refusal("cat", path, cwd=tree)


def test_up_to_the_limits(tree, write):
    assert values("{" * 100 + "a.txt" + "}" * 100, cwd=tree) == ["a.txt"]
    assert values("{,,,,,,,,,}" * 5 + "a.txt", cwd=tree) == ["a.txt"]
    write("d/" * 256 + "last", "deep\n")
    assert values("d/" + "*/" * 255 + "last", cwd=tree) == values("-r", tree / "d") == ["deep"]
    write("d/" * 257 + "last", "deeper\n")
    assert "256 levels" in refusal("cat", "-r", tree / "d")


def test_braces_give_what_a_product_gives(write, tmp_path):
    names = ["".join(one) for one in itertools.product(["a", "bc", "bd", ""], "-", ["1", "23"])]
    for name in [*names, "b-1", "a-2"]:
        write(f"f{name}", f"{name}\n")
    assert values("f{a,b{c,d},}-{1,2{3}}", cwd=tmp_path) == sorted(names)


def test_a_wildcard_takes_a_name_that_is_not_text(write, tmp_path):
    write(os.fsdecode(b"caf\xe9.txt"), "a\n")
    assert out("cat", "c*.txt", cwd=tmp_path) == b"a\n"
