package recsep.spark;

import org.apache.spark.sql.types.DataType;
import org.apache.spark.unsafe.types.UTF8String;
import recsep.io.Batch;

/** The values of a batch of records, or one of its columns of numbers, read in place. */
final class RecordVector extends ReadOnlyVector {
  private final Batch batch;
  private final int place;

  RecordVector(DataType type, Batch batch, int place) {
    super(type);
    this.batch = batch;
    this.place = place;
  }

  @Override
  public UTF8String getUTF8String(int row) {
    int start = batch.starts[row];
    return UTF8String.fromBytes(batch.data, start, batch.ends[row] - start);
  }

  @Override
  public long getLong(int row) {
    return batch.numbers[place][row];
  }

  @Override
  public int numNulls() {
    return 0;
  }

  @Override
  public boolean isNullAt(int row) {
    return false;
  }
}
