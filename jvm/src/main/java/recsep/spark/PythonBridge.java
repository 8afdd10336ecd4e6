package recsep.spark;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Collections;
import java.util.Iterator;
import org.apache.hadoop.mapred.JobConf;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import recsep.io.Batch;
import recsep.io.Options;

/**
 * Gives PySpark each batch as a pickled list of str, so that its workers need no package of ours.
 */
public final class PythonBridge {
  private static final byte[] BEGIN_LIST = {(byte) 0x80, 2, ']', '('};
  private static final byte TEXT_FOLLOWS = 'X';
  private static final byte[] END_LIST = {'e', '.'};

  private final Options options = new Options();

  public PythonBridge() {}

  public void addOption(String name, byte[] value) {
    options.add(name, value);
  }

  public JavaRDD<byte[]> pickledBatches(
      JavaSparkContext context, String path, boolean exact, int minPartitions) {
    JobConf job = TextFiles.withOptions(context.sc(), options);
    job.setBoolean(TextFiles.PATH_IS_EXACT, exact);
    // Starting a Python task takes longer than reading a 32 MiB block.
    job.setInt(TextFiles.WIDEN_SPLITS_FOR_CORES, context.defaultParallelism());
    return TextFiles.read(context.sc(), path, minPartitions, job, PythonBridge::pickle);
  }

  private static Iterator<byte[]> pickle(Batch batch) {
    long size = BEGIN_LIST.length + END_LIST.length;
    for (int i = 0; i < batch.count; i++) {
      size += 1L + Integer.BYTES + batch.ends[i] - batch.starts[i];
    }
    ByteBuffer out = ByteBuffer.allocate(Math.toIntExact(size)).order(ByteOrder.LITTLE_ENDIAN);
    out.put(BEGIN_LIST);
    for (int i = 0; i < batch.count; i++) {
      int length = batch.ends[i] - batch.starts[i];
      out.put(TEXT_FOLLOWS).putInt(length).put(batch.data, batch.starts[i], length);
    }
    return Collections.singleton(out.put(END_LIST).array()).iterator();
  }
}
