"""The targets of the rule json."""

import json
import os
from dataclasses import replace

import make_corpus
import targets_spark
from harness import (
    MIB,
    RECSEP,
    Contender,
    Corpus,
    Input,
    compare,
    count,
    floor,
    heading,
    peak_memory,
    race,
    row,
    shell,
    verdict,
    warm,
)

SCHEMA = "id bigint, user struct<name: string, tags: array<string>>, note string, seen boolean"


def event(text: make_corpus.Text) -> bytes:
    user = {"name": text.words(1, 2), "tags": text.words(1, 4).split()}
    note = text.words(2, 30) + text.rng.choice(("", "", "", ' "said" {so}', "\n"))
    fields = {"id": text.number(), "user": user, "note": note, "seen": text.number() % 2 == 0}
    return json.dumps(fields).encode()


def array(corpus: Corpus) -> Input:
    """One array, on one line."""
    path = corpus.folder / f"array-{corpus.size}-{corpus.seed}.json"
    records = path.with_suffix(".count")
    if not records.exists():
        text = make_corpus.Text(corpus.seed)
        events = [event(text) for _ in range(min(corpus.size, 16 * MIB) // 200)]
        block = b", ".join(events)
        repeats = max(1, round(corpus.size / len(block)))
        corpus.folder.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as out:
            out.writelines([b"[", block, *[b", ", block] * (repeats - 1), b"]"])
        records.write_text(str(len(events) * repeats))
        os.sync()
    return Input("one array", path, "", {"json": ".[]"}, int(records.read_text()))


def json_values(corpus: Corpus) -> None:
    import duckdb

    heading("JSON values")
    file = array(corpus)
    warm(file.path)
    query = f"select count(*) from read_json_objects('{file.path}', format = 'array')"
    peer = Contender("DuckDB", lambda: duckdb.sql(query).fetchall()[0][0], file.records)
    compare("count", file.name, count(file), [peer], 8)
    compare("count", file.name, count(file), [floor(file.path)], 1 / 3)

    to_lines = (RECSEP, "cat", "-j2", "--json=.[]", "--format=json")
    small = array(replace(corpus, size=16 * MIB)).path
    sums = (
        shell("", '"$@" | cksum', *line, small, answer=0).run()
        for line in (to_lines, ("jq", "-c", ".[]"))
    )
    if len(set(sums)) > 1:
        raise SystemExit("recsep and jq give other lines")
    ours, jq = (
        shell(name, '"$@" | wc -l', *line, file.path, answer=file.records)
        for name, line in (("recsep", to_lines), ("jq -c", ("jq", "-c", ".[]")))
    )
    compare("to lines", file.name, ours, [jq], 30)
    peak = peak_memory(*to_lines, file.path)
    row("to lines, memory", file.name, f"{peak:.1f} MiB", "", "", "", verdict("64", peak < 64))


def spark_count(file: Input, ours: bool) -> Contender:
    if ours:
        return targets_spark.frame_count(file, True)
    frame = targets_spark.session().read.json(str(file.path), schema=SCHEMA, multiLine=True)
    return Contender("Spark", frame.count, file.records)


def spark_json(corpus: Corpus) -> None:
    heading("Spark, on one JSON array")
    small, file = array(replace(corpus, size=4 * MIB)), array(corpus)
    race(spark_count(small, True), spark_count(small, False), seconds=0, least_turns=20)
    warm(file.path)
    ours, theirs = spark_count(file, True), spark_count(file, False)
    race(ours, theirs, seconds=0, least_turns=3)
    compare("DataFrame count", file.name, ours, [theirs], 10, seconds=0)
