package recsep.spark

import org.apache.spark.SparkContext
import org.apache.spark.rdd.RDD
import recsep.io.Options

// No Scala collection appears here, so that one build serves Scala 2.12 and 2.13.
object implicits {
  implicit final class RecsepContext(sc: SparkContext) {

    /** The records between occurrences of a delimiter, which belongs to this read alone. */
    def textFile(path: String, delimiter: String): RDD[String] =
      read(path, optionsWith(delimiter))

    /** The same, less the records that with their delimiter reach `maxRecordLength` bytes. */
    def textFile(path: String, delimiter: String, maxRecordLength: Long): RDD[String] =
      read(path, optionsWith(delimiter).add(Options.MAX_LENGTH, String.valueOf(maxRecordLength)))

    /** As `textFile`, set up by `hadoopConfiguration` as it is now. */
    def recsepFile(path: String, minPartitions: Int = sc.defaultMinPartitions): RDD[String] =
      TextFiles.read(sc, path, minPartitions).rdd

    private def optionsWith(delimiter: String): Options = new Options().add("delimiter", delimiter)

    private def read(path: String, options: Options): RDD[String] =
      TextFiles.read(sc, path, sc.defaultMinPartitions, options).rdd
  }
}
