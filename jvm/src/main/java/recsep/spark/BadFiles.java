package recsep.spark;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.Serializable;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.AccessControlException;
import org.apache.spark.sql.catalyst.FileSourceOptions;

/** Spark's ignoreMissingFiles and ignoreCorruptFiles. */
final class BadFiles implements Serializable {
  private static final long serialVersionUID = 1;

  private final boolean ignoresMissing;
  final boolean ignoresCorrupt;

  BadFiles(scala.collection.immutable.Map<String, String> options) {
    FileSourceOptions parsed = new FileSourceOptions(options);
    ignoresMissing = parsed.ignoreMissingFiles();
    ignoresCorrupt = parsed.ignoreCorruptFiles();
  }

  /** Whether the read is to go on with the next file. */
  boolean excuse(
      IOException fault, Reading reading, Configuration conf, Path path, Cuts.Share share) {
    if (fault instanceof FileNotFoundException) {
      return ignoresMissing;
    }
    // These say nothing about the file.
    boolean isOutside =
        fault instanceof AccessControlException
            || fault instanceof InterruptedIOException
            || fault.getClass().getSimpleName().equals("BlockMissingException");
    return ignoresCorrupt && !isOutside && reading.isCorrupt(conf, path, share);
  }
}
