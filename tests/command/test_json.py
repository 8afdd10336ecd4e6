"""The rule json and the format json. The library's property tests hold the rule to a naive one."""

import json
import os
import pty
import random

import pytest

from support import COMMAND, out, refusal, run, values

NOTES = ["", "a b", 'say "}{"', "back\\", '{"k": [1, 2]}', "x" * 150, "é\t中", "]" * 70]


def events(count):
    rng = random.Random(count)
    return [{"n": i, "in": [{"note": rng.choice(NOTES)}] * rng.randrange(4)} for i in range(count)]


def compact(value):
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


@pytest.mark.parametrize("kernel", ["", "portable"])
@pytest.mark.parametrize("indent", [None, 1, "\t" * 70])
def test_each_value_is_printed_on_one_line(indent, kernel, write):
    wanted = events(3000)
    file = write("a.json", json.dumps({"Records": wanted}, indent=indent, ensure_ascii=False))
    settings = ("--json=.Records[]", "--format=json", "--chunk-size=10K", file)
    printed = out("cat", *settings, env=os.environ | {"RECSEP_KERNEL": kernel})
    assert printed.decode().split("\n") == [*map(compact, wanted), ""]


def test_one_line_changes_no_meaning():
    text = b'[1 2, 1.0e2 ,\n"a\nb\\\r"] ' + b"[1" + b" " * 200 + b"2]"
    assert out("cat", "--json=.", "--format=json", stdin=text) == b'[1 2,1.0e2,"a\\nb\\r"]\n[1 2]\n'


def test_marks_and_padding_between_values_are_no_records():
    text = b'\xef\xbb\xbf{"a":1}\r\n\xef\xbb\xbf{"a":2}\n\0\0{"a":3}\x1a'
    assert values("--json=.", stdin=text) == ['{"a":1}', '{"a":2}', '{"a":3}']


def test_columns_and_the_other_formats():
    text = b'[{"a": 1}, "b"]'
    printed = out("cat", "--json=.[]", "--format=json", "--with=number,offset", stdin=text)
    assert (
        printed
        == b'{"number":1,"offset":1,"value":{"a":1}}\n{"number":2,"offset":11,"value":"b"}\n'
    )
    assert values("--json=.[]", stdin=text) == ['{"a": 1}', '"b"']
    assert "choose jsonl" in refusal("cat", "--format=json", stdin=text)
    assert "not JSON" in refusal("cat", "--json=.", "--format=json", "--too-long=truncate")


def test_a_terminal_gets_no_control_characters(write):
    file = write("a.json", '[ "\x1b[2J\x9b" ]')
    screen, terminal = pty.openpty()
    child = os.posix_spawn(
        COMMAND,
        ["recsep", "cat", "--json=.", "--format=json", file],
        os.environ,
        file_actions=[(os.POSIX_SPAWN_DUP2, terminal, 1)],
    )
    assert os.waitpid(child, 0)[1] == 0
    assert os.read(screen, 100) == b'["\\x1b[2J\\u009b"]\r\n'
    os.close(screen)
    os.close(terminal)


@pytest.mark.parametrize("flags", [(), ("--format=json",)])
def test_parts_of_an_array_are_values_at_the_top(flags, write, tmp_path):
    wanted = events(100)
    file = write("a.json", json.dumps(wanted, indent=1))
    run("split", "--json=.[]", "--records=30", *flags, "--to", tmp_path / "parts", file)
    assert len(list(tmp_path.glob("parts/part-*"))) == 4
    assert list(map(json.loads, values("--json=.", tmp_path / "parts"))) == wanted


def test_a_million_levels():
    deep = b'[{"k":' * 500_000 + b"1" + b"}]" * 500_000
    text = b"[" + deep + b"," + deep + b"]"
    assert out("cat", "--json=.[]", "-j3", stdin=text) == (deep + b"\n") * 2
    assert "byte 1:" in refusal("count", "--json=.[]", stdin=text[: len(deep)])


def test_json_inside_a_string_is_one_value():
    inner = json.dumps(events(5000))
    text = json.dumps([1, inner, [2]]).encode()
    found = values("--json=.[]", "-j3", "--chunk-size=4K", stdin=text)
    assert list(map(json.loads, found)) == [1, inner, [2]]


@pytest.mark.parametrize(
    "path", ["Records", "[]", ".a.", "..", ".a[0]", '."a', ".a-b", '.""', ".[]a"]
)
def test_a_bad_path_is_refused(path):
    assert "json takes a path such as" in refusal("count", "--json", path)


def test_a_wrong_path_is_warned_of_but_an_empty_array_is_not():
    assert b"never occurs" in run("count", "--json=.records[]", stdin=b'{"Records":[1]}').stderr
    assert run("count", "--json=.Records[]", stdin=b'{"Records":[]}').stderr == b""


@pytest.mark.parametrize("chunk_size", [1, 7, 1000])
def test_an_open_inside_its_record_is_warned_of(chunk_size):
    def warning(text, *rule):
        return run("count", *rule, f"--chunk-size={chunk_size}", stdin=text).stderr

    braces = ("--open={", "--close=}")
    assert b"use json or xml" in warning(b'{"a":1}' * 300 + b'{"a":{"b":2}}{}', *braces)
    assert warning(b'{"a":1}' * 300, *braces) == b""
    assert warning(b"$a$ $b$" * 50, "--open=$", "--close=$") == b""
