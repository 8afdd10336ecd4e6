"""What the tests of the front ends share."""

import hashlib
import io
import json
import os
import random
import re
import socket
import subprocess
import tarfile
import zipfile
from dataclasses import dataclass
from pathlib import Path

import pytest

import own_cases

ROOT = Path(__file__).resolve().parents[1]
COMMAND = Path(os.environ.get("RECSEP_COMMAND", ROOT / "build" / "recsep"))
ON_MUSL = COMMAND.exists() and b"/ld-musl-" in COMMAND.read_bytes()[:4096]
# test_encodings.py says which encodings it must have.
LACKS_AN_ENCODING = b"unknown encoding|musl's iconv misreads"
SHARED = ROOT.parent / "shared"
CONFORMANCE_GROUPS = ("literal", "input", "rules", "untidy", "json")


def run(*arguments, stdin=b"", status=0, **options):
    line = [COMMAND, *(a if isinstance(a, bytes) else str(a) for a in arguments)]
    done = subprocess.run(line, input=stdin, capture_output=True, timeout=120, **options)
    if done.returncode != status and ON_MUSL and re.search(LACKS_AN_ENCODING, done.stderr):
        pytest.skip("musl lacks this encoding")
    assert done.returncode == status, done.stderr
    return done


def out(*arguments, **options):
    return run(*arguments, **options).stdout


def refusal(*arguments, **options):
    return run(*arguments, status=2, **options).stderr.decode()


def values(*arguments, **options):
    lines = out("cat", "--format", "jsonl", *arguments, **options).split(b"\n")[:-1]
    return [json.loads(line)["value"] for line in lines]


def rows(count, seed=1):
    """Text with line ends, pipes and non-ASCII in it, but no two pipes together or at an end."""
    rng = random.Random(seed)
    words = ["alpha", "é", "x|y", "two\nlines", "中文", "z" * 40]
    return [f"{i} " + " ".join(rng.choices(words, k=rng.randint(1, 6))) for i in range(count)]


def quoted_rows(count):
    return [f'{i},"{row}"' for i, row in enumerate(rows(count))]


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def tarred(members, codec="", form=tarfile.PAX_FORMAT):
    with tarfile.open(fileobj=(file := io.BytesIO()), mode=f"w:{codec}", format=form) as archive:
        for name, content in members.items():
            data = content.encode() if isinstance(content, str) else content
            info = tarfile.TarInfo(name)
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    return file.getvalue()


def missing(what):
    """CI must have everything; a checkout elsewhere may lack the optional parts."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not here")


def free_ports(count):
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [one.getsockname()[1] for one in sockets]
    for one in sockets:
        one.close()
    return ports


@dataclass
class Case:
    """A conformance case, on disk."""

    name: str
    path: Path
    options: dict
    expected: dict

    @property
    def fails(self):
        return bool(self.expected.get("error"))

    def check_values(self, found):
        if "sha256" in self.expected:
            digest = hashlib.sha256(b"".join(b"%d:%s" % (len(v), v) for v in found)).hexdigest()
            assert (len(found), digest) == (self.expected["count"], self.expected["sha256"]), (
                self.name
            )
        else:
            assert found == [v.encode("latin-1") for _, _, v in self.expected["records"]], self.name

    def check(self, found):
        """Rows are (number, offset, value); None is not checked."""
        self.check_values([value for _, _, value in found])
        for got, wanted in zip(found, self.expected.get("records", ()), strict=False):
            assert all(
                None in pair or pair[0] == pair[1] for pair in zip(got[:2], wanted[:2], strict=True)
            ), self.name


def with_members_read(case, path):
    """The cases "zip" and "tar.gz" date from when archives were refused, and still expect that."""
    if case["name"] == "zip":
        with zipfile.ZipFile(path) as archive:
            members = [archive.read(name) for name in archive.namelist()]
    elif case["name"] == "tar.gz":
        with tarfile.open(path) as archive:
            members = [archive.extractfile(member).read() for member in archive]
    else:
        return case
    texts = [member.decode("latin-1").removesuffix("||") for member in members]
    return {"records": [[None, None, record] for text in texts for record in text.split("||")]}


def cases_in(name):
    """Our own cases of this kind, and those of that file in ../shared, which only CI must have."""
    own = own_cases.BY_FILE.get(name, [])
    if not SHARED.exists() and not os.environ.get("CI"):
        return own
    shared = list(map(json.loads, (SHARED / name).read_text().splitlines()))
    assert shared
    return own + shared


def conformance_cases(folder):
    cases = []
    for group in CONFORMANCE_GROUPS:
        for case in cases_in(f"conformance/cases/{group}.jsonl"):
            if "file" in case:
                path = SHARED / "conformance/files" / case["file"]
            else:
                path = folder / str(len(cases)) / case.get("file_name", "input.txt")
                path.parent.mkdir()
                path.write_bytes(case["input"].encode("latin-1"))
            options = {
                name: value.encode("latin-1")
                if isinstance(value, str)
                else str(value).lower().encode()
                for name, value in case["options"].items()
            }
            cases.append(Case(case["name"], path, options, with_members_read(case, path)))
    return cases


def code_blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def recipe_with(text):
    (recipe,) = (one for one in code_blocks(ROOT / "docs/recipes.md", "python") if text in one)
    return recipe
