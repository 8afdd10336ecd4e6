import org.apache.spark.{SparkConf, SparkContext}
import recsep.spark.implicits._

/** Counts a book's sentences and prints the first ten. */
object Sentences {
  def main(args: Array[String]): Unit = {
    val sc = new SparkContext(new SparkConf().setMaster("local[*]").setAppName("sentences"))
    val sentences = sc.textFile(args(0), ".").map(_.trim.replaceAll("\\s+", " ")).filter(_.nonEmpty)
    println(s"${sentences.count()} sentences")
    sentences.take(10).foreach(println)
    sc.stop()
  }
}
