import gzip
import io
import pickle

import pytest

import recsep

EXPORT = "Sales<EOR>id|~|née|~|tag<EOR>" + "".join(f"{i}|~|two\nété|~|x{i}<EOR>" for i in range(9))


def test_a_guess_is_keywords_for_a_read(write):
    data = gzip.compress(EXPORT.encode("cp1252"))
    for source in (write("a.gz", data), data, io.BytesIO(data)):
        guess = recsep.sniff(source)
        assert guess == {
            "delimiter": "<EOR>",
            "skip_header": 1,
            "separator": "|~|",
            "header": 1,
            "encoding": "windows-1252",
        }
        assert guess.runner_up is None
    assert list(recsep.read_table(data, **guess))[8] == (8, "two\nété", "x8")


def test_an_unsure_guess_has_a_runner_up():
    guess = pickle.loads(pickle.dumps(recsep.sniff(b"one\ntwo\n\nthree\n")))
    assert isinstance(guess, recsep.Guess)
    assert (guess, guess.description) == ({"paragraphs": True}, "paragraphs")
    assert (guess.runner_up, guess.runner_up.description) == ({}, "lines")


def test_what_cannot_be_sniffed_raises(write, tmp_path):
    with pytest.raises(recsep.Error, match="empty: found no layout, as it is empty"):
        recsep.sniff(write("empty", ""))
    with pytest.raises(recsep.Error, match="found no layout"):
        recsep.sniff([])
    with pytest.raises(recsep.Error, match=r"a\.gz"):
        recsep.sniff(write("a.gz", "plain"))
    with pytest.raises(FileNotFoundError):
        recsep.sniff(tmp_path / "none")
    with pytest.raises(ValueError, match="leave out separator"):
        recsep.sniff(b"a,b\n", separator=",")
