import json
import os
import shutil
import signal
import subprocess
import time

import pytest

import support

# No client may look for credentials anywhere but in these tests.
os.environ.update(
    AWS_EC2_METADATA_DISABLED="true",
    AWS_ACCESS_KEY_ID="test",
    AWS_SECRET_ACCESS_KEY="test",
    AWS_DEFAULT_REGION="us-east-1",
    AWS_CONFIG_FILE=os.devnull,
    AWS_SHARED_CREDENTIALS_FILE=os.devnull,
    NO_PROXY="127.0.0.1,localhost",
    no_proxy="127.0.0.1,localhost",
)
# A shell has its background jobs ignore Ctrl-C, which some tests send.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def cases(tmp_path_factory):
    return support.conformance_cases(tmp_path_factory.mktemp("cases"))


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture(scope="session")
def s3(tmp_path_factory):
    """An s3fs file system on a SeaweedFS server of our own, with the bucket "data"."""
    import s3fs

    if not shutil.which("weed"):
        support.missing("SeaweedFS")
    folder = tmp_path_factory.mktemp("s3")
    identity = {
        "name": "test",
        "credentials": [{"accessKey": "test", "secretKey": "test"}],
        "actions": ["Admin", "Read", "Write", "List"],
    }
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    names = [
        f"{part}.port{kind}"
        for part in ("s3", "master", "volume", "filer")
        for kind in ("", ".grpc")
    ]
    ports = support.free_ports(len(names))
    line = ["weed", "server", f"-dir={folder}", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3"]
    line += ["-s3.ip.bind=127.0.0.1", f"-s3.config={folder}/s3.json", "-s3.port.iceberg=0"]
    line += ["-master.telemetry=false", "-master.volumeSizeLimitMB=64", "-volume.max=32"]
    line += ["-volume.minFreeSpace=0", "-master.electionTimeout=1s"]
    line += [f"-{name}={port}" for name, port in zip(names, ports, strict=True)]
    with (folder / "log").open("wb") as log:
        server = subprocess.Popen(line, cwd=folder, stdout=log, stderr=log)
    try:
        system = s3fs.S3FileSystem(
            endpoint_url=f"http://127.0.0.1:{ports[0]}", key="test", secret="test"
        )
        deadline = time.monotonic() + 90
        while True:
            try:
                system.makedirs("data", exist_ok=True)
                system.pipe("data/ready", b"yes")
                break
            except Exception:
                if time.monotonic() > deadline or server.poll() is not None:
                    pytest.fail((folder / "log").read_text()[-3000:])
                time.sleep(0.3)
        yield system
    finally:
        server.kill()
        server.wait()
