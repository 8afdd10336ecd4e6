"""Runs the examples of the README and the manual."""

import doctest
import gzip
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

import recsep
from support import COMMAND, ROOT, code_blocks, missing, out, recipe_with

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def pages_with(text):
    return pytest.mark.parametrize(
        "page", [page for page in PAGES if text in page.read_text()], ids=lambda page: page.name
    )


@pytest.fixture(autouse=True)
def beside_the_samples(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "examples/data", tmp_path / "data"))
    monkeypatch.setenv("PATH", f"{COMMAND.parent}:{os.environ['PATH']}")


@pages_with("```console")
def test_commands(page):
    for block in code_blocks(page, "console"):
        for example in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
            line, _, wanted = example.partition("\n")
            done = subprocess.run(
                ["bash", "-o", "pipefail", "-c", line], capture_output=True, text=True
            )
            assert (done.returncode, done.stderr, done.stdout) == (0, "", wanted), line


@pages_with("```pycon")
def test_python(page):
    examples = doctest.DocTestParser().get_doctest(
        "".join(code_blocks(page, "pycon")), {}, page.name, None, 0
    )
    failed, tried = doctest.DocTestRunner().run(examples)
    assert tried > failed == 0


AROUND_A_FRAGMENT = """
#include <recsep.h>
#include <stdio.h>

int main(void) {
    recsep_error error;
    recsep_reader *reader = recsep_open(NULL, "app.log", &error);
    recsep_status status = RECSEP_OK;
    FRAGMENT
    recsep_close(reader);
    return status;
}
"""


def run_c(source):
    built = COMMAND.parent
    line = ["cc", "-Wall", "-Werror", f"-I{ROOT}/include", "-xc", "-", f"-L{built}", "-lrecsep"]
    subprocess.run([*line, f"-Wl,-rpath,{built}"], input=source, text=True, check=True)
    return subprocess.check_output("./a.out", text=True)


def test_c():
    program, *fragments = code_blocks(ROOT / "docs/c.md", "c")
    assert run_c(program).startswith("[Ada,36,London]\n[Bo,")
    printed = [run_c(AROUND_A_FRAGMENT.replace("FRAGMENT", one)) for one in fragments]
    assert printed == ["entries that start with a date or a time\n", ""]
    written = gzip.decompress(Path("out.jsonl.gz").read_bytes())
    assert written == out("cat", "--format", "jsonl", "app.log")


def test_the_recipe_for_pytorch():
    """PyTorch has an interpreter of its own, which finds recsep in the working directory."""
    python = Path(os.environ.get("RECSEP_PYTORCH", "/nowhere"), "bin/python")
    if not python.exists():
        missing("PyTorch")
    for folder in Path(recsep.__file__).parents[1].glob("recsep*"):
        Path(folder.name).symlink_to(folder)
    printed = subprocess.check_output([python, "-c", recipe_with("torch")], text=True, timeout=120)
    assert sorted(printed.split()) == ["Ada", "Bo", "Chidi", "Dee"]


@pages_with("<!-- recsep --generate")
def test_tables_are_current(page):
    kind, table = re.search(
        r"<!-- recsep --generate (\w+) -->\n(.*?)<!-- end -->", page.read_text(), re.DOTALL
    ).groups()
    assert table == out("--generate", kind).decode()


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pages_with("](")
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), (path, anchor)
