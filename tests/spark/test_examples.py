import json
import os
import subprocess
from datetime import date

import pytest

import recsep.spark
from spark.helpers import QUICK_JVM, SPLIT_SIZE, one_version, settings
from support import ROOT, code_blocks, recipe_with


@pytest.fixture(autouse=True)
def quick_jvms(monkeypatch):
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", QUICK_JVM)


@one_version
@pytest.mark.parametrize(
    ("name", "wanted"),
    [
        (
            "sentences",
            ["12 sentences\nThe ferry left at six\n", "He said that it had come the day before\n"],
        ),
        (
            "people",
            [
                "|       Ada,36,London|\n",
                "|Chidi,29,Enugu\\na...|\n",
                "[Chidi,29,Enugu\nand Lagos]\n[Dee,52,Cork]\n",
            ],
        ),
        ("ctrl-a", ["(0,first field)\n(12,second\nfield)\n(25,third)\n"]),
        ("pyspark", ["0 'Ada,36,London'\n15 'Bo,41,Malmö'\n"]),
    ],
)
def test_example(name, wanted):
    environment = {**os.environ, "RECSEP_JAR": recsep.spark.jar()}
    done = subprocess.run(
        [ROOT / "examples/run", name], env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    for part in wanted:
        assert part in done.stdout, done.stderr


def test_scala_implicits(write):
    path = write("a", "a|||b||far too long||c;d${user.name}e")
    script = write(
        "check.scala",
        f"""
        import recsep.spark.implicits._
        def show(rdd: org.apache.spark.rdd.RDD[String]) =
          println(rdd.collect().mkString("<", "><", ">"))
        val path = "{path}"
        sc.hadoopConfiguration.set("textinputformat.record.delimiter", ";")
        show(sc.recsepFile(path, 3))
        sc.hadoopConfiguration.set("mapreduce.input.linerecordreader.line.maxlength", "3")
        show(sc.textFile(path, "||"))
        show(sc.textFile(path, "||", 9))
        show(sc.textFile(path, "${{user.name}}"))
        println(sc.hadoopConfiguration.get("textinputformat.record.delimiter"))
        """,
    )
    shell = [
        f"{os.environ['SPARK_HOME']}/bin/spark-shell",
        "--jars",
        recsep.spark.jar(),
        "-I",
        script,
    ]
    done = subprocess.run(
        [*shell, "--conf", "spark.ui.enabled=false"],
        input="",
        cwd=path.parent,
        capture_output=True,
        text=True,
    )
    assert (
        "<a|||b||far too long||c><d${user.name}e>\n"
        "<a><|b><far too long><c;d${user.name}e>\n"
        "<a><|b>\n"
        "<a|||b||far too long||c;d><e>\n"
        ";\n"
    ) in done.stdout, done.stderr
    assert "skipped 1 record" in done.stderr


ON_ANOTHER_SYSTEM = """
import sys
from pyspark.sql import SparkSession
spark = SparkSession.builder.getOrCreate()
system = spark._jvm.System
system.setProperty("os.arch", "sparc")
text = spark.read.text(sys.argv[1])
print(text.collect(), "FileScan text" in text._jdf.queryExecution().toString())
try:
    spark.read.format("recsep").load(sys.argv[1])
except Exception as error:
    print(error)
"""


@one_version
def test_on_another_system_the_source_fails_and_the_extension_stands_aside(write):
    line = [f"{os.environ['SPARK_HOME']}/bin/spark-submit", "--jars", recsep.spark.jar()]
    line += [
        "--conf",
        "spark.sql.extensions=recsep.spark.Extensions",
        "--conf",
        "spark.ui.enabled=false",
    ]
    job = write("job.py", ON_ANOTHER_SYSTEM)
    done = subprocess.run(
        [*line, job, write("a", "x")], cwd=job.parent, capture_output=True, text=True
    )
    assert "[Row(value='x')] True\n" in done.stdout, done.stderr
    assert "recsep has no native library for linux-sparc; it runs on Linux" in done.stdout
    assert "Spark reads text by itself" in done.stdout + done.stderr


def test_the_manual(spark, tmp_path):
    names = {"spark": spark}
    with settings(spark, {"spark.recsep.enabled": True}):
        pages = [ROOT / "README.md", ROOT / "docs/spark.md"]
        for block in (block for page in pages for block in code_blocks(page, "python")):
            for name in ("people.txt", "export.txt"):
                block = block.replace(name, str(ROOT / "examples/data" / name))
            exec(block.replace("by-day", str(tmp_path / "by-day")), names)
            assert names["people"].count() == 4
    assert names["numbered"].head() == (1, "Ada,36,London")
    assert names["export"].head() == (1, "Ada", date(2031, 5, 4), "two\nlines")
    assert len(list(tmp_path.glob("by-day/joined=*/*.csv.zst"))) == 2
    (script,) = code_blocks(ROOT / "docs/spark.md", "sql")
    assert [spark.sql(line).collect() for line in script.split(";")[:-1]][-1] == [("two\nlines",)]
    spark.sql("drop table sales")


def test_the_recipe_for_json(spark, write):
    recipe = recipe_with("from_json")
    events = [{"id": i, "user": f'"}},{{{i}'} for i in range(20000)]
    trail = write("trail.json", json.dumps({"Records": events}))
    names = {"spark": spark}
    with settings(spark, {SPLIT_SIZE: 100000}):
        exec(recipe.replace("trail.json", str(trail)), names)
        assert names["events"].rdd.getNumPartitions() > 4
        assert [row.asDict() for row in names["events"].sort("id").collect()] == events


def test_the_recipe_for_columns(spark):
    recipe = recipe_with('option("sep"')
    names = {"spark": spark}
    exec(recipe.replace("people.txt", str(ROOT / "examples/data/people.txt")), names)
    assert names["people"].collect()[2:] == [("Chidi", 29, "Enugu\nand Lagos"), ("Dee", 52, "Cork")]
