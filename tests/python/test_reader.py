import gc
import gzip
import io
import os
import pickle
import signal
import subprocess
import sys
import threading
import time

import pytest

import recsep
from support import rows

RECORDS = rows(100000)
TEXT = "||".join(RECORDS).encode()


def thread_count():
    return len(os.listdir("/proc/self/task"))


def test_values_and_columns(write):
    path = write("a.txt", "aXbXé")
    assert list(recsep.read(path, delimiter="X")) == ["a", "b", "é"]
    assert list(recsep.read(str(path), delimiter=b"X", binary=True))[2] == "é".encode()
    assert recsep.count([path, path], conf={"textinputformat.record.delimiter": "X"}) == 6
    columns = ("offset", "value", "number", "path")
    assert list(recsep.read(path, lineSep="X", skip_header=2, columns=columns)) == [
        (4, "é", 3, str(path))
    ]
    assert list(recsep.read(path, delimiter="X", range=(1, None), quote=None)) == ["b", "é"]


def test_filters_repeat_and_other_options_must_agree():
    data = b"ab\nabc\nabd\nabe\nb\n"
    filters = {"contains": ["a", b"b"], "exclude": ("c",), "lacks": []}
    assert list(recsep.read(data, conf={"exclude": "d"}, **filters)) == ["ab", "abe"]
    assert recsep.count(data, delimiter="b", lineSep=b"b", max_length="1K", maxLength=1024) == 6
    for options in (
        {"delimiter": "a", "lineSep": "b"},
        {"delimiter": "a", "conf": {"delimiter": "b"}},
        {"trim": False, "conf": {"trim": True}},
    ):
        with pytest.raises(ValueError, match="given twice"):
            recsep.read(data, **options)


def test_a_path_that_is_not_text_has_one_spelling(write, tmp_path):
    path = write(os.fsdecode(b"caf\xe9"), "a\n")
    wanted = f"{tmp_path}/caf\\xe9"
    assert list(recsep.read(path, columns="path")) == [(wanted,)]


@pytest.mark.parametrize(
    "records",
    [RECORDS, [f"ascii {i}" for i in range(100000)], ["a" * 999] * 5000, ["中文 é"] * 500000],
)
def test_take_batches_and_iteration_share_one_position(records):
    with recsep.read("||".join(records).encode(), delimiter="||") as reader:
        found = [*reader.take(0), *reader.take(300), next(reader)]
        batches = list(reader.batches())
        assert reader.take(1) == []
    assert len(batches) > 2
    assert found + [record for batch in batches for record in batch] == records
    with pytest.raises(ValueError, match="closed"):
        next(reader)


def test_errors(write, tmp_path):
    with pytest.raises(TypeError, match="delimeter"):
        recsep.read(b"", delimeter="x")
    with pytest.raises(TypeError, match="delimiter takes"):
        recsep.read(b"", delimiter=["x"])
    with pytest.raises(ValueError, match="must not be empty"):
        recsep.read(b"", delimiter="")
    with pytest.raises(ValueError, match="columns"):
        recsep.read(b"", columns=["size"])
    with pytest.raises(FileNotFoundError, match="gone"):
        recsep.read(tmp_path / "gone")
    with pytest.raises(TypeError, match="'rb'"):
        recsep.read(io.StringIO("a"))
    with pytest.raises(TypeError, match="expected a path"):
        recsep.read(5)

    path = write("latin.txt", b"fine\ncaf\xe9\n")
    reader = recsep.read(path)
    assert next(reader) == "fine"
    for _ in range(2):
        with pytest.raises(
            recsep.TextError, match=r"latin.txt: byte 8: .* encoding .* errors"
        ) as caught:
            next(reader)
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (copy.path, copy.offset, isinstance(copy, recsep.Error)) == (str(path), 8, True)
    assert list(recsep.read(path, errors="replace")) == ["fine", "caf\ufffd"]


def test_skipped_and_truncated_records_are_counted_and_warned_of():
    with pytest.warns(recsep.ReadWarning, match="skipped 2 records") as said:
        reader = recsep.read(b"aaa\nb\nccc\n", max_length=2, too_long="skip")
        assert list(reader) == ["b"]
    assert (reader.skipped, reader.truncated, said[0].filename) == (2, 0, __file__)
    with pytest.warns(recsep.ReadWarning, match="truncated"):
        assert recsep.read(TEXT, delimiter="||", max_length=1, too_long="truncate").take(1) == ["0"]
    with pytest.warns(recsep.ReadWarning, match="never occurs"):
        assert recsep.count(b"abc", delimiter="|") == 1


def test_file_objects_and_buffers(write):
    assert list(recsep.read("file:///proc/sys/kernel/ostype")) == ["Linux"]
    packed = write("a.gz", gzip.compress(TEXT, 1))
    with packed.open("rb") as stored, gzip.open(packed) as unpacked:
        for source in (stored, unpacked, io.BytesIO(TEXT), bytearray(TEXT), memoryview(TEXT)):
            assert list(recsep.read(source, delimiter="||")) == RECORDS
        assert not stored.closed
    positioned = io.BytesIO(b"skipped a\nb\nc\n")
    positioned.seek(8)
    assert list(recsep.read(positioned, range="1:4", columns="offset,value")) == [(2, "b")]


def test_a_slow_file_objects_records_come_as_they_arrive():
    out, into = os.pipe()
    with open(out, "rb") as source, open(into, "wb", buffering=0) as sink:
        reader = recsep.read(source)
        for i in range(20):
            sink.write(b"%d\n" % i)
            assert next(reader) == str(i)


class Failing(io.RawIOBase):
    def __init__(self):
        self.left, self.error = [b"b\n", b"a\n"], LookupError("mine")

    def read(self, size):
        if self.left:
            return self.left.pop()
        raise self.error


def test_a_file_objects_exception_comes_back_as_raised():
    source = Failing()
    reader = recsep.read(source)
    assert reader.take(2) == ["a", "b"]
    with pytest.raises(LookupError) as caught:
        next(reader)
    assert caught.value is source.error

    source = Failing()
    source.error = StopIteration()
    with pytest.raises(RuntimeError, match="StopIteration"):
        list(recsep.read([source, b"lost\n"]))


def test_other_threads_run_and_can_close_a_waiting_reader():
    out, into = os.pipe()
    reader = recsep.read(f"/dev/fd/{out}")

    def interfere():
        time.sleep(0.2)
        reader.close()

    thread = threading.Thread(target=interfere)
    thread.start()
    with pytest.raises((recsep.Error, ValueError)):
        next(reader)
    thread.join()
    os.close(out)
    os.close(into)


@pytest.mark.parametrize(
    "call", ["recsep.count({})", "list(recsep.read({}))", "pyarrow.table(recsep.read({}))"]
)
def test_ctrl_c_stops_a_long_read(call):
    endless = call.format("'/dev/zero', max_length=9, too_long='skip', progress=True")
    script = f"import recsep, pyarrow\nprint(flush=True)\n{endless}"
    with subprocess.Popen(
        [sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.PIPE, bufsize=0
    ) as process:
        process.stdout.readline()
        progress = process.stderr.read(4)
        process.send_signal(signal.SIGINT)
        said = progress + process.communicate(timeout=30)[1]
    assert b"MiB  0 records" in said
    assert b"KeyboardInterrupt" in said.splitlines()[-1]


def test_an_abandoned_reader_frees_its_threads(write):
    path = write("a", TEXT)
    gc.collect()
    before = thread_count()
    reader = recsep.read(path, delimiter="||", threads=4, chunk_size=4096, progress=True)
    next(reader)
    assert thread_count() > before
    del reader
    time.sleep(0.1)  # a joined thread leaves /proc a moment later
    assert thread_count() <= before


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_reader_inherited_through_fork_fails_clearly(write):
    reader = recsep.read(write("a", TEXT), delimiter="||", threads=4, chunk_size=4096)
    first = next(reader)
    if (child := os.fork()) == 0:
        signal.alarm(30)
        try:
            list(reader)
        except ValueError as error:
            reader.close()
            os._exit(0 if "fork" in str(error) and recsep.count(b"a\n") == 1 else 1)
        os._exit(1)
    assert os.waitpid(child, 0)[1] == 0
    assert [first, *reader] == RECORDS


def test_importing_needs_nothing_else():
    script = (
        "import sys; before = set(sys.modules); import recsep; print(*set(sys.modules) - before)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {name for name in loaded if not name.startswith("recsep")} <= {"__future__", "errno"}
