"""Zips and tars from each kind of source, as records, tables and Dask collections."""

import gc
import gzip
import io

import fsspec
import pyarrow as pa
import pytest

import recsep
import recsep.dask
import recsep.polars
from support import tarred, zipped

# The second is more than is copied out of a stream at once, and is all that makes `n` a double.
MEMBERS = {
    "a.csv": "n,s\n1,x\n",
    "d/b.csv": "s,n\n" + ("y" * 97 + ",2\n") * 22_000 + "z,2.5\n",
    "c.log": "n,s\n3,w\n",
}
each_kind = pytest.mark.parametrize("name", ["a.zip", "a.tar", "a.tar.gz"])
DATA = {"a.zip": zipped(MEMBERS), "a.tar": tarred(MEMBERS), "a.tar.gz": tarred(MEMBERS, "gz")}


@each_kind
def test_every_kind_of_source(write, tmp_path, name):
    data, url = DATA[name], f"memory://{tmp_path}/{name}"
    fsspec.filesystem("memory").pipe(url, data)
    path = write(name, data)
    with path.open("rb") as file, gzip.open(write("outer", gzip.compress(data, 1))) as stream:
        sources = [path, data, io.BytesIO(data), file, stream, url]
        with recsep.read(sources, columns="path,number,value", exclude="^y") as reader:
            rows = list(reader)
    owners = [path, "<buffer>", "<BytesIO>", path, f"<{tmp_path}/outer>", url]
    wanted = [
        ("a.csv", 1, "n,s"),
        ("a.csv", 2, "1,x"),
        ("d/b.csv", 1, "s,n"),
        ("d/b.csv", 22_002, "z,2.5"),
        ("c.log", 1, "n,s"),
        ("c.log", 2, "3,w"),
    ]
    assert rows == [(f"{owner}/{member}", *rest) for owner in owners for member, *rest in wanted]


@each_kind
def test_a_table_has_the_types_of_all_members(write, name):
    path = write(name, DATA[name])
    for source in (path, io.BytesIO(DATA[name])):
        table = recsep.read_table(source, separator=",", lacks="y").to_pyarrow()
        assert table.to_pydict() == {"n": [1.0, 2.5, 3.0], "s": ["x", "z", "w"]}
    frame = recsep.polars.scan(f"{path}/*.*", columns="_path,n").collect()
    assert frame.rows() == [(f"{path}/a.csv", 1), (f"{path}/c.log", 3)]


def test_a_path_object_or_a_url_goes_on_into_an_archive(write, tmp_path):
    data = zipped({"[a]": "1", "a": "2"})
    assert list(recsep.read(write("a.zip", data) / "[a]")) == ["1"]
    url = f"memory://{tmp_path}"
    fsspec.filesystem("memory").pipe({f"{url}/a.zip": data, f"{url}/b.zip": data})
    assert list(recsep.read(f"{url}/*.zip/?", columns="path")) == [
        (f"{url}/a.zip/a",),
        (f"{url}/b.zip/a",),
    ]
    with pytest.raises(FileNotFoundError, match='no member matches "b"'):
        recsep.count(f"{url}/a.zip/b")


def test_a_members_path_outlives_its_reader():
    reader = recsep.read(zipped({str(i): "x" for i in range(300)}), columns="path")
    table = pa.table(reader)
    reader.close()
    gc.collect()
    assert table["path"].to_pylist() == [f"<buffer>/{i}" for i in range(300)]


def test_a_long_name_does_not_swell_a_tables_batches():
    data = zipped({"n" * 4000: "a,b\n" + "1,2\n" * 30_000})
    batches = pa.RecordBatchReader.from_stream(recsep.read(data, separator=",", columns="a,_path"))
    rows = [batch.num_rows for batch in batches]
    assert sum(rows) == 30_000 and max(rows) < 10_000


@each_kind
def test_dask_gives_an_archive_to_one_task(write, tmp_path, name):
    path = write(name, DATA[name])
    frame = recsep.dask.read_dataframe([path, f"{path}/c.log"], separator=",", blocksize=500)
    assert frame.npartitions == 2
    assert frame.n.sum().compute(scheduler="sync") == 1 + 44_000 + 2.5 + 3 + 3
    url = f"memory://{tmp_path}/{name}"
    fsspec.filesystem("memory").pipe(url, DATA[name])
    assert recsep.dask.read_bag(f"{url}/*.log").compute(scheduler="sync") == ["n,s", "3,w"]


def test_an_exception_in_a_file_object_comes_out():
    class Failing(io.BytesIO):
        def read1(self, size):
            if self.tell() > 100_000:
                raise TimeoutError
            return super().read1(size)

    with pytest.raises(TimeoutError):
        recsep.count(Failing(DATA["a.tar"]), bad_files="skip")
