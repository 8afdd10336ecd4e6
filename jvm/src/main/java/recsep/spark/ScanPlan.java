package recsep.spark;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.execution.datasources.FilePartition;
import org.apache.spark.sql.execution.datasources.FileStatusWithMetadata;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.util.AccumulatorV2;

/**
 * What a format needs to know of the scan that is starting, and Spark does not tell it: the files
 * that pruning has left, and where they will be cut. {@link RecsepExec} makes it known to the
 * thread.
 */
final class ScanPlan {
  /** With no scan, no file is split, which is always right. */
  private static final ThreadLocal<ScanPlan> CURRENT =
      ThreadLocal.withInitial(() -> new ScanPlan(null, false, null, null));

  private final FileSourceScanExec scan;
  private final boolean stopsEarly;
  private final SQLMetric skipped;
  private final SQLMetric truncated;
  private Cuts cuts = new Cuts();

  ScanPlan(FileSourceScanExec scan, boolean stopsEarly, SQLMetric skipped, SQLMetric truncated) {
    this.scan = scan;
    this.stopsEarly = stopsEarly;
    this.skipped = skipped;
    this.truncated = truncated;
  }

  static ScanPlan current() {
    return CURRENT.get();
  }

  <T> T during(Supplier<T> start) {
    ScanPlan outer = CURRENT.get();
    CURRENT.set(this);
    try {
      return start.get();
    } finally {
      CURRENT.set(outer);
    }
  }

  @SuppressWarnings("unchecked") // Scala's Long is Object to Java
  TaskObserver observer(DriverWarnings warnings) {
    return new TaskObserver(
        warnings,
        (AccumulatorV2<Long, ?>) (Object) skipped,
        (AccumulatorV2<Long, ?>) (Object) truncated);
  }

  /** An array in Spark 3.5, and a ScanFileListing in Spark 4. */
  private Object listing() {
    Object listing = Scala.call(scan, "dynamicallySelectedPartitions");
    return listing instanceof Object[] ? Scala.seq(Scala.list(listing)) : listing;
  }

  private static List<FileStatus> filesIn(Object partitions) {
    List<FileStatus> files = new ArrayList<>();
    for (Object partition : Scala.list(partitions)) {
      Scala.<FileStatusWithMetadata>list(partition, "files")
          .forEach(file -> files.add(file.fileStatus()));
    }
    return files;
  }

  List<FileStatus> files() {
    if (scan == null) {
      return new ArrayList<>();
    }
    Object listing = listing();
    return filesIn(
        listing instanceof scala.collection.Seq
            ? listing
            : Scala.call(listing, "filePartitionIterator"));
  }

  /** Runs any first pass. */
  Cuts cut(Cluster cluster, Reading reading, SourceOptions options) throws IOException {
    Cuts made = new Cuts();
    if (options.library.isSet("shard")) {
      // The files of a table and of a stream's batch depend on the query.
      if (scan == null
          || scan.tableIdentifier().isDefined()
          || options.get("__globPaths__") != null) {
        throw new IllegalArgumentException(
            "recsep: shard is for load, and not for catalog tables or streams");
      }
      made.applyShard(options.toRead(), allFilesInOrder());
    }
    if (scan != null && !scan.bucketedScan() && !options.isWholeText()) {
      long splitSize =
          (Long)
              Scala.call(
                  FilePartition.class, "maxSplitBytes", scan.relation().sparkSession(), listing());
      // A task that stops after a few records is quicker than a pass over all of them.
      boolean isShort =
          stopsEarly && !reading.options.isSet("contains") && !reading.options.isSet("match");
      made.inspect(cluster, reading, files(), Math.max(1, splitSize), !isShort);
      cuts = made;
    }
    return made;
  }

  /** As a plain reader has them, whatever this query prunes. */
  private List<FileStatus> allFilesInOrder() {
    FileIndex index = scan.relation().location();
    Object none = Scala.seq(Collections.emptyList());
    List<FileStatus> files = filesIn(Scala.call(index, "listFiles", none, none));
    Map<Path, Integer> roots = new HashMap<>();
    Scala.<Path>list(index, "rootPaths").forEach(root -> roots.putIfAbsent(root, roots.size()));
    files.sort(
        Comparator.<FileStatus>comparingInt(file -> placeOfRoot(file.getPath(), roots))
            .thenComparing(Cuts.BY_NAME));
    return files;
  }

  private static int placeOfRoot(Path path, Map<Path, Integer> roots) {
    return path == null
        ? -1
        : roots.containsKey(path) ? roots.get(path) : placeOfRoot(path.getParent(), roots);
  }

  boolean isSplittable(Path path) {
    return cuts.isSplittable(path);
  }
}
