package recsep.spark;

import java.io.IOException;
import java.io.Serializable;
import java.security.PrivilegedAction;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.spark.unsafe.types.UTF8String;
import recsep.io.FileRecords;
import recsep.io.FileRecords.Splitting;
import recsep.io.Options;
import recsep.io.Tasks;

/** Which files Spark may split, and which records each of its splits then owns. */
final class Cuts implements Serializable {
  /** The library's order: by the bytes of each name on the way down. */
  static final Comparator<FileStatus> BY_NAME =
      Comparator.comparing(
          file -> UTF8String.fromString(file.getPath().toString().replace('/', '\0')),
          (a, b) -> a.compareTo(b));

  private static final long serialVersionUID = 1;

  private final HashSet<String> splittable = new HashSet<>();
  private final HashMap<String, FirstPass.File> passed = new HashMap<>();

  /** What `shard` takes of each file; null if there is no shard. */
  private HashMap<String, Share> shard;

  /** Stored bytes of one file. */
  static final class Share implements Serializable {
    private static final long serialVersionUID = 1;

    final long start;
    final long end;

    /** From the first pass, or null. */
    final byte[] part;

    Share(long start, long end, byte[] part) {
      this.start = start;
      this.end = end;
      this.part = part;
    }
  }

  /** As in Hadoop, a record that starts right at the edge of two splits belongs to the first. */
  private static long edge(long offset) {
    return offset == 0 ? 0 : offset + 1;
  }

  /** `files` are all the inputs, in order. Call it before {@link #inspect}. */
  void applyShard(Options options, List<FileStatus> files) throws IOException {
    long[] shares = Tasks.shares(options, files.stream().mapToLong(FileStatus::getLen).toArray());
    shard = new HashMap<>();
    for (int i = 0; i < files.size(); i++) {
      if (shares[2 * i] < shares[2 * i + 1]) {
        shard.put(
            files.get(i).getPath().toString(), new Share(shares[2 * i], shares[2 * i + 1], null));
      }
    }
  }

  /** Null if the shard takes none of the file. */
  private Share shardOf(String name) {
    return shard == null ? new Share(0, Long.MAX_VALUE, null) : shard.get(name);
  }

  /**
   * Looks at the files that are over `splitSize`. One that needs a first pass gets it, or without
   * `mayPass` stays whole. So does one that cannot be read: its task will say why.
   */
  void inspect(
      Cluster cluster, Reading reading, List<FileStatus> files, long splitSize, boolean mayPass)
      throws IOException {
    List<FileStatus> large =
        files.stream()
            .filter(file -> file.getLen() > splitSize && shardOf(file.getPath().toString()) != null)
            .collect(Collectors.toList());
    // Looking at a file's head can take a round trip, so it is done for several at once.
    UserGroupInformation user = UserGroupInformation.getCurrentUser();
    List<Splitting> splittings =
        large.parallelStream()
            .map(
                file ->
                    user.doAs(
                        (PrivilegedAction<Splitting>)
                            () -> splittingOf(cluster.conf, reading, file)))
            .collect(Collectors.toList());
    for (int i = 0; i < large.size(); i++) {
      FileStatus file = large.get(i);
      String name = file.getPath().toString();
      if (splittings.get(i) == Splitting.FREELY) {
        splittable.add(name);
      } else if (splittings.get(i) == Splitting.AFTER_FIRST_PASS && mayPass) {
        passed.put(name, new FirstPass.File(file.getPath(), edgesOf(file, splitSize)));
      }
    }
    FirstPass.run(cluster, reading, passed.values());
    passed.values().removeIf(FirstPass.File::hasFailed);
    splittable.addAll(passed.keySet());
  }

  private static Splitting splittingOf(Configuration conf, Reading reading, FileStatus status) {
    try (FileRecords file = reading.open(conf, status.getPath(), null, TaskObserver.QUIET)) {
      return file.inspect();
    } catch (IOException metAgainInTheTask) {
      return Splitting.NEVER;
    }
  }

  /** Those of Spark's splits and of the shard, from the file's start to the shard's end. */
  private long[] edgesOf(FileStatus file, long splitSize) {
    Share share = shardOf(file.getPath().toString());
    long end = Math.min(share.end, edge(file.getLen()));
    LongStream starts =
        LongStream.rangeClosed(0, (file.getLen() - 1) / splitSize).map(i -> edge(i * splitSize));
    return LongStream.concat(starts, LongStream.of(share.start, end))
        .filter(edge -> edge <= end)
        .sorted()
        .distinct()
        .toArray();
  }

  boolean isSplittable(Path path) {
    return splittable.contains(path.toString());
  }

  /** Whether the cuts are too large to go with each task. */
  boolean areLarge() {
    return splittable.size() + (shard == null ? 0 : shard.size()) > 100
        || passed.values().stream().mapToInt(file -> file.edges.length).sum() > 100;
  }

  /** What a split of Spark's is to read, or null for nothing. */
  Share shareOf(Path path, long start, long length) {
    String name = path.toString();
    Share taken = shardOf(name);
    if (taken == null) {
      return null;
    }
    long from = Math.max(edge(start), taken.start);
    long to = Math.min(edge(start + length), taken.end);
    FirstPass.File file = passed.get(name);
    int i = file == null || from >= to ? -1 : Arrays.binarySearch(file.edges, from);
    // A range owns the same records as a part, but may have to scan from the file's start.
    boolean isPart = i >= 0 && i + 1 < file.edges.length && file.edges[i + 1] == to;
    return from < to ? new Share(from, to, isPart ? file.parts.get(i, 1) : null) : null;
  }
}
