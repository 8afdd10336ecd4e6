"""Cases in the form of those in ../shared, so that the tests which read those also run without it.

A case of records is put together from the records that it expects.
"""

import bz2
import gzip
import hashlib
import lzma
import zlib
from typing import Any

Case = dict[str, Any]


def spelt(text: str | bytes) -> str:
    """A case has one character for each byte."""
    return (text.encode() if isinstance(text, str) else text).decode("latin-1")


def base(name: str, options: dict[str, Any], text: str | bytes) -> Case:
    options = {key: spelt(one) if isinstance(one, str) else one for key, one in options.items()}
    return {"name": f"own/{name}", "options": options, "input": spelt(text)}


def marked(name: str, options: dict[str, Any], text: str) -> Case:
    """The records are what lies between « and » in the text."""
    before, *parts = text.split("«")
    records = []
    for part in parts:
        value, gap = part.split("»")
        # A byte-order mark counts as the first record's.
        offset = 0 if before == "\ufeff" else len(before.encode())
        records.append([len(records) + 1, offset, spelt(value)])
        before += value + gap
    case = base(name, options, before) | {"records": records}
    if options.keys() & {"contains", "skip-empty", "skip-header", "comment", "too-long"}:
        case["records"] = [[None, *record[1:]] for record in records]
    return case


def failing(name: str, options: dict[str, Any], text: str | bytes) -> Case:
    return base(name, options, text) | {"error": True}


def stored(name: str, options: dict[str, Any], data: bytes, values: list[str]) -> Case:
    digest = hashlib.sha256(b"".join(b"%d:%s" % (len(v.encode()), v.encode()) for v in values))
    wanted = {"count": len(values), "sha256": digest.hexdigest(), "file_name": name}
    return base(name, options, data) | wanted


BARS = {"delimiter": "||"}
VALUES = [f"{i * i:x} é\n{'中' * (i % 7)}" for i in range(12000)]
TEXT = "||".join(VALUES).encode()
FEW = "||".join(VALUES[:50])

RECORDS = [
    marked("empty", {}, ""),
    marked("line-ends", {}, "\ufeff«a»\r\n«»\r«é»\n«last»"),
    marked("overlap", BARS, "«a»||«|b»||«»||«c\nd»||"),
    marked("repeats", {"delimiter": "aba"}, "«»aba«ba.»aba«ab»"),
    marked("wide", {"delimiter": "。"}, "«一」»。«二»。"),
    marked("keep", {"delimiter": "<>", "keep": "end"}, "«a<>»«<>»«b»"),
    marked("regex", {"regex": r"-{2,}\s*"}, "«a-b»-----  «c»--«d»"),
    marked("starts-with", {"starts-with": ">"}, "«note»\n«>a\nAC>»\r\n«>b»\n"),
    marked("paragraphs", {"paragraphs": True}, "\n«a\nb»\n \t\n\n«c»\n"),
    marked("open", {"open": "[[", "close": "]]"}, "x«[[a]b]]» ]] «[[]]»"),
    marked("xml", {"xml": "r"}, '<d><!--<r>-->«<r a=">"><r/></r>»<rr/>«<r/>»</d>'),
    marked("json", {"json": ".a[]"}, '{"b":[0],"a":[«{"k":"]\\""}», «[1,2]»,«null»]}'),
    marked("quote", {"quote": '"'}, '«1,"a\n""b"»\n«2,"\n"»\n'),
    marked("filter", BARS | {"contains": "x"}, "a||«bx»||c||«x»"),
    marked("too-long", {"max-length": 3, "too-long": "skip"}, "«a»\nmuch too long\n«abc»\n"),
    stored("a.gz", BARS, gzip.compress(TEXT[:99], 1) + gzip.compress(TEXT[99:], 1), VALUES),
    stored("a.bz2", BARS, bz2.compress(TEXT, 1), VALUES),
    stored("a.xz", BARS, lzma.compress(FEW.encode(), preset=0), VALUES[:50]),
    stored("a.deflate", BARS, zlib.compress(FEW.encode()), VALUES[:50]),
    stored("utf-16.txt", BARS, FEW.encode("utf-16"), VALUES[:50]),
    stored("gbk.txt", BARS | {"encoding": "gbk"}, FEW.encode("gbk"), VALUES[:50]),
    failing("cut-short", BARS, gzip.compress(FEW.encode())[:-9]),
    failing("invalid", {"encoding": "utf-8"}, b"a\n\xff\n"),
    failing("over-the-limit", {"max-length": 3}, "a\nmuch too long\n"),
    failing("never-closed", {"xml": "r"}, "<r>a</r><r>b"),
]

UNTIDY = [
    marked("padding", {"skip-empty": True}, "«a»\r\n\r\n«b»\r\n\0\0\x1a"),
    marked("comment", {"comment": "#", "quote": '"'}, '# 5" long\n«a»\n#\n«b#»\n'),
    marked("title", {"skip-header": 1, "skip-footer": 1}, "Sales\n«a»\n«b»\n2 rows\n"),
    failing("inch-marks", {"quote": '"'}, '1,nail 2"\n2,screw 3"\n'),
]


def table(name: str, options: dict[str, Any], text: str, columns: str, *rows: list[Any]) -> Case:
    """Each row is its number, its values, and whether it is bad."""
    types = [column.split(" ") for column in columns.split(", ")]
    return base(name, options, text) | {"columns": types, "rows": list(rows)}


COMMAS = {"separator": ","}
TABLES = [
    table(
        "inferred",
        COMMAS,
        "n,x,ok,day,at,utc,code\n"
        "-1,1.5,true,2031-12-31,2031-12-31 10:00:00,2031-12-31T10:00:00+01:00,007\n"
        ",nan,FALSE,NA,,,8\n",
        "n bigint, x double, ok boolean, day date, at timestamp, utc timestamptz, code string",
        [
            2,
            [-1, 1.5, True, "2031-12-31", "2031-12-31T10:00:00", "2031-12-31T09:00:00Z", "007"],
            False,
        ],
        [3, [None, "NaN", False, None, None, None, "8"], False],
    ),
    table(
        "declared",
        {"separator": "|~|", "schema": "n int, price decimal(5,2), day date '%d %b %Y'"},
        "+1|~|2.5|~|03 May 2031\n",
        "n int, price decimal(5,2), day date",
        [1, [1, "2.50", "2031-05-03"], False],
    ),
    table(
        "quoted",
        COMMAS,
        'a,b\r\n"é,\n""x""",""\r\n2",\r\n',
        "a string, b string",
        [2, ['é,\n"x"', ""], False],
        [3, ['2"', None], False],
    ),
    table(
        "dump",
        {"separator": "\t", "escape": "\\", "null": "\\N", "header": 0},
        "a\\tb\t\\N\n\t1\n",
        "_c0 string, _c1 bigint",
        [1, ["a\tb", None], False],
        [2, ["", 1], False],
    ),
    table(
        "extract",
        {"extract": r"(?<key>\w+)=(?<value>\d+)", "delimiter": ";"},
        "a=1;b=22",
        "key string, value bigint",
        [1, ["a", 1], False],
        [2, ["b", 22], False],
    ),
    table(
        "kept",
        COMMAS | {"bad-rows": "keep"},
        "a,b\n1\n2,3\n",
        "a bigint, b bigint",
        [2, [1, None], True],
        [3, [2, 3], False],
    ),
    failing("too-many-fields", COMMAS | {"header": 1}, "a,b\n1,2,3\n"),
    failing("misfit", COMMAS | {"header": 1, "types": "a int"}, "a,b\nx,2\n"),
]


def split_fault(text: str, delimiter: str, values: list[str], limit: int | None = None) -> Case:
    return {
        "name": f"own/{text!r}",
        "input_hex": text.encode().hex(),
        "delimiter_hex": delimiter.encode().hex() or None,
        "max_length": limit,
        "split_size": 2,
        "unsplit": [[None, value.encode().hex()] for value in values],
    }


# A split that starts within a run of the delimiter's bytes, or within a record that is too long.
SPLIT_FAULTS = [
    split_fault("x|||||y", "||", ["x", "", "|y"]),
    split_fault("1.1.1.12", "1.1", ["", ".", "2"]),
    split_fault("p\n\n\n\n\nq", "\n\n", ["p", "", "\nq"]),
    split_fault("p;0123456789;q", ";", ["p", "q"], limit=5),
    split_fault("p\r\n\r\nq\r", "", ["p", "", "q"]),
]

BY_FILE = {
    "conformance/cases/rules.jsonl": RECORDS,
    "conformance/cases/untidy.jsonl": UNTIDY,
    "conformance/cases/tables.jsonl": TABLES,
    "hadoop/split-faults.jsonl": SPLIT_FAULTS,
}
