"""The jar's native code, for both CPUs."""

import os
import platform
import re
import subprocess
import zipfile
from pathlib import Path

import pytest

from support import ROOT

CPUS = {"x86_64": "X86-64", "aarch64": "AArch64"}
each_cpu = pytest.mark.parametrize("cpu", CPUS)


@pytest.fixture(scope="module")
def jar(tmp_path_factory):
    (path,) = (ROOT / "build/dist").glob("*.whl")
    with zipfile.ZipFile(path) as wheel:
        return Path(wheel.extract("recsep/recsep.jar", tmp_path_factory.mktemp("wheel")))


@pytest.fixture
def readelf(jar, cpu, tmp_path):
    with zipfile.ZipFile(jar) as contents:
        folder = f"recsep/native/linux-{cpu}"
        assert contents.read(f"{folder}/files.txt") == b"librecsep_jni.so\n"
        library = contents.extract(f"{folder}/librecsep_jni.so", tmp_path)
    return lambda part: subprocess.check_output(["readelf", "--wide", part, library], text=True)


def dynamic_symbols(readelf):
    """Each one's binding, section and name."""
    rows = [re.sub(r"\[.*?\]", "", line).split() for line in readelf("--dyn-syms").splitlines()]
    return [(row[4], row[6], row[7]) for row in rows[3:] if row[4] != "LOCAL"]


@each_cpu
def test_a_library_needs_only_glibc(readelf, cpu):
    assert CPUS[cpu] in readelf("--file-header")
    needed = re.findall(r"\(NEEDED\).*\[(.*)\]", readelf("--dynamic"))
    assert [name for name in needed if not re.match(r"ld-linux|libm\.so", name)] == ["libc.so.6"]
    wanted = [name for *kind, name in dynamic_symbols(readelf) if kind == ["GLOBAL", "UND"]]
    assert wanted and [name for name in wanted if "@GLIBC_" not in name] == []
    # The JVM loses its stack guards to a library that asks for an executable stack.
    assert re.search(r"GNU_STACK.* RW  ", readelf("--segments"))


@each_cpu
def test_a_library_exports_only_its_entry_points(readelf):
    exported = [name for _, section, name in dynamic_symbols(readelf) if section != "UND"]
    assert any(name.startswith("Java_recsep_") for name in exported)
    assert [name for name in exported if not name.startswith(("Java_recsep_", "JNI_On"))] == []


@each_cpu
def test_gzip_goes_through_isal_and_its_assembly(readelf, cpu):
    fastest = {"x86_64": "04", "aarch64": "aarch64"}[cpu]
    assert f" decode_huffman_code_block_stateless_{fastest}\n" in readelf("--syms")


@each_cpu
@pytest.mark.skipif(platform.libc_ver()[1] != "2.36", reason="the README speaks of Debian 12")
def test_the_oldest_glibc_is_as_stated(readelf):
    newest = max(map(int, re.findall(r"GLIBC_2\.(\d+)", readelf("--version-info"))))
    assert f"glibc 2.{newest} or later" in " ".join((ROOT / "README.md").read_text().split())


def test_the_licences_are_in_the_jar(jar):
    names = "libisal zlib libbz2 libzstd liblzma liblz4 libsnappy libpcre2 libarchive libstdc++"
    with zipfile.ZipFile(jar) as contents:
        for name in [*names.split(), "libfast-float", "libdragonbox", "libxxhash"]:
            assert b"copyright" in contents.read(f"META-INF/licenses/{name}.txt").lower()


def test_old_libraries_on_the_path_are_not_used(jar, run_jar, codec_cases, old_libraries):
    run_jar(jar, codec_cases, LD_LIBRARY_PATH=str(old_libraries))


def test_old_libraries_in_the_jvm_are_not_used(jar, run_jar, codec_cases, old_libraries):
    run_jar(jar, codec_cases, LD_PRELOAD=":".join(map(str, old_libraries.iterdir())))


@pytest.fixture
def other_java():
    (cpu,) = CPUS.keys() - {platform.machine()}
    java = Path(os.environ["QEMU_LD_PREFIX"], "usr/lib/jvm/default-java/bin/java")
    return f"qemu-{cpu}", java.resolve(), "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"


def test_conformance_cases_in_the_other_cpus_jvm(jar, run_jar, other_java, cases, codec_cases):
    run_jar(jar, cases + codec_cases, other_java)


@pytest.mark.parametrize(
    ("setting", "name"), [("os.arch=ppc64le", "linux-ppc64le"), ("os.name=FreeBSD", "freebsd-")]
)
def test_another_system_gets_a_plain_message(jar, run_jar, codec_cases, setting, name):
    message = f"no native library for {name}.*; it runs on Linux with glibc, on x86-64 or Arm64"
    with pytest.raises(RuntimeError, match=message):
        run_jar(jar, codec_cases, ("java", f"-D{setting}"))
