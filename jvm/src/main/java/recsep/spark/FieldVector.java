package recsep.spark;

import static org.apache.spark.unsafe.Platform.BYTE_ARRAY_OFFSET;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;
import recsep.io.Rows;

/** One column of a table's rows, read in place. Its type must be that of the library's column. */
final class FieldVector extends ReadOnlyVector {
  private final Rows rows;
  private final int column;
  private final int nullsFrom;
  private int nulls;
  private byte[] validity;
  private byte[] values;
  private byte[] text;

  /** It is null wherever the column `nullsFrom` is. */
  FieldVector(DataType type, Rows rows, int column, int nullsFrom) {
    super(type);
    this.rows = rows;
    this.column = column;
    this.nullsFrom = nullsFrom;
  }

  @Override
  void refresh(int count) {
    nulls = rows.nulls[nullsFrom];
    validity = rows.buffer(nullsFrom, Rows.VALIDITY);
    values = rows.buffer(column, Rows.VALUES);
    text = rows.buffer(column, Rows.TEXT);
  }

  private static boolean bit(byte[] bits, int row) {
    return (bits[row >>> 3] >> (row & 7) & 1) != 0;
  }

  @Override
  public int numNulls() {
    return nulls;
  }

  @Override
  public boolean isNullAt(int row) {
    return nulls != 0 && !bit(validity, row);
  }

  @Override
  public boolean getBoolean(int row) {
    return bit(values, row);
  }

  @Override
  public byte getByte(int row) {
    return values[row];
  }

  @Override
  public short getShort(int row) {
    return Platform.getShort(values, BYTE_ARRAY_OFFSET + (long) row * Short.BYTES);
  }

  @Override
  public int getInt(int row) {
    return Platform.getInt(values, BYTE_ARRAY_OFFSET + (long) row * Integer.BYTES);
  }

  @Override
  public long getLong(int row) {
    return Platform.getLong(values, BYTE_ARRAY_OFFSET + (long) row * Long.BYTES);
  }

  @Override
  public float getFloat(int row) {
    return Platform.getFloat(values, BYTE_ARRAY_OFFSET + (long) row * Float.BYTES);
  }

  @Override
  public double getDouble(int row) {
    return Platform.getDouble(values, BYTE_ARRAY_OFFSET + (long) row * Double.BYTES);
  }

  @Override
  public Decimal getDecimal(int row, int precision, int scale) {
    if (isNullAt(row)) {
      return null;
    }
    long low = getLong(2 * row);
    if (precision <= Decimal.MAX_LONG_DIGITS()) {
      return Decimal.createUnsafe(low, precision, scale);
    }
    byte[] digits =
        ByteBuffer.allocate(2 * Long.BYTES).putLong(getLong(2 * row + 1)).putLong(low).array();
    return Decimal.apply(new BigDecimal(new BigInteger(digits), scale), precision, scale);
  }

  @Override
  public UTF8String getUTF8String(int row) {
    int start = getInt(row);
    return isNullAt(row) ? null : UTF8String.fromBytes(text, start, getInt(row + 1) - start);
  }
}
