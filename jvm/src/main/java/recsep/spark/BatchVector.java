package recsep.spark;

import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.apache.spark.unsafe.types.UTF8String;
import recsep.io.Batch;

/** One column of a batch, read in place. */
final class BatchVector extends ColumnVector {
  private final Batch batch;
  private final int place;

  BatchVector(Batch batch, int place, String name) {
    super(Schemas.typeOf(name));
    this.batch = batch;
    this.place = place;
  }

  @Override
  public UTF8String getUTF8String(int row) {
    int start = batch.starts[row];
    return UTF8String.fromBytes(batch.data, start, batch.ends[row] - start);
  }

  @Override
  public byte[] getBinary(int row) {
    return getUTF8String(row).copy().getBytes();
  }

  @Override
  public long getLong(int row) {
    return batch.numbers[place][row];
  }

  @Override
  public boolean hasNull() {
    return false;
  }

  @Override
  public int numNulls() {
    return 0;
  }

  @Override
  public boolean isNullAt(int row) {
    return false;
  }

  @Override
  public void close() {}

  private UnsupportedOperationException wrongType() {
    return new UnsupportedOperationException("this column is of type " + type);
  }

  @Override
  public boolean getBoolean(int row) {
    throw wrongType();
  }

  @Override
  public byte getByte(int row) {
    throw wrongType();
  }

  @Override
  public short getShort(int row) {
    throw wrongType();
  }

  @Override
  public int getInt(int row) {
    throw wrongType();
  }

  @Override
  public float getFloat(int row) {
    throw wrongType();
  }

  @Override
  public double getDouble(int row) {
    throw wrongType();
  }

  @Override
  public Decimal getDecimal(int row, int precision, int scale) {
    throw wrongType();
  }

  @Override
  public ColumnarArray getArray(int row) {
    throw wrongType();
  }

  @Override
  public ColumnarMap getMap(int row) {
    throw wrongType();
  }

  @Override
  public ColumnVector getChild(int ordinal) {
    throw wrongType();
  }
}
