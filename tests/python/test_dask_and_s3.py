import bz2
import gzip
import io
import os
import time

import pytest
from distributed import Client, LocalCluster

import recsep
import recsep.dask
from support import quoted_rows, rows, tarred, zipped

RECORDS = rows(20000)
TEXT = "||".join(RECORDS).encode()


@pytest.fixture(scope="module", autouse=True)
def cluster():
    local = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    )
    with local, Client(local) as client:
        yield client


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (
            b"|||".join(record.encode() for record in RECORDS),
            {"delimiter": "||", "skip_header": 2, "skip_footer": 3},
        ),
        (TEXT, {"regex": r"\|\|"}),
        ("\n".join(quoted_rows(20000)).encode(), {"quote": '"'}),
        (b"<r/><![CDATA[" + b"<r>a</r>" * 100000 + b"]]><r>z</r>", {"xml": "r"}),
        (bz2.compress(TEXT, 1), {"delimiter": "||"}),
    ],
    ids=["literal", "regex", "quote", "cdata", "bzip2"],
)
@pytest.mark.parametrize("columns", [None, ("number", "offset", "value")])
def test_one_partition_for_each_range(write, data, options, columns):
    path = write("a", data)
    bag = recsep.dask.read_bag(path, blocksize=len(data) // 6 + 1, columns=columns, **options)
    assert bag.npartitions == 6
    assert bag.compute() == list(recsep.read(path, columns=columns, **options))


def test_small_files_are_grouped_and_gzip_is_whole(write, tmp_path):
    for i in range(40):
        write(f"in/{i:02}", f"{i}||")
    write("in/z.gz", gzip.compress(TEXT))
    bag = recsep.dask.read_bag(tmp_path / "in", blocksize="10kB", delimiter="||")
    assert bag.npartitions == 2
    assert bag.compute() == [*map(str, range(40)), *RECORDS]


@pytest.mark.parametrize("options", [{}, {"quote": '"'}, {"columns": ("number", "path", "value")}])
def test_shards_are_those_of_a_plain_reader(write, tmp_path, options):
    text = "\n".join(quoted_rows(5000))
    for name, data in {
        "0": "",
        "a": "1\n",
        "b": text,
        "c.gz": gzip.compress(text.encode()),
    }.items():
        write(f"in/{name}", data)
    write("in/d", "2\n3\n")
    found = []
    for index in range(4):
        sharded = {"shard": (index, 4), **options}
        bag = recsep.dask.read_bag(tmp_path / "in", blocksize=20000, **sharded)
        assert 2 < bag.npartitions < 8
        share = bag.compute(scheduler="sync")
        assert share == list(recsep.read(tmp_path / "in", **sharded))
        found += share
    assert found == list(recsep.read(tmp_path / "in", **options))


def test_options(write):
    path = write("a", "ab\nac\nad\n")
    bag = recsep.dask.read_bag(path, exclude=["b", "c"], conf={"threads": 2}, chunk_size=2)
    assert bag.compute() == ["ad"]
    for options, cause in [
        ({"delimiter": "a", "conf": {"lineSep": "b"}}, "given twice"),
        ({"range": (0, 1)}, "chooses the ranges"),
        ({"blocksize": 0}, "at least 1"),
    ]:
        with pytest.raises(ValueError, match=cause):
            recsep.dask.read_bag(path, **options)
    os.truncate(path, 2_000_000)
    with pytest.raises(ValueError, match="at most 1000000 tasks"):
        recsep.dask.read_bag(path, blocksize=1)


@pytest.mark.parametrize("blocksize", [7, 1000])
def test_a_local_file_that_changes_before_compute(write, tmp_path, blocksize):
    path = write("a", "id=1\namount=123\n")
    bag = recsep.dask.read_bag(path, blocksize=blocksize)
    with path.open("a") as file:
        file.write("appended\n")
    assert bag.compute()[:2] == ["id=1", "amount=123"]
    path.write_text("id=2\namount=123456\nid=3\n")
    if blocksize == 1000:
        assert bag.compute() == ["id=2", "amount=123456", "id=3"]
    else:
        with pytest.raises(recsep.Error, match="a: the file was replaced or rewritten"):
            bag.compute()
    write("b", "id=1\namount=123\nanother file\n").rename(path)
    with pytest.raises(recsep.Error, match="replaced"):
        bag.compute()


def test_dataframe(write, tmp_path):
    frame = recsep.dask.read_dataframe(
        write("a", TEXT), blocksize=200000, delimiter="||", columns=("number", "value")
    )
    assert frame.npartitions > 2
    assert frame.compute().values.tolist() == [[i + 1, record] for i, record in enumerate(RECORDS)]
    (tmp_path / "empty").mkdir()
    assert len(recsep.dask.read_dataframe(tmp_path / "empty")) == 0


def test_a_tables_partitions_agree_across_workers(write):
    path = write("a", "\n".join(["n,text", *quoted_rows(5000), "0.5,late", "odd"]))
    options = {"separator": ",", "bad_rows": "keep"}
    frame = recsep.dask.read_dataframe(path, blocksize=50000, **options)
    table = recsep.read_table(path, **options)
    assert frame.npartitions > 3 and frame["n"].dtype == "float64"
    assert frame.compute().reset_index(drop=True).equals(table.to_pandas())
    assert recsep.dask.read_bag(path, blocksize=50000, **options).compute() == list(table)


def test_errors_and_warnings_reach_the_client(write):
    with pytest.raises(TypeError, match="delimeter"):
        recsep.dask.read_bag("a", delimeter="x")
    for source in (b"a\n", io.BytesIO(b"a\n")):
        with pytest.raises(TypeError, match="paths or URLs"):
            recsep.dask.read_bag(source)
    with pytest.raises(recsep.Error, match="byte 5000: the quote"):
        recsep.dask.read_bag(
            write("a", "a\n" * 2500 + '"' + "b\n" * 2500), blocksize=1000, quote='"'
        ).compute()
    with pytest.warns(recsep.ReadWarning, match="skipped 1") as said:
        recsep.dask.read_bag(write("b", "aa\nb\n"), max_length=1, too_long="skip").compute()
        deadline = time.monotonic() + 30
        while not said and time.monotonic() < deadline:
            time.sleep(0.05)


def test_s3(s3):
    s3.pipe(
        {
            "data/out/part-0": TEXT,
            "data/out/part-1.gz": gzip.compress(b"z||"),
            "data/out/_SUCCESS": b"no",
        }
    )
    s3.pipe(
        {
            "data/out/_temporary/part-0": b"no||",
            "data/deep/k=1/a": b"1||",
            "data/deep/k=2/a": b"2||",
        }
    )
    options = {"delimiter": "||", "storage_options": s3.storage_options}
    for url in (
        "s3://data/out",
        "s3://data/out/",
        "s3://data/out/*",
        "s3://data/out/part-{0,1.{gz,xz*}}",
    ):
        assert list(recsep.read(url, **options)) == [*RECORDS, "z"]
    assert list(recsep.read("s3://data/deep", columns=["path"], **options)) == [
        ("s3://data/deep/k=1/a",),
        ("s3://data/deep/k=2/a",),
    ]
    assert list(recsep.read("s3://data/*/_temporary/*-0", **options)) == ["no"]
    with pytest.raises(IsADirectoryError, match="recursive"):
        recsep.read("s3://data", **options)
    for url in ("s3://data/gone", "s3://data/out/gone*", "s3://data/out/part-{0,2}"):
        with pytest.raises(FileNotFoundError):
            recsep.read(url, **options)
    with s3.open("data/out/part-0") as file:
        assert recsep.count(file, delimiter="||") == len(RECORDS)

    bag = recsep.dask.read_bag(
        "s3://data/out/part-0", blocksize=300000, columns=("number", "value"), **options
    )
    assert bag.npartitions > 2
    assert bag.compute() == list(enumerate(RECORDS, 1))

    other_client = type(s3)(skip_instance_cache=True, **s3.storage_options)
    other_client.pipe({"data/out/part-0": TEXT.upper(), "data/out/part-2": b"||new"})
    with pytest.raises(recsep.Error, match="replaced"):
        bag.compute()
    assert list(recsep.read("s3://data/out", **options)) == [
        *TEXT.upper().decode().split("||"),
        "z",
        "",
        "new",
    ]

    reader = recsep.read("s3://data/out/part-1.gz", **options)
    s3.rm("data/out/part-1.gz")
    with pytest.raises(FileNotFoundError):
        next(reader)


def test_archives_on_s3(s3):
    members = {"a": TEXT, "d/b.log": "y||z"}
    s3.pipe("data/packed/a.zip", zipped(members))
    s3.pipe("data/packed/b.tgz", tarred(members, "gz"))
    options = {"delimiter": "||", "storage_options": s3.storage_options}
    wanted = [*RECORDS, "y", "z"] * 2
    assert list(recsep.read("s3://data/packed", **options)) == wanted
    bag = recsep.dask.read_bag("s3://data/packed", blocksize=30000, **options)
    assert bag.compute(scheduler="sync") == wanted
    found = recsep.read("s3://data/packed/*.zip/d/*.log", columns=("path", "value"), **options)
    assert list(found) == [("s3://data/packed/a.zip/d/b.log", value) for value in "yz"]
    with pytest.raises(FileNotFoundError, match='no member matches "gone"'):
        recsep.count("s3://data/packed/b.tgz/gone", **options)
