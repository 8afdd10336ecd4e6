package recsep.spark;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.PrivilegedAction;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.BlockLocation;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.internal.SQLConf;
import recsep.io.FileRecords;
import recsep.io.Observer;

/** Cuts large files and packs small ones, under the settings of Spark's own file sources. */
final class Planner {
  private static final int MOST_HOSTS = 3;

  private final RecsepTable table;
  private final Query query;
  private final long openCost = SQLConf.get().filesOpenCostInBytes();
  private final long partitionSize;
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
    long total = table.files.stream().mapToLong(file -> file.getLen() + openCost).sum();
    scala.Option<Object> fewest = SQLConf.get().filesMinPartitionNum();
    int tasks = fewest.isDefined() ? (Integer) fewest.get() : table.context.defaultParallelism();
    long most = SQLConf.get().filesMaxPartitionBytes();
    partitionSize = Math.max(1, Math.min(most, Math.max(openCost, total / tasks)));
    firstPass = new FirstPass(table, query.options, warnings);
  }

  InputPartition[] plan() throws IOException {
    List<Slice> slices = new ArrayList<>();
    List<Partition> partitions = new ArrayList<>();
    List<List<Slice>> byFile;
    try {
      // Looking at a file's head can take a round trip, so it is done for several at once.
      UserGroupInformation user = UserGroupInformation.getCurrentUser();
      byFile =
          table.files.parallelStream()
              .map(file -> user.doAs((PrivilegedAction<List<Slice>>) () -> cut(file)))
              .collect(Collectors.toList());
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
    byFile.forEach(slices::addAll);
    firstPass.run();

    // There is always one partition, since a sum of no counts would be null.
    partitions.add(new Partition());
    long weight = 0;
    for (Slice slice : slices) {
      if (weight > 0 && weight + slice.end - slice.start > partitionSize) {
        partitions.add(new Partition());
        weight = 0;
      }
      partitions.get(partitions.size() - 1).slices.add(slice);
      weight += slice.end - slice.start + openCost;
    }
    for (Partition partition : partitions) {
      partition.hosts = nearestHosts(partition.slices);
    }
    return partitions.toArray(new InputPartition[0]);
  }

  private List<Slice> cut(FileStatus file) {
    long length = file.getLen();
    Slice whole = new Slice(file, 0, length);
    FileRecords.Splitting splitting =
        length > partitionSize ? inspect(whole) : FileRecords.Splitting.NEVER;
    boolean needsPass = splitting == FileRecords.Splitting.AFTER_FIRST_PASS;
    // A task that stops after a few records is quicker than a pass over all of them.
    boolean stopsEarly =
        query.limit != Long.MAX_VALUE
            && !query.options.has("contains")
            && !query.options.has("match");
    if (splitting == FileRecords.Splitting.NEVER || needsPass && stopsEarly) {
      return Arrays.asList(whole);
    }
    List<Slice> slices = new ArrayList<>();
    long count = (length + partitionSize - 1) / partitionSize;
    for (long i = 0, start = 0; i < count; i++) {
      long end = start + length / count + (i < length % count ? 1 : 0);
      slices.add(new Slice(file, start, end));
      start = end;
    }
    if (needsPass) {
      firstPass.add(slices);
    }
    return slices;
  }

  private FileRecords.Splitting inspect(Slice whole) {
    int columns = Column.requestFor(query.columns);
    try (FileRecords file = whole.openFile(table.conf, query.options, columns, Observer.LOGGING)) {
      return file.inspect();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private String[] nearestHosts(List<Slice> slices) throws IOException {
    Map<String, Long> bytesOn = new HashMap<>();
    for (Slice slice : slices) {
      if ("file".equals(slice.file.getScheme()) || slice.end - slice.start < partitionSize / 8) {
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
