import os
import subprocess

import pytest

import recsep.spark
from support import ROOT, code_blocks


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


def test_an_unsupported_platform_gets_a_clear_error(write):
    probe = write(
        "Probe.java",
        "class Probe { public static void main(String[] a) {"
        'System.setProperty("os.arch", "sparc"); recsep.io.Columns.allNames(); } }',
    )
    jars = f"{recsep.spark.jar()}:{os.environ['SPARK_HOME']}/jars/*"
    done = subprocess.run(["java", "-cp", jars, probe], capture_output=True, text=True)
    assert "no native library for linux-sparc" in done.stderr


def test_the_recipe_for_columns(spark):
    (recipe,) = code_blocks(ROOT / "docs/recipes.md", "python")
    names = {"spark": spark}
    exec(recipe.replace("people.txt", str(ROOT / "examples/data/people.txt")), names)
    assert names["people"].collect()[2:] == [("Chidi", 29, "Enugu\nand Lagos"), ("Dee", 52, "Cork")]
