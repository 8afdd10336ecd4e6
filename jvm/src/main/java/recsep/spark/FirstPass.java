package recsep.spark;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.util.SerializableConfiguration;
import recsep.io.FileRecords;
import recsep.io.Options;
import recsep.io.Parts;
import scala.Tuple2;

/** Finds the true start of each slice, with one Spark job a round for all the files together. */
final class FirstPass {
  private static final int PARALLEL_ROUNDS = 2;

  private final RecsepTable table;
  private final Options options;
  private final DriverWarnings warnings;
  private final List<Tuple2<List<Slice>, Parts>> files = new ArrayList<>();

  FirstPass(RecsepTable table, Options options, DriverWarnings warnings) {
    this.table = table;
    this.options = options;
    this.warnings = warnings;
  }

  /** The slices tile one file. */
  synchronized void add(List<Slice> slices) {
    LongStream ends = slices.stream().mapToLong(slice -> slice.end);
    files.add(new Tuple2<>(slices, new Parts(LongStream.concat(LongStream.of(0), ends).toArray())));
  }

  void run() {
    for (int round = 0; round <= PARALLEL_ROUNDS; round++) {
      runRound(round == PARALLEL_ROUNDS);
    }
    for (Tuple2<List<Slice>, Parts> file : files) {
      for (int i = 0; i < file._1().size(); i++) {
        file._1().get(i).part = file._2().get(i);
      }
    }
  }

  private void runRound(boolean settling) {
    List<Tuple2<Slice, byte[]>> tasks = new ArrayList<>();
    List<Consumer<byte[]>> receivers = new ArrayList<>();
    for (Tuple2<List<Slice>, Parts> file : files) {
      Parts parts = file._2();
      for (int i : parts.combine()) {
        tasks.add(new Tuple2<>(file._1().get(i), settling ? parts.getAll() : parts.get(i)));
        receivers.add(settling ? parts::setAll : part -> parts.set(i, part));
        if (settling) {
          break;
        }
      }
    }
    if (tasks.isEmpty()) {
      return;
    }
    Broadcast<SerializableConfiguration> conf = table.sharedConf();
    Options options = this.options;
    DriverWarnings warnings = this.warnings;
    List<byte[]> results =
        JavaSparkContext.fromSparkContext(table.context)
            .parallelize(tasks, tasks.size())
            .map(
                task -> {
                  try (FileRecords file =
                      task._1()
                          .openFile(conf.value().value(), options, 0, new TaskObserver(warnings))) {
                    return settling ? file.settle(task._2()) : file.summarize(task._2());
                  }
                })
            .collect();
    for (int i = 0; i < results.size(); i++) {
      receivers.get(i).accept(results.get(i));
    }
  }
}
