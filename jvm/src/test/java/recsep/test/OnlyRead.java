package recsep.test;

import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.util.SerializableConfiguration;

/** The benchmarks' floor for a Hadoop file system: a job that only reads the bytes. */
public final class OnlyRead {
  private OnlyRead() {}

  public static long run(JavaSparkContext context, String path, long size, int tasks) {
    Broadcast<SerializableConfiguration> conf =
        context.broadcast(new SerializableConfiguration(context.hadoopConfiguration()));
    return context
        .parallelize(LongStream.range(0, tasks).boxed().collect(Collectors.toList()), tasks)
        .map(
            task -> {
              Path file = new Path(path);
              long start = size * task / tasks;
              long length = size * (task + 1) / tasks - start;
              byte[] buffer = new byte[256 << 10];
              try (FSDataInputStream in = file.getFileSystem(conf.value().value()).open(file)) {
                in.seek(start);
                for (long done = 0; done < length; done += buffer.length) {
                  in.readFully(buffer, 0, (int) Math.min(buffer.length, length - done));
                }
              }
              return length;
            })
        .reduce(Long::sum);
  }
}
