package recsep.spark;

import java.io.IOException;
import java.io.Serializable;
import java.net.URI;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;
import org.apache.hadoop.fs.Path;
import recsep.io.FileRecords;
import recsep.io.Tasks.Parts;
import scala.Tuple2;

/** Finds the true start of each split, with one Spark job a round for all the files together. */
final class FirstPass {
  private FirstPass() {}

  /** One file's parts, which lie between consecutive edges. */
  static final class File implements Serializable {
    private static final long serialVersionUID = 1;

    final long[] edges;
    final Parts parts;
    private final URI path;
    private boolean failed;

    File(Path path, long[] edges) {
      this.path = path.toUri();
      this.edges = edges;
      this.parts = new Parts(edges);
    }

    boolean hasFailed() {
      return failed;
    }

    private void take(int first, byte[] result) {
      if (result == null) {
        failed = true;
      } else {
        parts.set(first, result);
      }
    }
  }

  static void run(Cluster cluster, Reading reading, Collection<File> files) throws IOException {
    int round = 0;
    while (runRound(cluster, reading, files, round)) {
      round++;
    }
  }

  /** Returns false if the round had no task. */
  private static boolean runRound(
      Cluster cluster, Reading reading, Collection<File> files, int round) throws IOException {
    List<Tuple2<URI, byte[]>> tasks = new ArrayList<>();
    List<Consumer<byte[]>> receivers = new ArrayList<>();
    long bytes = 0;
    for (File file : files) {
      for (int[] task : file.failed ? new ArrayList<int[]>() : file.parts.tasks(round)) {
        tasks.add(new Tuple2<>(file.path, file.parts.get(task[0], task[1])));
        receivers.add(result -> file.take(task[0], result));
        bytes += file.edges[task[0] + task[1]] - file.edges[task[0]];
      }
    }
    List<byte[]> results =
        cluster.map(
            tasks,
            bytes,
            (conf, task) -> {
              try (FileRecords file =
                  reading.open(conf, new Path(task._1()), null, TaskObserver.QUIET)) {
                return file.runPass(task._2());
              } catch (IOException metAgainByTheRead) {
                return null;
              }
            });
    for (int i = 0; i < results.size(); i++) {
      receivers.get(i).accept(results.get(i));
    }
    return !tasks.isEmpty();
  }
}
