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

  public SplitRecords(Configuration conf, FileSplit split, Observer observer) throws IOException {
    start = split.getStart();
    length = split.getLength();
    file = Splits.open(conf, split.getPath(), start, length, Columns.KEYED, observer);
  }

  public boolean next(LongWritable key, Text value) throws IOException {
    if (next == batch.count) {
      next = 0;
      if (!file.next(batch)) {
        return false;
      }
    }
    int i = next++;
    key.set(batch.numbers[0][i]);
    value.set(batch.data, batch.starts[i], batch.ends[i] - batch.starts[i]);
    return true;
  }

  public long position() {
    return start + file.bytesDone();
  }

  public float progress() {
    return length == 0 ? 0 : Math.min(1, (float) file.bytesDone() / length);
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
