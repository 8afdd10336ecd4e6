"""Each package, used outside the checkout as its user would."""

import os
import re
import shutil
import subprocess
import sys
import zipfile

import pytest

from support import ROOT, code_blocks

README = ROOT / "README.md"
PEOPLE = "[Ada,36,London]\n[Bo,41,Malmö]\n[Chidi,29,Enugu\nand Lagos]\n[Dee,52,Cork]\n"


def sh(*line, **environment):
    done = subprocess.run(
        list(map(str, line)), env={**os.environ, **environment}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(autouse=True)
def outside(tmp_path, monkeypatch):
    folder = shutil.copytree(ROOT / "examples/data", tmp_path / "work")
    (folder / "example.c").write_text(code_blocks(ROOT / "docs/c.md", "c")[0])
    (folder / "example.txt").write_text(code_blocks(README, "pycon")[0])
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture(scope="module")
def usr(tmp_path_factory):
    folder = tmp_path_factory.mktemp("deb")
    (package,) = (ROOT / "build").glob("recsep_*.deb")
    sh("dpkg-deb", "--extract", package, folder)
    assert "libpcre2" in sh("dpkg-deb", "--field", package, "Depends")
    return folder / "usr"


@pytest.fixture(scope="module")
def git_url(tmp_path_factory):
    """A repository of the files as they are now, committed or not."""
    folder = tmp_path_factory.mktemp("git")
    for name in sh(
        "git", "-C", ROOT, "ls-files", "--cached", "--others", "--exclude-standard"
    ).splitlines():
        if (ROOT / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    git = ("git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@localhost")
    sh(*git, "init", "--initial-branch=main")
    sh(*git, "add", ".")
    sh(*git, "commit", "--message=test")
    return f"file://{folder}"


def test_the_command_from_the_deb(usr):
    assert sh(usr / "bin/recsep", "count", "-d", "||", "people.txt") == "4\n"
    assert "--starts-with REGEX" in sh(
        "man", "--local-file", usr / "share/man/man1/recsep.1", LC_ALL="C"
    )


def test_completions(usr):
    bash = f'. "{usr}/share/bash-completion/completions/recsep"; '
    bash += (
        'COMP_WORDS=(recsep cat); COMP_CWORD=2; _recsep recsep "$0" "$1"; echo "${COMPREPLY[@]}"'
    )
    assert sh("bash", "-c", bash, "--par", "cat") == "--paragraphs\n"
    assert sh("bash", "-c", bash, "s", "--keep") == "start\n"
    fish = f'source "{usr}/share/fish/vendor_completions.d/recsep.fish"; '
    fish += 'complete -C "recsep split --compr"'
    assert [line.split()[0] for line in sh("fish", "--no-config", "-c", fish).splitlines()] == [
        "--compress",
        "--compression",
    ]
    zsh = '_arguments() { print -l -- "$@" }; words=(recsep grep); CURRENT=3; '
    zsh += f'. "{usr}/share/zsh/vendor-completions/_recsep"'
    assert "--color[highlight matches]:choice:(auto always never)" in sh("zsh", "-f", "-c", zsh)


def test_the_library_exports_the_header_and_no_more(usr):
    (library,) = usr.glob("lib*/**/librecsep.so.0")
    exported = {line.split()[-1] for line in sh("nm", "-D", "--defined-only", library).splitlines()}
    assert exported == set(
        re.findall(
            r"^RECSEP_API [^(]*?(\w+)\(", (usr / "include/recsep.h").read_text(), re.MULTILINE
        )
    )


def test_pkg_config(usr):
    (description,) = usr.glob("lib*/**/recsep.pc")
    flags = sh(
        "pkg-config", "--cflags", "--libs", "recsep", PKG_CONFIG_PATH=str(description.parent)
    ).split()
    sh("cc", "-Wall", "-Wextra", "-Werror", "example.c", *flags)
    assert sh("./a.out", LD_LIBRARY_PATH=str(description.parents[1])) == PEOPLE


@pytest.mark.parametrize("way", ["find_package", "FetchContent"])
def test_cmake(outside, usr, git_url, way):
    fetch = f"""include(FetchContent)
        FetchContent_Declare(recsep GIT_REPOSITORY {git_url} GIT_TAG main)
        FetchContent_MakeAvailable(recsep)"""
    find = fetch if way == "FetchContent" else "find_package(recsep 0.2 REQUIRED)"
    (outside / "CMakeLists.txt").write_text(
        f"cmake_minimum_required(VERSION 3.18)\nproject(example C)\n{find}\n"
        "foreach(kind recsep static)\nadd_executable(with_${kind} example.c)\n"
        "target_link_libraries(with_${kind} recsep::${kind})\nendforeach()\n"
    )
    sh("cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={usr}")
    sh("cmake", "--build", "build", "--parallel", "2")
    assert sh("build/with_recsep") == sh("build/with_static") == PEOPLE


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_pip(git_url, way, run_jar, codec_cases, old_libraries):
    (wheel,) = (ROOT / "build/dist").glob("*.whl")
    sh(sys.executable, "-m", "venv", "fresh")
    sh("fresh/bin/pip", "install", wheel if way == "wheel" else f"git+{git_url}")
    assert "3 passed" in sh("fresh/bin/python", "-m", "doctest", "-v", "example.txt")
    assert sh("fresh/bin/recsep", "count", "-d", "||", "people.txt") == "4\n"
    jar = sh("fresh/bin/python", "-c", "import recsep; print(recsep.spark.jar())").strip()
    run_jar(jar, codec_cases, LD_LIBRARY_PATH=str(old_libraries))
    with zipfile.ZipFile(jar) as contents:
        native = [name for name in contents.namelist() if name.endswith("/librecsep_jni.so")]
    assert len(native) == (2 if way == "wheel" else 1)


def test_the_wheel_carries_its_codecs():
    (path,) = (ROOT / "build/dist").glob("*-abi3-manylinux*.whl")
    with zipfile.ZipFile(path) as wheel:
        names = " ".join(wheel.namelist())
    for library in ("isal", "bz2", "zstd", "lzma", "lz4", "snappy", "pcre2"):
        assert re.search(rf"/lib{library}\S*\.so", names), library
        assert f"/lib{library}.txt" in names
    # It is linked in, as the shared one would bring libxml2 and 30 MB of ICU.
    assert "/libarchive.txt" in names and not re.search(r"/lib(archive|icu)\S*\.so", names)
