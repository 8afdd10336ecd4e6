// For spark-shell: reads records that end in Ctrl-A, as (offset, text).
import org.apache.hadoop.conf.Configuration
import org.apache.hadoop.io.{LongWritable, Text}
import recsep.mapreduce.TextInputFormat

def read(path: String): Array[(Long, String)] = {
  val conf = new Configuration(sc.hadoopConfiguration)
  conf.set("textinputformat.record.delimiter", "\u0001")
  sc.newAPIHadoopFile(path, classOf[TextInputFormat], classOf[LongWritable], classOf[Text], conf)
    .map { case (offset, text) => (offset.get, text.toString) }
    .collect()
}

read(sc.getConf.get("spark.example.path")).foreach(println)
