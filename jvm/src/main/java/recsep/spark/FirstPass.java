package recsep.spark;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.util.SerializableConfiguration;
import recsep.io.Columns;
import recsep.io.FileRecords;
import recsep.io.Options;
import recsep.io.Tasks.Parts;
import scala.Tuple2;

/** Finds the true start of each slice, with one Spark job a round for all the files together. */
final class FirstPass {
  private final RecsepTable table;
  private final Options options;
  private final DriverWarnings warnings;
  private final List<Tuple2<List<Slice>, Parts>> files = new ArrayList<>();

  FirstPass(RecsepTable table, Options options, DriverWarnings warnings) {
    this.table = table;
    this.options = options;
    this.warnings = warnings;
  }

  /** The slices tile one file from its start. */
  void add(List<Slice> slices) {
    LongStream ends = slices.stream().mapToLong(slice -> slice.end);
    files.add(new Tuple2<>(slices, new Parts(LongStream.concat(LongStream.of(0), ends).toArray())));
  }

  void run() {
    int round = 0;
    while (runRound(round)) {
      round++;
    }
    for (Tuple2<List<Slice>, Parts> file : files) {
      for (int i = 0; i < file._1().size(); i++) {
        file._1().get(i).part = file._2().get(i, 1);
      }
    }
  }

  /** Returns false if the round had no task. */
  private boolean runRound(int round) {
    List<Tuple2<Slice, byte[]>> tasks = new ArrayList<>();
    List<Consumer<byte[]>> receivers = new ArrayList<>();
    for (Tuple2<List<Slice>, Parts> file : files) {
      Parts parts = file._2();
      for (int[] task : parts.tasks(round)) {
        tasks.add(new Tuple2<>(file._1().get(0), parts.get(task[0], task[1])));
        receivers.add(result -> parts.set(task[0], result));
      }
    }
    if (tasks.isEmpty()) {
      return false;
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
                          .openFile(
                              conf.value().value(),
                              options,
                              Columns.NONE,
                              new TaskObserver(warnings))) {
                    return file.runPass(task._2());
                  }
                })
            .collect();
    for (int i = 0; i < results.size(); i++) {
      receivers.get(i).accept(results.get(i));
    }
    return true;
  }
}
