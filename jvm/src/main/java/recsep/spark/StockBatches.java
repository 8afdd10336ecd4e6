package recsep.spark;

import java.io.IOException;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.Text;
import org.apache.spark.sql.execution.datasources.HadoopFileLinesReader;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import recsep.io.Batch;
import scala.Option;

/**
 * Spark's own reader of lines, for what only a task can find out: that a file has a codec of the
 * user's, or that this executor cannot load the library.
 */
final class StockBatches implements SplitReader.Batches {
  private final HadoopFileLinesReader lines;
  private final Batch batch;

  StockBatches(
      Configuration conf,
      PartitionedFile split,
      byte[] delimiter,
      RecordColumns columns,
      List<ReadOnlyVector> vectors) {
    lines = new HadoopFileLinesReader(split, Option.apply(delimiter), conf);
    batch = new Batch(columns.columns);
    batch.starts = new int[1];
    batch.ends = new int[1];
    columns.addVectors(batch, split.toPath(), () -> "", vectors);
  }

  /** A batch is one line, so that it needs no copy, and a fault loses none before it. */
  @Override
  public int next() {
    if (!lines.hasNext()) {
      return -1;
    }
    Text line = lines.next();
    batch.data = line.getBytes();
    batch.ends[0] = line.getLength();
    return 1;
  }

  @Override
  public void close() throws IOException {
    lines.close();
  }
}
