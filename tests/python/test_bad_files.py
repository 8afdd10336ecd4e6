"""bad_files, for each kind of source and for Dask."""

import bz2
import gzip
import io

import fsspec
import pytest

import recsep
import recsep.dask
import recsep.polars

CUT = gzip.compress(b"a,b\n1,2\n") + b"\x1f\x8b\x08"


def test_paths_buffers_and_file_objects(write, tmp_path):
    sources = [tmp_path / "gone", write("cut.gz", CUT), CUT, io.BytesIO(CUT)]
    with pytest.warns(recsep.ReadWarning) as seen:
        table = recsep.read_table(sources, separator=",", bad_files="skip")
    assert table.to_pyarrow().to_pylist() == [{"a": 1, "b": 2}] * 3
    names = [str(one.message).partition(": ")[0] for one in seen]
    assert names == [f"{tmp_path}/gone", f"{tmp_path}/cut.gz", "<buffer>", "<BytesIO>"]


def test_a_file_that_is_deleted_is_skipped_but_not_one_that_is_replaced(write):
    paths = [write(name, name) for name in "abc"]
    reader = recsep.read(paths, bad_files="skip")
    write("new", "other").replace(paths[2])
    paths[0].unlink()
    with pytest.warns(recsep.ReadWarning, match="a: skipped this file"):
        assert next(reader) == "b"
        with pytest.raises(recsep.Error, match="replaced"):
            next(reader)


def test_urls(tmp_path):
    system, folder = fsspec.filesystem("memory"), f"memory://{tmp_path}"
    system.pipe({f"{folder}/a": b"1\n", f"{folder}/b": b"2\n"})
    strict = recsep.read(f"{folder}/a")
    reader = recsep.read([f"{folder}/{{a,b,c}}", f"{folder}/d"], bad_files="skip")
    system.rm(f"{folder}/a")
    with pytest.warns(recsep.ReadWarning, match="skipped this file") as seen:
        assert list(reader) == ["2"]
    assert len(seen) == 3
    with pytest.raises(FileNotFoundError):
        list(strict)


def test_dask_and_polars_list_their_files_early(write, tmp_path):
    paths = [write("cut.gz", CUT), tmp_path / "gone", write("deleted", "a,b\n3,4\n")]
    frame = recsep.dask.read_dataframe(paths, separator=",", bad_files="skip", blocksize=10)
    lazy = recsep.polars.scan(paths, bad_files="skip")
    paths[2].unlink()
    with pytest.warns(recsep.ReadWarning) as seen:
        assert frame.compute(scheduler="sync").values.tolist() == [[1, 2]]
    assert len(seen) == 3
    with pytest.warns(recsep.ReadWarning):
        assert lazy.collect().rows() == [(1, 2)]


def test_a_first_pass_stops_at_the_damage(write):
    stored = bytearray(bz2.compress(b"".join(b'"%d\n"\n' % i for i in range(90_000)), 1))
    stored[len(stored) // 2] ^= 1
    path, options = write("f.bz2", bytes(stored)), {"quote": '"', "bad_files": "skip"}
    with pytest.warns(recsep.ReadWarning, match="corrupt"):
        whole = list(recsep.read(path, **options))
    bag = recsep.dask.read_bag(path, blocksize=len(stored) // 5, **options)
    with pytest.warns(recsep.ReadWarning, match="skipped the rest"):
        assert bag.npartitions > 4 and whole and bag.compute(scheduler="sync") == whole
