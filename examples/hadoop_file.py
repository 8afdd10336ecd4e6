"""PySpark's newAPIHadoopFile, with recsep's class name in place of Hadoop's."""

import sys

from pyspark import SparkContext

with SparkContext("local[*]", "hadoop_file") as sc:
    records = sc.newAPIHadoopFile(
        sys.argv[1],
        "recsep.mapreduce.TextInputFormat",
        "org.apache.hadoop.io.LongWritable",
        "org.apache.hadoop.io.Text",
        conf={"textinputformat.record.delimiter": "||"},
    )
    for offset, text in records.collect():
        print(offset, repr(text))
