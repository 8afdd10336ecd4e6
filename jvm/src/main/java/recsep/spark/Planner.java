package recsep.spark;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.PrivilegedAction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.fs.BlockLocation;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.internal.SQLConf;
import recsep.io.FileRecords;
import recsep.io.Observer;
import recsep.io.Tasks;

/** The library's tasks as partitions, under the settings of Spark's own file sources. */
final class Planner {
  private static final int MOST_HOSTS = 3;

  private final RecsepTable table;
  private final Query query;
  private final long openCost = SQLConf.get().filesOpenCostInBytes();
  private final Tasks.Sizes sizes;
  private final FirstPass firstPass;

  static final class Partition implements InputPartition {
    private static final long serialVersionUID = 1;

    final ArrayList<Slice> slices = new ArrayList<>();
    private String[] hosts = {};

    @Override
    public String[] preferredLocations() {
      return hosts;
    }
  }

  Planner(RecsepTable table, Query query, DriverWarnings warnings) {
    this.table = table;
    this.query = query;
    SQLConf settings = SQLConf.get();
    scala.Option<Object> fewest = settings.filesMinPartitionNum();
    int tasks = fewest.isDefined() ? (Integer) fewest.get() : table.context.defaultParallelism();
    sizes = new Tasks.Sizes(settings.filesMaxPartitionBytes(), openCost, tasks);
    firstPass = new FirstPass(table, query.options, warnings);
  }

  InputPartition[] plan() throws IOException {
    long[] lengths = table.files.stream().mapToLong(FileStatus::getLen).toArray();
    // There is always one partition, since a sum of no counts would be null.
    Map<Integer, Partition> partitions = new TreeMap<>();
    partitions.put(0, new Partition());
    Map<Integer, List<Slice>> partsByFile = new TreeMap<>();
    Tasks.plan(
        table.options,
        sizes,
        lengths,
        splittings(lengths),
        (kind, task, file, start, end) -> {
          Slice slice = new Slice(table.files.get(file), kind, start, end);
          if (kind != Tasks.Kind.BEFORE) {
            partitions.computeIfAbsent(task, unused -> new Partition()).slices.add(slice);
          }
          if (kind == Tasks.Kind.BEFORE || kind == Tasks.Kind.PART) {
            partsByFile.computeIfAbsent(file, unused -> new ArrayList<>()).add(slice);
          }
        });
    partsByFile.values().forEach(firstPass::add);
    firstPass.run();
    for (Partition partition : partitions.values()) {
      partition.hosts = nearestHosts(partition.slices);
    }
    return partitions.values().toArray(new InputPartition[0]);
  }

  private int[] splittings(long[] lengths) throws IOException {
    List<Integer> large = new ArrayList<>();
    Tasks.plan(
        table.options, sizes, lengths, null, (kind, task, file, start, end) -> large.add(file));
    int[] splittings = new int[lengths.length];
    try {
      // Looking at a file's head can take a round trip, so it is done for several at once.
      UserGroupInformation user = UserGroupInformation.getCurrentUser();
      large.parallelStream()
          .forEach(
              i ->
                  splittings[i] =
                      user.doAs((PrivilegedAction<Integer>) () -> inspect(i).ordinal()));
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
    return splittings;
  }

  private FileRecords.Splitting inspect(int index) {
    FileStatus status = table.files.get(index);
    try (FileRecords file =
        new FileRecords(
            table.conf,
            status.getPath(),
            status.getLen(),
            query.options,
            query.columns,
            Observer.LOGGING)) {
      FileRecords.Splitting splitting = file.inspect();
      // A task that stops after a few records is quicker than a pass over all of them.
      boolean stopsEarly =
          query.limit != Long.MAX_VALUE
              && !query.options.isSet("contains")
              && !query.options.isSet("match");
      return stopsEarly && splitting == FileRecords.Splitting.AFTER_FIRST_PASS
          ? FileRecords.Splitting.NEVER
          : splitting;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private String[] nearestHosts(List<Slice> slices) throws IOException {
    Map<String, Long> bytesOn = new HashMap<>();
    long least = Math.min(SQLConf.get().filesMaxPartitionBytes(), openCost) / 8;
    for (Slice slice : slices) {
      if ("file".equals(slice.file.getScheme()) || slice.end - slice.start < least) {
        continue; // not worth a question to the file system
      }
      Path path = new Path(slice.file);
      FileStatus status = new FileStatus(slice.fileLength, false, 0, 0, 0, path);
      for (BlockLocation block :
          path.getFileSystem(table.conf)
              .getFileBlockLocations(status, slice.start, slice.end - slice.start)) {
        long shared =
            Math.min(slice.end, block.getOffset() + block.getLength())
                - Math.max(slice.start, block.getOffset());
        for (String host : block.getHosts()) {
          bytesOn.merge(host, shared, Long::sum);
        }
      }
    }
    bytesOn.remove("localhost"); // what a file system with no locality answers
    return bytesOn.keySet().stream()
        .sorted((a, b) -> Long.compare(bytesOn.get(b), bytesOn.get(a)))
        .limit(MOST_HOSTS)
        .toArray(String[]::new);
  }
}
