package recsep.io;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;

/** What the two input formats share. */
public final class Splits {
  private Splits() {}

  /** Checks them too. */
  public static Options optionsOf(Configuration conf) throws IOException {
    Options options = Options.from(conf).checked();
    if (options.isSet("shard")) {
      throw new IllegalArgumentException(
          "recsep: shard is not for RDDs and input formats, whose splits Hadoop chooses; use a"
              + " DataFrame");
    }
    return options;
  }

  /** Checks the options, and lets Hadoop's listing see recsep.recursive. */
  public static void prepareListing(Configuration conf) throws IOException {
    if (optionsOf(conf).isSet("recursive")) {
      conf.setBoolean(FileInputFormat.INPUT_DIR_RECURSIVE, true);
    }
  }

  public static void refuseSubdirectories(Configuration conf, List<FileStatus> listed)
      throws IOException {
    boolean ignored = conf.getBoolean(FileInputFormat.INPUT_DIR_NONRECURSIVE_IGNORE_SUBDIRS, false);
    for (FileStatus status : listed) {
      if (status.isDirectory() && !ignored) {
        throw new IOException(
            "Not a file: " + status.getPath() + "; set " + FileInputFormat.INPUT_DIR_RECURSIVE);
      }
    }
  }

  /**
   * Joins the splits of each file that a task could not enter in the middle. Asking afterwards, and
   * not in isSplitable, opens only the files that are large enough to be split.
   */
  public static <S> List<S> joinUnsplittable(
      Configuration conf, List<S> splits, Function<S, FileSplit> asFileSplit, Widener<S> widener)
      throws IOException {
    Options options = Options.from(conf);
    List<S> kept = new ArrayList<>();
    for (int first = 0, stop; first < splits.size(); first = stop) {
      stop = first + 1;
      while (stop < splits.size() && asFileSplit.apply(splits.get(stop)).getStart() > 0) {
        stop++;
      }
      FileSplit last = asFileSplit.apply(splits.get(stop - 1));
      long length = last.getStart() + last.getLength();
      if (stop - first == 1 || splitsFreely(conf, last.getPath(), options)) {
        kept.addAll(splits.subList(first, stop));
      } else {
        kept.add(widener.widen(splits.get(first), length));
      }
    }
    return kept;
  }

  /** Makes a file's first split into one of the whole file. */
  public interface Widener<S> {
    S widen(S first, long length) throws IOException;
  }

  private static boolean splitsFreely(Configuration conf, Path path, Options options)
      throws IOException {
    try (FileRecords file = new FileRecords(conf, path, options, Columns.KEYED, Observer.LOGGING)) {
      return file.inspect() == FileRecords.Splitting.FREELY;
    }
  }

  public static FileRecords open(
      Configuration conf, Path path, long start, long length, Columns columns, Observer observer)
      throws IOException {
    Options options = Options.from(conf).add("range", start + ":" + (start + length));
    return new FileRecords(conf, path, options, columns, observer);
  }

  /** Logs warnings, and adds to the job's counters in the group "recsep". */
  public static Observer counting(BiConsumer<String, Long> counter, Runnable progress) {
    return new Observer() {
      @Override
      public void count(long skipped, long truncated) {
        counter.accept("skipped records", skipped);
        counter.accept("truncated records", truncated);
      }

      @Override
      public void checkAlive() {
        progress.run();
      }
    };
  }
}
