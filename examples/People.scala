import org.apache.spark.sql.SparkSession
import recsep.spark.implicits._

/** Reads records that end in || as a DataFrame, and as an RDD. */
object People {
  def main(args: Array[String]): Unit = {
    val spark = SparkSession.builder().master("local[*]").appName("people").getOrCreate()
    spark.read.format("recsep").option("delimiter", "||").load(args(0)).show()
    spark.sparkContext.textFile(args(0), "||").collect().foreach(person => println(s"[$person]"))
    spark.stop()
  }
}
