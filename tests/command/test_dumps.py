"""What PostgreSQL's COPY writes reads back as what the server holds."""

import json
import os
import shutil
import subprocess
import tempfile
from decimal import Decimal
from pathlib import Path

import pytest

from support import free_ports, missing, out

SCHEMA = (
    "id int, note string, big bigint, small smallint, wide double, narrow float, "
    "price decimal(38,10), flag boolean, day date, seen timestamp, sent timestamptz"
)

# Each column cycles through its values, and text also through every ASCII character.
FILL = r"""
create function pick(n int, choices anyarray) returns anyelement language sql
    as 'select choices[1 + n % cardinality(choices)]';
create table awkward as select n as id,
    case when n % 2 = 0 then chr(1 + n / 2 % 127) || repeat('é,', n % 50) || chr(1 + n % 127)
    else pick(n, array['', null, ' ', ' both ', '\N', '\', '\.', 'NULL', 'NA', '"', '""', '"a"b',
        E'two\nlines', E'\r\n', E'\r', E'\t', '007', '中文😀', '# a', U&'\FEFF', '\n']) end as note,
    pick(n, array[0, null, -9223372036854775808, 9223372036854775807, 9007199254740993]::bigint[])
        as big,
    pick(n, array[-32768, 32767, null]::smallint[]) as small,
    case when n % 3 = 0 then sin(n) * 10::float8 ^ (n % 41 - 20)
    else pick(n, '{NaN,Infinity,-Infinity,5e-324,1.7976931348623157e308,0.1,null}'::float8[]) end
        as wide,
    pick(n, '{0.5,-16777216,NaN,null,0.15625}'::float4[]) as narrow,
    pick(n, '{0,-0.0000000001,9999999999999999999999999999.9999999999,null}'::numeric(38,10)[])
        as price,
    pick(n, array[true, false, null]) as flag,
    pick(n, '{0001-01-01,9999-12-31,2000-02-29,1969-12-31,null}'::date[]) as day,
    pick(n, '{0001-01-01 00:00,9999-12-31 23:59:59.999999,1969-12-31 23:59:59.5,null}'::timestamp[])
        as seen,
    pick(n, '{2024-06-30 23:59:59.000001Z,1999-12-31 20:00Z,null}'::timestamptz[]) as sent
from generate_series(1, 3000) n;
"""

# The server's own account of the values, spelt as the format jsonl spells them.
AS_JSON = """
create function pg_temp.spelt(moment timestamp) returns text language sql
    as $$select replace(to_char(moment, 'YYYY-MM-DD"T"HH24:MI:SS.US'), '.000000', '')$$;
select to_jsonb(awkward) || jsonb_build_object(
    'seen', pg_temp.spelt(seen), 'sent', pg_temp.spelt(sent at time zone 'UTC') || 'Z')
from awkward order by id;
"""


@pytest.fixture(scope="module")
def query():
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")) or [shutil.which("initdb")]
    if not found[-1]:
        missing("PostgreSQL")
    tools = Path(found[-1]).parent
    (port,) = free_ports(1)
    environment = {"PATH": os.environ["PATH"], "PGCLIENTENCODING": "UTF8", "PGTZ": "Asia/Kathmandu"}
    # The server refuses to run as root.
    owner = {"user": "nobody", "extra_groups": []} if os.geteuid() == 0 else {}

    def call(tool, *arguments, **options):
        line = [tools / tool, *arguments]
        done = subprocess.run(line, capture_output=True, env=environment, cwd="/", **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def ask(text):
        place = f"host=127.0.0.1 port={port} user=test dbname=postgres"
        return call("psql", "-XqAt", "-vON_ERROR_STOP=1", place, input=text.encode())

    with tempfile.TemporaryDirectory() as folder:
        if owner:
            shutil.chown(folder, owner["user"])
        data = f"--pgdata={folder}/data"
        call("initdb", data, "-Utest", "-EUTF8", "--no-locale", "--no-sync", **owner)
        settings = f"-F -h 127.0.0.1 -p {port} -k ''"
        call("pg_ctl", "start", data, f"--log={folder}/log", "-o", settings, **owner)
        try:
            ask(FILL)
            yield ask
        finally:
            call("pg_ctl", "stop", data, "--mode=immediate", **owner)


@pytest.fixture(scope="module")
def held(query):
    rows = parsed(query(AS_JSON))
    assert len(rows) == 3000
    return rows


def parsed(lines):
    rows = [json.loads(line, parse_float=Decimal) for line in lines.splitlines()]
    return [row | {"wide": row["wide"] and float(row["wide"]).hex()} for row in rows]


def read(*arguments):
    return parsed(out("cat", "--format=jsonl", *arguments))


@pytest.mark.parametrize(
    ("form", "options"),
    [
        ("format text", ["-s", r"\t", "--escape", "\\\\", "--null", r"\N"]),
        (
            "format text, delimiter '|'",
            ["-s", "|", "--escape", "\\\\", "--quote", "", "--null", r"\N"],
        ),
        ("format csv", ["-s", ","]),
        ("format csv, header", ["-t"]),
        ("format csv, header, force_quote *, delimiter ';'", ["-t"]),
        (
            "format csv, escape '\\', null 'NULL', force_quote (note)",
            ["-s", ",", "--escape", "\\\\", "--null", "NULL"],
        ),
    ],
)
def test_a_dump_reads_back_equal(query, held, write, form, options):
    path = write("dump", query(f"copy (table awkward order by id) to stdout ({form})"))
    for tuning in [], ["--chunk-size", 999, "--threads", 3]:
        assert read(*options, *tuning, "--schema", SCHEMA, path) == held


def test_inferred_types_change_no_value(query, held, write):
    path = write("dump", query("copy (table awkward order by id) to stdout (format csv, header)"))
    # No double holds the prices, and t and f may be letters, so those stay text.
    assert read("-t", path) == [
        row
        | {
            "price": None if row["price"] is None else f"{row['price']:.10f}",
            "flag": {True: "t", False: "f"}.get(row["flag"]),
        }
        for row in held
    ]
