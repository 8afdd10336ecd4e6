"""Seeded files in many layouts, each with the records or rows that were written to it."""

import bz2
import gzip
import json
import lzma
import random
import subprocess
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.sax.saxutils import escape

ENGLISH = (
    "the of and to in was that it with as for on at by from order river window letter morning "
    "quiet harbour engine paid returned broken green seven market don't O'Neill well-known Paris"
)
LANGUAGES = {
    "ascii": ENGLISH,
    "cp1252": "le la des et pour été très français déjà garçon über Größe Köln mañana crème où",
    "cp1250": "jest się nie że był może już więc łódź część żółty książka miasto dzień praca",
    "cp1251": "и в не на что он как это время человек работа город Москва слово жизнь день",
    "koi8-r": "и в не на что он как это время человек работа город Москва слово жизнь день",
    "shift_jis": "これは 私の 東京で 会社に 行きました 日本語の 本を 読んで います 天気が テスト",
    "euc-jp": "これは 私の 東京で 会社に 行きました 日本語の 本を 読んで います 天気が テスト",
    "gbk": "我们 今天 在 北京 的 公司 开会 这个 问题 是 很 重要 他 说 了 发展 经济 学生",
    "big5": "我們 今天 在 台北 的 公司 開會 這個 問題 是 很 重要 他 說 了 發展 經濟 學生",
    "euc-kr": "우리는 오늘 서울에서 회의를 했습니다 이 문제는 매우 중요하다 학교에 가고 사람이",
}
UNICODE = ["utf-8"] * 6 + ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
CODECS: dict[str, Callable[[bytes], bytes]] = {
    ".gz": gzip.compress,
    ".bz2": bz2.compress,
    ".xz": lambda data: lzma.compress(data, preset=0),
    ".zz": zlib.compress,
}
DELIMITERS = [
    "<EOR>", "||", "\x01", "\x1e", "\0", "$$$==$$$", "@@@", "[END]", "~~", "#!#", "^^^", "{EOL}",
    "§§", "<<<REC>>>", "\x02\x03",
]  # fmt: skip
SEPARATORS = ["\x1f", "|+|", "|~|", "~|~", "::", "^", "~", "¦", "<SEP>", "\x01", "*|*", "||", "\t"]
NAMES = {
    "number": ["id", "count", "Quantity", "order_no"],
    "amount": ["price", "Total", "unit cost", "AMOUNT"],
    "date": ["day", "created_at", "Ship Date"],
    "time": ["time", "updated", "Logged"],
    "word": ["name", "city", "Status", "kind"],
    "mail": ["email", "contact"],
    "code": ["sku", "Code", "ref"],
    "text": ["note", "Comment", "description"],
}

Row = list[str | None]


@dataclass
class Layout:
    kind: str
    name: str
    data: bytes
    # Any of these is right. A table has one, of rows, and the first has the names.
    answers: list[list[str]] | list[list[Row]]
    is_table: bool = False


class Maker:
    def __init__(self, seed: str) -> None:
        self.random = random.Random(seed)
        language = self.random.choice(["ascii"] * 9 + list(LANGUAGES))
        self.words = LANGUAGES[language].split()
        is_legacy = language != "ascii" and self.chance(0.7)
        self.encoding = language if is_legacy else self.random.choice(UNICODE)
        self.count = self.random.choice([8, 30, 30, 200, 200, 1500])
        self.eol = self.random.choice(["\n", "\n", "\r\n"])

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def phrase(self, most: int = 9) -> str:
        words = self.random.choices(self.words, k=self.random.randint(2, most))
        return " ".join(word + "," * self.chance(0.08) for word in words).rstrip(",")

    def sentence(self) -> str:
        text = self.phrase(14)
        if self.chance(0.1):
            text += self.random.choice(
                ["; ", ": ", " -- ", " (", ' "', "... "]
            ) + self.random.choice(["it said", "42", "and/or"])
        return text + self.random.choice("....?!")

    def lines(self, most: int) -> str:
        return self.eol.join(self.sentence() for _ in range(self.random.randint(1, most)))

    def mark(self, known: list[str]) -> str:
        """Half are made up on the spot, so that no list could hold them."""
        if self.chance(0.5):
            return self.random.choice(known)
        half = "".join(self.random.choices("|~^$#@%=+*!&", k=self.random.randint(1, 4)))
        middle = self.random.choice("|~^$#@")
        return half + middle + (half[::-1] if self.chance(0.7) else self.random.choice("|~^$#@"))

    def date(self) -> str:
        return f"20{self.number(10, 39)}-{self.number(1, 12):02}-{self.number(1, 28):02}"

    def clock(self) -> str:
        return f"{self.number(0, 23):02}:{self.number(0, 59):02}:{self.number(0, 59):02}"

    def number(self, least: int, most: int) -> int:
        return self.random.randint(least, most)

    def value(self, kind: str) -> str:
        makers: dict[str, Callable[[], str]] = {
            "number": lambda: str(self.number(0, 99999)),
            "amount": lambda: f"{self.random.uniform(-50, 5000):.2f}",
            "date": self.date,
            "time": lambda: f"{self.date()} {self.clock()}",
            "word": lambda: self.random.choice(self.words),
            "mail": lambda: f"user{self.number(1, 999)}@example.invalid",
            "code": lambda: f"{self.random.choice(['AB', 'XK', 'Q'])}-{self.number(100, 9999)}",
            "text": self.sentence,
        }
        return makers[kind]()

    # Each of the rest gives the text and the right answers.

    def table(self, delimiter: str = "") -> tuple[str, list[list[Row]]]:
        choose = self.random.choice
        separator = delimiter
        while (delimiter and (delimiter in separator or separator in delimiter)) or not separator:
            separator = choose(",,,;\t|") if self.chance(0.55) else self.mark(SEPARATORS)
        is_usual = separator in ",;\t|"
        style = choose(
            ['"', '"', '"', "all", "'", "backslash", "dump"] if is_usual else ["", "", "all"]
        )
        quote = "'" if style == "'" else '"'
        null = "\\N" if style == "dump" else choose(["", "", "", "NULL", "\\N", "NA"])
        kinds = self.random.choices(list(NAMES), k=self.number(2, 10))
        breaks = (delimiter or style) and self.chance(0.5)

        def field(kind: str) -> str | None:
            text = self.value(kind)
            if kind == "text" and breaks and self.chance(0.3):
                text += "\n" + self.sentence()
            return None if self.chance(0.05) else text

        def spell(text: str | None) -> str:
            if text is None:
                return null
            if style == "dump":
                return text.replace("\n", "\\n").replace(separator, "\\" + separator)
            if not style or (
                style != "all" and not any(m in text for m in (separator, quote, "\n"))
            ):
                return text
            inner = text.replace(quote, ("\\" if style == "backslash" else quote) + quote)
            return quote + inner + quote

        rows = [[field(kind) for kind in kinds] for _ in range(self.count)]
        rows = [row for row in rows if any(row)]
        names: Row = [f"_c{i}" for i in range(len(kinds))]
        written = rows
        if self.chance(0.7):
            chosen = [choose(NAMES[kind]) for kind in kinds]
            names = [f"{one} {i}" if one in chosen[:i] else one for i, one in enumerate(chosen)]
            written = [names, *rows]
        records = [separator.join(map(spell, row)) for row in written]
        if not delimiter and self.chance(0.2):
            pad = separator * (len(kinds) - 1) * (len(kinds) > 2 and self.chance(0.3))
            titles = ["Monthly report", f"Made on {self.date()}", ""][: self.number(1, 3)]
            records = [title + pad for title in titles] + records
        ending = delimiter + self.eol * self.chance(0.5) if delimiter else self.eol
        return ending.join(records) + ending * self.chance(0.9), [[names, *rows]]

    def export(self) -> tuple[str, list[list[Row]]]:
        return self.table(self.mark(DELIMITERS))

    def delimited(self) -> tuple[str, list[list[str]]]:
        most = self.random.choice([1, 1, 4])
        records = [self.lines(most) for _ in range(self.count)]
        ending = self.mark(DELIMITERS) + self.eol * self.chance(0.4)
        return ending.join(records) + ending * self.chance(0.8), [records]

    def marked(self) -> tuple[str, list[list[str]]]:
        records = [self.lines(6) for _ in range(self.count)]
        marker = self.random.choice(["%", "//", "$$$$", "---", "=" * 40, "END", "<EOM>", "#####"])
        ending = self.eol + marker + self.eol
        with_line_ends = [record + self.eol for record in records]
        return ending.join(records) + ending, [records, with_line_ends]

    def log(self) -> tuple[str, list[list[str]]]:
        def level() -> str:
            return self.random.choice(["INFO", "INFO", "WARN", "ERROR", "DEBUG"])

        def month() -> str:
            return self.random.choice(["Jan", "May", "Oct"])

        starts: list[Callable[[], str]] = [
            lambda: f"{self.date()} {self.clock()},{self.number(100, 999)} {level()}",
            lambda: f"[{self.date()}T{self.clock()}Z] [{level()}]",
            lambda: f"{month()} {self.number(1, 28):2} {self.clock()} app[{self.number(1, 999)}]:",
            lambda: f"{level():5} {self.date()} {self.clock()}",
            lambda: f"{level()[0]}{self.number(1, 12):02}11 {self.clock()}.123456 main.cc:12]",
            lambda: f"{self.date()[2:].replace('-', '/')} {self.clock()} {level()} Executor:",
            lambda: f"{self.clock()}.{self.number(100, 999)} [main] {level()} -",
        ]
        start = self.random.choice(starts)
        share = self.random.choice([0, 0.05, 0.3])

        def trace() -> str:
            frames = [f"\tat shop.Cart.add(Cart.java:{self.number(1, 400)})"] * self.number(1, 12)
            return self.eol.join(["", "java.io.IOException: closed", *frames]) * self.chance(share)

        records = [f"{start()} {self.phrase()}{trace()}" for _ in range(self.count)]
        return self.eol.join([*records, ""]), [records]

    def headed(self) -> tuple[str, list[list[str]]]:
        start = self.random.choice([">", ">", "@@ ", "Name: ", "ID   "])
        records = [f"{start}{self.phrase()}{self.eol}{self.lines(5)}" for _ in range(self.count)]
        return self.eol.join([*records, ""]), [records]

    def prose(self) -> tuple[str, list[list[str]]]:
        most = self.random.choice([1, 6])
        paragraphs = [self.lines(most) for _ in range(self.count)]
        text = (self.eol * self.random.choice([1, 2, 2])).join(paragraphs) + self.eol
        has_blanks = self.eol * 2 in text
        return text, [paragraphs if has_blanks else text.split(self.eol)[:-1]]

    def xml(self) -> tuple[str, list[list[str]]]:
        name = self.random.choice(["row", "item", "ns:Entry", "doc"])
        gap = self.random.choice(["", self.eol + "  "])

        def element() -> str:
            if name == "row":
                return f'<row id="{self.number(1, 999)}" day="{self.date()}"/>'
            tags = "".join(
                f"{gap}<tag>{self.value('word')}</tag>" for _ in range(self.number(0, 5))
            )
            return f"<{name}>{gap}<text>{escape(self.sentence())}</text>{tags}{gap}</{name}>"

        records = [element() for _ in range(self.count)]
        opening, closing = self.random.choice(
            [
                ("", ""),
                ('<?xml version="1.0"?><!-- <a><a> --><all>', "</all>"),
                ("<feed><about><by>me</by><by>you</by></about><list>", "</list></feed>"),
            ]
        )
        return gap.join([opening, *records, closing]), [records]

    def json(self) -> tuple[str, list[list[str]]]:
        indent = self.random.choice([None, 2])
        values = [
            {"id": i, "note": self.sentence() + "}", "tags": self.phrase().split()}
            for i in range(self.count)
        ]
        records = [json.dumps(one, indent=indent, ensure_ascii=False) for one in values]
        opening, between, closing = self.random.choice(
            [
                ("", "", ""),
                ("", "\n", "\n"),
                ("[", ",\n", "]\n"),
                ('{"Records":[', ",", "]}"),
                ('{"meta": {"of": [1, 2]}, "data": {"all rows": [', ", ", ']}, "next": null}'),
            ]
        )
        return opening + between.join(records) + closing, [records]


KINDS = ["table"] * 5 + ["export"] * 3 + ["delimited"] * 2 + ["log"] * 2
KINDS += ["marked", "headed", "prose", "prose", "xml", "json"]


def layouts(seed: int, count: int) -> Iterator[Layout]:
    for i in range(count):
        maker = Maker(f"{seed}/{i}")
        kind = KINDS[i % len(KINDS)]
        text, answers = getattr(maker, kind)()
        try:
            data = text.encode(maker.encoding)
        except UnicodeEncodeError:  # it lacks the delimiter
            data = text.encode()
        suffix = maker.random.choice([*CODECS, *[""] * 10])
        data = CODECS[suffix](data) if suffix else data
        yield Layout(kind, f"{i}-{kind}.dat{suffix}", data, answers, kind in ("table", "export"))


def first_guess(recsep: Path, path: Path) -> dict[str, object] | None:
    done = subprocess.run([recsep, "sniff", "--format", "jsonl", path], capture_output=True)
    if done.returncode == 1:
        return None
    done.check_returncode()
    options: dict[str, object] = json.loads(done.stdout.split(b"\n")[0])["options"]
    return options


def read_with(recsep: Path, path: Path, options: dict[str, object]) -> list[dict[str, str]] | None:
    """Fields come as text. None if the read fails."""
    options = {**options, "infer": "none"} if "separator" in options else options
    spelt = {
        name: "".join(f"\\x{byte:02x}" for byte in str(value).encode())
        if name in ("delimiter", "separator", "escape", "null")
        else value
        for name, value in options.items()
    }
    flags = [f"--{name}" if value is True else f"--{name}={value}" for name, value in spelt.items()]
    done = subprocess.run([recsep, "cat", "--format=jsonl", *flags, path], capture_output=True)
    return None if done.returncode else list(map(json.loads, done.stdout.split(b"\n")[:-1]))


def is_guessed(recsep: Path, layout: Layout, folder: Path) -> bool:
    """Whether the first suggestion gives every record, or every name, field and null."""
    path = folder / layout.name
    path.write_bytes(layout.data)
    options = first_guess(recsep, path)
    found = None if options is None else read_with(recsep, path, options)
    if not found or layout.is_table != ("separator" in (options or {})):
        return False
    if layout.is_table:
        return [list(found[0]), *(list(row.values()) for row in found)] in layout.answers
    return [one["value"] for one in found] in layout.answers
