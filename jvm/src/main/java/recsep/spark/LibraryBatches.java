package recsep.spark;

import java.io.IOException;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.SparkException;
import org.apache.spark.TaskKilledException;
import recsep.io.FileRecords;

/** The batches of one split, from the library. */
final class LibraryBatches implements SplitReader.Batches {
  /**
   * Under ignoreCorruptFiles, Spark would pass over any of Java's usual exceptions, though the
   * library has already skipped all that is corrupt.
   */
  private final boolean wrapsFaults;

  private FileRecords file;
  private Layout.Refill refill;

  LibraryBatches(boolean wrapsFaults) {
    this.wrapsFaults = wrapsFaults;
  }

  /** Returns this. */
  LibraryBatches open(
      Reading reading,
      TaskObserver observer,
      Configuration conf,
      Path path,
      Cuts.Share share,
      Layout layout,
      List<ReadOnlyVector> vectors)
      throws IOException {
    try {
      file = reading.open(conf, path, share, observer);
      refill = layout.begin(file, path, vectors);
      return this;
    } catch (IOException | RuntimeException e) {
      throw closeAndRaise(e);
    }
  }

  @Override
  public int next() throws IOException {
    try {
      return refill.next();
    } catch (IOException | RuntimeException e) {
      throw closeAndRaise(e);
    }
  }

  private RuntimeException closeAndRaise(Exception fault) throws IOException {
    close();
    boolean wraps = wrapsFaults && !(fault instanceof TaskKilledException);
    throw Scala.raise(wraps ? new SparkException(fault.getMessage(), fault) : fault);
  }

  @Override
  public void close() throws IOException {
    if (file != null) {
      file.close();
    }
  }
}
