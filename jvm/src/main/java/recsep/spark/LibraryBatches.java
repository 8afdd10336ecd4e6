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
  private final Reading reading;
  private final BadFiles badFiles;
  private final TaskObserver observer;
  private final Configuration conf;
  private final Path path;
  private final Cuts.Share share;
  private FileRecords file;
  private Layout.Refill refill;

  LibraryBatches(
      Reading reading,
      BadFiles badFiles,
      TaskObserver observer,
      Configuration conf,
      Path path,
      Cuts.Share share) {
    this.reading = reading;
    this.badFiles = badFiles;
    this.observer = observer;
    this.conf = conf;
    this.path = path;
    this.share = share;
  }

  /** Returns this, or null for a file that is ignored. */
  LibraryBatches open(Layout layout, List<ReadOnlyVector> vectors) throws IOException {
    try {
      file = reading.open(conf, path, share, observer);
      refill = layout.begin(file, path, vectors);
      return this;
    } catch (IOException | RuntimeException e) {
      excuseOrThrow(e);
      return null;
    }
  }

  @Override
  public int next() throws IOException {
    try {
      return refill.next();
    } catch (IOException | RuntimeException e) {
      excuseOrThrow(e);
      return -1;
    }
  }

  private void excuseOrThrow(Exception fault) throws IOException {
    close();
    if (fault instanceof IOException
        && badFiles.excuse((IOException) fault, reading, conf, path, share)) {
      observer.warn("the rest of " + path + " is ignored: " + fault.getMessage());
      return;
    }
    // Under ignoreCorruptFiles, Spark would pass over any of Java's usual exceptions.
    boolean wraps = badFiles.ignoresCorrupt && !(fault instanceof TaskKilledException);
    throw Scala.raise(wraps ? new SparkException(fault.getMessage(), fault) : fault);
  }

  @Override
  public void close() throws IOException {
    if (file != null) {
      file.close();
    }
  }
}
