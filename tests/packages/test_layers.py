"""Data flows one way through src/, and the front ends know only the public header."""

import re

import pytest

from support import ROOT

# A folder may include its own headers, and those of the folders before it.
LAYERS = [
    "base",
    "simd",
    "source",
    "codec",
    "archive",
    "text",
    "scan",
    "select",
    "options",
    "table",
    "range",
    "engine",
    "passes",
    "sniff",
    "write",
    "api",
]
FRONT_ENDS = ["cli", "python/extension", "jvm/src/main/c"]
SOURCES = ROOT / "src"


def c_files(folder):
    return sorted(path for path in folder.rglob("*") if path.suffix in (".c", ".cpp", ".h"))


def includes(path):
    """The project's files that this one includes, wherever a compiler might find them."""
    for name in re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', path.read_text(), re.MULTILINE):
        places = [(folder / name).resolve() for folder in (path.parent, SOURCES, ROOT / "include")]
        yield from [place for place in places if place.is_file()][:1]


def breaches(folder, allowed):
    files = c_files(folder)
    assert any(any(includes(path)) for path in files)
    return [
        f"{path.relative_to(ROOT)} includes {header.relative_to(ROOT)}"
        for path in files
        for header in includes(path)
        if not any(header.is_relative_to(one) for one in [folder, ROOT / "include", *allowed])
    ]


def test_every_source_file_is_in_a_layer():
    assert {path.relative_to(SOURCES).parts[0] for path in c_files(SOURCES)} == set(LAYERS)


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_includes_only_earlier_ones(layer):
    earlier = [SOURCES / name for name in LAYERS[: LAYERS.index(layer)]]
    assert breaches(SOURCES / layer, earlier) == []


@pytest.mark.parametrize("front_end", FRONT_ENDS)
def test_a_front_end_includes_only_the_public_header(front_end):
    assert breaches(ROOT / front_end, []) == []
