package recsep.spark;

import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.unsafe.types.UTF8String;

/** One value in every row. The calls that fill Spark's own such vector differ between versions. */
class ConstantVector extends ReadOnlyVector {
  Object value;
  private int rows;

  /** The value is in Catalyst's form, or null. */
  ConstantVector(DataType type, Object value) {
    super(type);
    this.value = value;
  }

  @Override
  void refresh(int count) {
    rows = count;
  }

  @Override
  public int numNulls() {
    return value == null ? rows : 0;
  }

  @Override
  public boolean isNullAt(int row) {
    return value == null;
  }

  @Override
  public boolean getBoolean(int row) {
    return (Boolean) value;
  }

  @Override
  public byte getByte(int row) {
    return (Byte) value;
  }

  @Override
  public short getShort(int row) {
    return (Short) value;
  }

  @Override
  public int getInt(int row) {
    return (Integer) value;
  }

  @Override
  public long getLong(int row) {
    return (Long) value;
  }

  @Override
  public float getFloat(int row) {
    return (Float) value;
  }

  @Override
  public double getDouble(int row) {
    return (Double) value;
  }

  @Override
  public Decimal getDecimal(int row, int precision, int scale) {
    return (Decimal) value;
  }

  @Override
  public UTF8String getUTF8String(int row) {
    return (UTF8String) value;
  }

  @Override
  public byte[] getBinary(int row) {
    return (byte[]) value;
  }
}
