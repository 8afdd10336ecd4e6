package recsep.spark;

import org.apache.spark.SparkConf;
import org.apache.spark.sql.catalyst.FileSourceOptions;
import recsep.io.Options;

/** Spark's ignoreMissingFiles and ignoreCorruptFiles, as the halves of the option bad-files. */
final class BadFiles {
  static final String OPTION = "bad-files";

  private final boolean ignoresMissing;
  final boolean ignoresCorrupt;

  /** For a DataFrame. */
  BadFiles(scala.collection.immutable.Map<String, String> options) {
    FileSourceOptions parsed = new FileSourceOptions(options);
    ignoresMissing = parsed.ignoreMissingFiles();
    ignoresCorrupt = parsed.ignoreCorruptFiles();
  }

  /** For an RDD. */
  BadFiles(SparkConf settings) {
    ignoresMissing = settings.getBoolean("spark.files.ignoreMissingFiles", false);
    ignoresCorrupt = settings.getBoolean("spark.files.ignoreCorruptFiles", false);
  }

  boolean ignoresAny() {
    return ignoresMissing || ignoresCorrupt;
  }

  /** The option's value, with the halves that the user's own options turn on. */
  String valueWith(Options own) {
    String asked = String.valueOf(own.get(OPTION));
    boolean missing = ignoresMissing || asked.matches("(?i)skip(.?missing)?");
    boolean corrupt = ignoresCorrupt || asked.matches("(?i)skip(.?corrupt)?");
    return missing ? (corrupt ? "skip" : "skip-missing") : (corrupt ? "skip-corrupt" : "error");
  }

  Options addTo(Options own) {
    return own.with(OPTION, valueWith(own));
  }
}
