package recsep.spark;

import java.io.IOException;
import java.io.Serializable;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.util.SerializableConfiguration;

/** The driver's means to read files before a scan does. */
final class Cluster {
  private static final int ITEMS_PER_TASK = 4;

  private static WeakReference<SparkContext> lastContext = new WeakReference<>(null);
  private static Map<String, String> lastProperties;
  private static Broadcast<SerializableConfiguration> lastShared;

  final SparkContext context;
  final SQLConf settings;
  final Configuration conf;

  interface Work<T, R> extends Serializable {
    R run(Configuration conf, T item) throws IOException;
  }

  Cluster(SparkSession session, Configuration conf) {
    this.context = session.sparkContext();
    this.settings = session.sessionState().conf();
    this.conf = conf;
  }

  /** A broadcast takes much of a short query's time, so an equal configuration shares the last. */
  Broadcast<SerializableConfiguration> sharedConf() {
    Map<String, String> properties = new HashMap<>();
    conf.forEach(entry -> properties.put(entry.getKey(), entry.getValue()));
    synchronized (Cluster.class) {
      if (lastContext.get() != context
          || !properties.equals(lastProperties)
          || lastShared.value().value().getClassLoader() != conf.getClassLoader()) {
        lastShared =
            JavaSparkContext.fromSparkContext(context)
                .broadcast(new SerializableConfiguration(conf));
        lastProperties = properties;
        lastContext = new WeakReference<>(context);
      }
      return lastShared;
    }
  }

  /** The bytes in one task, out of so many in all, by the rule of Spark's own scans. */
  long taskSize(long bytes) {
    long even = Math.max(settings.filesOpenCostInBytes(), bytes / context.defaultParallelism());
    return Math.max(1, Math.min(settings.filesMaxPartitionBytes(), even));
  }

  /** Runs as a job, unless the items stand for so few bytes that a job would cost more. */
  <T, R> List<R> map(List<T> items, long bytes, Work<T, R> work) throws IOException {
    if (items.isEmpty() || bytes < settings.filesOpenCostInBytes()) {
      List<R> results = new ArrayList<>();
      for (T item : items) {
        results.add(work.run(conf, item));
      }
      return results;
    }
    // These tasks are short, so each takes several items, as long as every core stays busy.
    long wanted = Math.max(context.defaultParallelism(), bytes / taskSize(bytes) / ITEMS_PER_TASK);
    int tasks = (int) Math.min(items.size(), wanted);
    Broadcast<SerializableConfiguration> shared = sharedConf();
    return JavaSparkContext.fromSparkContext(context)
        .parallelize(items, tasks)
        .map(item -> work.run(shared.value().value(), item))
        .collect();
  }
}
