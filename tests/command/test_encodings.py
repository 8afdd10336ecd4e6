"""The names of encodings, and what becomes of invalid bytes."""

import encodings.aliases
import random
import subprocess

import pytest

from support import COMMAND, ON_MUSL, out, refusal, values

SAMPLE = "a\\b~c é ß ж ё λ ש ع ก ő € 中 表 あ 한 —"

# Python's codecs that are no encodings of text, or that glibc lacks.
NOT_IN_ICONV = {
    *("base64_codec", "bz2_codec", "hex_codec", "quopri_codec", "rot_13", "uu_codec", "zlib_codec"),
    *("mbcs", "hz", "iso2022_jp_ext", "mac_greek", "mac_iceland", "mac_turkish"),
}
PYTHON_NAMES = sorted(set(encodings.aliases.aliases.values()) - NOT_IN_ICONV)


# Where glibc's tables and Python's differ.
DISPUTED = {"big5": "жёあ", "cp950": "жёあ", "mac_cyrillic": "€"}
DISPUTED |= dict.fromkeys(("shift_jis_2004", "shift_jisx0213"), "\\~")


def sample_in(codec):
    agreed = (c for c in SAMPLE if c not in DISPUTED.get(codec, ""))
    return "".join(c for c in agreed if c.encode(codec, "ignore").decode(codec) == c)


@pytest.mark.parametrize("codec", PYTHON_NAMES)
def test_pythons_names(codec):
    text = sample_in(codec)
    assert values("--encoding", codec, stdin=text.encode(codec)) == [text]


@pytest.mark.parametrize(
    "name",
    [
        *("latin-1", "Latin_1", "latin", "utf-8-sig", "utf_8_sig", "UTF8", "U8", "cp65001", "U16"),
        *("utf-16-le", "utf-16-be", "utf-32-le", "euc-jp", "mac-roman", "macroman", "sjis", "1252"),
        *("Shift_JIS", "shiftjis", "ms949", "932", "us-ascii", "iso_8859_2_1987", "L9", "037"),
        *("ks_c_5601-1987", "windows_1251", "koi8-r", "UnicodeLittleUnmarked", "iso-8859-15"),
    ],
)
def test_pythons_other_spellings(name):
    text = sample_in(name)
    assert values("--encoding", name, stdin=text.encode(name)) == [text]


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        *(("ISO8859_1", "latin1"), ("ISO8859_15_FDIS", "l9"), ("8859_13", "iso8859_13")),
        *(("windows-31j", "cp932"), ("MS932", "cp932"), ("EUC_KR", "euc_kr"), ("Cp1252", "cp1252")),
        *(("x-windows-949", "cp949"), ("x-MacRoman", "mac_roman"), ("IBM01140", "cp1140")),
        *(("x-windows-874", "cp874"), ("x-Johab", "johab"), ("UTF_16", "utf-16")),
        *(("UnicodeLittle", "utf-16"), ("x-MacCentralEurope", "mac_latin2"), ("GBK//", "gbk")),
        *(("SJIS//", "shift_jis"), ("MSCP1361", "johab")),
    ],
)
def test_javas_and_iconvs_spellings(name, codec):
    text = sample_in(codec)
    assert values("--encoding", name, stdin=text.encode(codec)) == [text]


@pytest.mark.parametrize("name", ["ascii//IGNORE", "utf-8//TRANSLIT", "//", "?", "x-", "x-IBM949"])
def test_names_that_would_mean_something_else_are_refused(name):
    assert f'encoding "{name}"' in refusal("cat", "--encoding", name, stdin=b"a\n")


def test_what_musl_converts_and_what_it_would_misread():
    def converts(name):
        line = [COMMAND, "count", "--encoding", name]
        return subprocess.run(line, input=b"", capture_output=True).returncode == 0

    everywhere = "utf-16le utf-32be latin-1 iso8859_15 cp1251 cp1252 koi8-r cp437 gbk big5"
    assert all(map(converts, everywhere.split()))
    misread = "Shift_JIS S.JIS 932 EUC-JP ISO-2022-JP GB18030 euc_kr windows-949 KS_X_1001"
    for name in misread.split():
        assert converts(name) != ON_MUSL, name


def replaced(encoding, data, *arguments):
    return out(
        "cat", "-d\\n", "--encoding", encoding, "--errors", "replace", *arguments, stdin=data
    )


@pytest.mark.parametrize(
    ("encoding", "data", "wanted"),
    [
        ("cp949", b"a\xa2\xe8\nb", "a\ufffd\nb"),
        ("gb18030", b"a\x81\x30\n", "a\ufffd0"),
        ("euc-jp", b"a\x8f\n", "a\ufffd"),
        ("utf-7", b"a+A\nb", "a\ufffd\nb"),
        ("iso-2022-kr", b"\x1b$)Ca\x0e\x30\x21\nb", "a가\ufffd\nb"),
        ("ibm930", b"\xc1\x0e\x45\x41\x25\xc2", "A一\ufffd\nB"),
        ("cp1258", b"a\x81\nb", "a\ufffd\nb"),
        ("unicode", b"\xff\xfea\0\0\xd8\n\0b\0", "a\ufffd\nb"),
    ],
)
def test_invalid_bytes_leave_their_neighbours_alone(encoding, data, wanted):
    for chunk_size in (1, 2, 3, 100):
        assert replaced(encoding, data, "--chunk-size", chunk_size).decode() == wanted + "\n"


@pytest.mark.parametrize(
    "encoding",
    [
        *("cp949", "cp932", "sjis", "shift_jisx0213", "gbk", "gb18030", "big5", "big5-hkscs"),
        *("euc-jp", "euc-jisx0213", "euc-kr", "euc-tw", "johab", "cp1255", "tcvn", "utf-7"),
        *("iso-2022-jp", "iso-2022-kr", "iso-2022-cn-ext", "iso_6937"),
        *("ibm930", "ibm933", "ibm935", "ibm937", "ibm939", "ibm1364", "ibm1390"),
    ],
)
def test_no_invalid_bytes_swallow_a_line_end(encoding):
    rng = random.Random(encoding)
    shifts = [b"\x0e", b"\x0f", b"\x1b$B", b"\x1b(B", b"\x1b$)A", b"+", b"\xa2\xe8", b"\x81\x30"]
    lines = [bytes([a, b]) for a in range(128, 256) for b in range(32, 256)]
    parts = [*shifts * 20, *(bytes([a]) for a in range(32, 256))]
    lines += [b"".join(rng.choices(parts, k=rng.randint(1, 5))) for _ in range(5000)]
    line_end = b"\x25" if encoding.startswith("ibm") else b"\n"
    data = b"".join(line.replace(line_end, b"") + line_end for line in lines)
    whole = replaced(encoding, data)
    assert whole.count(b"\n") == len(lines)
    for chunk_size in (1, 7):
        assert replaced(encoding, data, "--chunk-size", chunk_size) == whole


@pytest.mark.parametrize(
    "options",
    [
        ("--delimiter", r"\xa7"),
        ("--open", r"\xa7", "--close", ">"),
        ("--lacks", "a", "--lacks", r"\xe9"),
        ("--contains", r"\xe9"),
    ],
)
def test_what_is_sought_in_converted_text_must_be_utf8(options):
    complaint = f"{options[0][2:]} is not valid UTF-8"
    assert complaint in refusal("cat", *options, "--encoding", "cp1252", stdin=b"a\xa7b")
    assert complaint in refusal("cat", *options, "--encoding", "utf-8", "--errors", "replace")
    assert complaint in refusal("cat", *options, stdin="a§b".encode("utf-16"))
    subprocess.run([COMMAND, "count", *options], input=b"a\xa7b>", check=True)


@pytest.mark.parametrize(("saved", "named"), [("utf-16-le", "utf-16be"), ("utf-16-be", "utf-16le")])
def test_a_mark_of_the_other_order_is_refused(saved, named):
    data = "\ufeffa\nb\n".encode(saved)
    assert "other order" in refusal("cat", "--encoding", named, stdin=data)


@pytest.mark.parametrize("errors", ["strict", "replace"])
@pytest.mark.parametrize(
    "codec", ["cp1252", "gbk", "gb18030", "big5", "shift_jis", "euc_jp", "cp949", "utf-16-le"]
)
def test_pieces_that_are_converted_ahead_join_up(write, codec, errors):
    chance = random.Random(1)
    letters = [c.encode(codec, "ignore") for c in SAMPLE + "\n.5\U0001f600" + "中" * 30]
    data = b"".join(chance.choices(letters, k=60_000))
    broken = bytearray(data)
    for _ in range(200 if errors == "replace" else 0):
        broken[chance.randrange(len(data))] = chance.randrange(256)
    options = ["cat", "--encoding", codec, "--errors", errors, write("a", bytes(broken))]
    wanted = out(*options, "-j1")
    for size in (7, 61, 3001):
        assert out(*options, "-j4", "--chunk-size", size) == wanted


def test_unconverted_skips_only_a_utf8_mark():
    for data, wanted in [
        (b"\xff\xfea\0\n\0", b"\xff\xfea\0|\0|"),
        (b"\xef\xbb\xbfa\n\xff", b"a|\xff|"),
    ]:
        for size in (1, 2, 99):
            line = ("--encoding", "unconverted", "--chunk-size", size, "-o", "|")
            assert out("cat", *line, stdin=data) == wanted
