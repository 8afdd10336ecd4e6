package recsep.spark;

import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.execution.vectorized.ConstantColumnVector;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.unsafe.types.UTF8String;
import recsep.io.Batch;
import recsep.io.Columns;
import recsep.io.FileRecords;

/** Reads the slices of one partition in turn. */
final class SliceReader implements PartitionReader<ColumnarBatch> {
  private final Query query;
  private final Iterator<Slice> slices;
  private final Configuration conf;
  private final TaskObserver observer;
  private final Batch batch;
  private final ConstantColumnVector path = new ConstantColumnVector(1, DataTypes.StringType);
  private final ConstantColumnVector count = new ConstantColumnVector(1, DataTypes.LongType);
  private final ColumnarBatch columns;
  private FileRecords file;
  private long rowsLeft;

  SliceReader(Query query, List<Slice> slices, Configuration conf, TaskObserver observer) {
    this.query = query;
    this.slices = slices.iterator();
    this.conf = conf;
    this.observer = observer;
    this.rowsLeft = query.limit;
    this.batch = new Batch(query.columns);
    ColumnVector[] vectors = new ColumnVector[query.columns.names.size() + query.counts];
    for (int i = 0; i < vectors.length; i++) {
      String name = query.counts > 0 ? null : query.columns.names.get(i);
      vectors[i] =
          name == null ? count : name.equals(Columns.PATH) ? path : new BatchVector(batch, i, name);
    }
    columns = new ColumnarBatch(vectors);
  }

  private boolean openNext() throws IOException {
    close();
    if (!slices.hasNext()) {
      return false;
    }
    Slice slice = slices.next();
    observer.checkAlive();
    path.setUtf8String(UTF8String.fromString(new Path(slice.file).toString()));
    file = slice.open(conf, query.options, query.columns, observer);
    return true;
  }

  @Override
  public boolean next() throws IOException {
    if (rowsLeft == 0) {
      close();
      return false;
    }
    if (query.counts > 0) {
      long total = 0;
      while (openNext()) {
        total += file.count();
      }
      count.setLong(total);
      columns.setNumRows(1);
      rowsLeft = 0;
      return true;
    }
    while (file == null || !file.next(batch)) {
      if (!openNext()) {
        return false;
      }
    }
    columns.setNumRows((int) Math.min(batch.count, rowsLeft));
    rowsLeft -= columns.numRows();
    return true;
  }

  @Override
  public ColumnarBatch get() {
    return columns;
  }

  @Override
  public CustomTaskMetric[] currentMetricsValues() {
    return Metrics.of(observer);
  }

  @Override
  public void close() throws IOException {
    FileRecords closing = file;
    file = null;
    if (closing != null) {
      closing.close();
    }
  }
}
