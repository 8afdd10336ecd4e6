"""tail, follow and flush_after."""

import _thread
import io
import os
import threading

import pytest

import recsep
import recsep.dask
import recsep.polars

EVENTS = {"starts_with": r"\d "}


def test_tail_of_records_and_of_a_table(write):
    path = write("a", "n,x\n" + "".join(f"{i},{i if i else 0.5}\n" for i in range(50000)))
    assert list(recsep.tail(path, 1, columns=("number", "value"))) == [(50001, "49999,49999")]
    assert len(list(recsep.tail(path))) == recsep.count(path, tail=10) == 10
    with path.open("rb") as file:
        assert list(recsep.tail(file, 2, table=True)) == [(49998, 49998.0), (49999, 49999.0)]
    table = recsep.read_table(path, tail=1).to_pyarrow()
    assert table.to_pylist() == [{"n": 49999, "x": 49999.0}]
    assert str(table.schema.field("x").type) == "double"


@pytest.mark.parametrize("threads", [1, 2])
def test_follow_warns_of_truncation_and_stops_on_ctrl_c(write, threads):
    path = write("log", "1 a\n2 b\n c\n")
    with recsep.tail(path, 1, follow=True, flush_after=0.01, threads=threads, **EVENTS) as records:
        assert next(records) == "2 b\n c"
        path.write_text("3 d\n")
        with pytest.warns(recsep.ReadWarning, match="truncated"):
            assert next(records) == "3 d"
        threading.Timer(0.05, _thread.interrupt_main).start()
        with pytest.raises(KeyboardInterrupt):
            next(records)


def test_flush_after_on_a_pipe():
    ends = os.pipe()
    with open(ends[0], "rb") as source, open(ends[1], "wb", buffering=0) as sink:
        records = recsep.read(source, flush_after=0, **EVENTS)
        for text in ["1 a\n b", " c"]:
            sink.write(text.encode() + b"\n")
            assert next(records) == text
        records.close()


def test_refusals(write):
    path = write("a", "a,b\n1,2\n")
    for call in [recsep.count, recsep.read_table, recsep.polars.scan]:
        with pytest.raises(ValueError, match="never ends"):
            call(path, follow=True)
    for option in [{"follow": True}, {"flush_after": 1}, {"tail": 1}]:
        with pytest.raises(ValueError, match="not for a cluster"):
            recsep.dask.read_bag(path, **option)
    with pytest.raises(ValueError, match="path"):
        next(recsep.read(io.BytesIO(b"a\n"), follow=True))
