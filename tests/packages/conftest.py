import base64
import os
import subprocess
import zipfile
from pathlib import Path

import pytest

import recsep
from support import ROOT, Case, tarred, zipped

# Each library's name, and a call that recsep makes to it. The JVM itself needs the system's zlib.
LIBRARIES = {
    "libisal.so.2": "isal_inflate_init",
    "libbz2.so.1.0": "BZ2_bzDecompressInit",
    "libzstd.so.1": "ZSTD_createDCtx",
    "liblzma.so.5": "lzma_code",
    "liblz4.so.1": "LZ4F_decompress",
    "libsnappy.so.1": "snappy_uncompress",
    "libpcre2-8.so.0": "pcre2_compile_8",
}


@pytest.fixture(scope="session")
def old_libraries(tmp_path_factory):
    """A folder of libraries that lack most calls, and end the process in the one that they have."""
    folder = tmp_path_factory.mktemp("old")
    for name, call in LIBRARIES.items():
        source = f"#include <stdlib.h>\nvoid {call}(void) {{ _Exit(99); }}"
        line = ["cc", "-shared", "-fPIC", f"-Wl,-soname,{name}", "-o", folder / name, "-xc", "-"]
        subprocess.run(line, input=source, text=True, check=True)
    return folder


@pytest.fixture(scope="session")
def run_jar(tmp_path_factory):
    """Reads cases with a jar's input format, in a JVM of its own."""
    folder = tmp_path_factory.mktemp("reading")
    jars = Path(os.environ["RECSEP_SPARK_JARS"])
    hadoop = ":".join(
        str(jar)
        for name in ("hadoop-client-*", "slf4j-api-*", "commons-logging-*")
        for jar in jars.glob(name)
    )
    source = Path(__file__).with_name("ReadCases.java")
    class_path = f"{ROOT}/jvm/target/recsep.jar:{hadoop}"
    subprocess.run(["javac", "--release=8", "-cp", class_path, "-d", folder, source], check=True)

    def run_jar(jar, cases, java=("java",), **environment):
        with (folder / "jobs").open("w") as jobs:
            for case in cases:
                options = (f"{name}={value.hex()}" for name, value in case.options.items())
                print(case.path, *options, sep="\t", file=jobs)
        line = [*java, "-cp", f"{folder}:{jar}:{hadoop}", "ReadCases", "jobs", "results"]
        done = subprocess.run(
            line, cwd=folder, env=os.environ | environment, capture_output=True, timeout=900
        )
        if done.returncode:
            raise RuntimeError(f"status {done.returncode}: {(done.stdout + done.stderr).decode()}")
        for case, result in zip(cases, (folder / "results").read_text().splitlines(), strict=True):
            assert result.startswith("!recsep: " if case.fails else ""), case.name
            assert result.startswith("!") == case.fails, (case.name, result[:300])
            if not case.fails:
                case.check_values(list(map(base64.b64decode, result.split(",")[:-1])))

    return run_jar


@pytest.fixture(scope="session")
def codec_cases(tmp_path_factory):
    """A file in each codec and archive, with a regex. These need no ../shared."""
    folder = tmp_path_factory.mktemp("codecs")
    records = [f"record {i}" for i in range(5000)]
    expected = {"records": [[None, None, record] for record in records]}
    cases = []
    for suffix in ("gz", "bz2", "zst", "xz", "lz4", "snappy"):
        path = folder / f"a.{suffix}"
        recsep.write(path, records, delimiter="||")
        cases.append(Case(path.name, path, {"regex": rb"\|+"}, expected))
    members = {"a": "||".join(records[:99]), "b": "||".join(records[99:])}
    for name, data in [
        ("a.zip", zipped(members, zipfile.ZIP_BZIP2)),
        ("b.zip", zipped(members)),
        ("a.tgz", tarred(members, "gz")),
    ]:
        (folder / name).write_bytes(data)
        cases.append(Case(name, folder / name, {"regex": rb"\|+"}, expected))
    return cases
