package recsep.spark;

import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarMap;

/** What our vectors share. They hold nothing that needs closing. */
abstract class ReadOnlyVector extends ColumnVector {
  ReadOnlyVector(DataType type) {
    super(type);
  }

  /** Called for each new batch. */
  void refresh(int count) {}

  @Override
  public boolean hasNull() {
    return numNulls() > 0;
  }

  @Override
  public byte[] getBinary(int row) {
    return isNullAt(row) ? null : getUTF8String(row).copy().getBytes();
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
