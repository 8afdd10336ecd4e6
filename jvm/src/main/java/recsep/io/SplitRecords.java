package recsep.io;

import java.io.Closeable;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;

/** A split's records, one at a time, as Hadoop's keys and values. */
public final class SplitRecords implements Closeable {
  private final FileRecords file;
  private final long start;
  private final long length;
  private final Batch batch = new Batch(Columns.KEYED);
  private int next;
  private long lastEnd;
  private boolean closed;

  public SplitRecords(Configuration conf, FileSplit split, Observer observer) throws IOException {
    start = split.getStart();
    length = split.getLength();
    file = Splits.open(conf, split.getPath(), start, length, Columns.KEYED, observer);
  }

  private boolean hasNext() throws IOException {
    if (next < batch.count) {
      return true;
    }
    next = 0;
    return file.next(batch);
  }

  public boolean next(LongWritable key, Text value) throws IOException {
    if (!hasNext()) {
      return false;
    }
    int i = next++;
    key.set(batch.numbers[0][i]);
    value.set(batch.data, batch.starts[i], batch.ends[i] - batch.starts[i]);
    lastEnd = key.get() + value.getLength();
    return true;
  }

  /** The key of the next record, which Hive takes for its row's offset; then the place reached. */
  public long position() throws IOException {
    if (!closed && hasNext()) {
      return batch.numbers[0][next];
    }
    return Math.max(lastEnd, start + file.bytesDone());
  }

  public float progress() {
    return length == 0 ? 0 : Math.min(1, (float) file.bytesDone() / length);
  }

  @Override
  public void close() throws IOException {
    closed = true;
    file.close();
  }
}
