package recsep.spark;

import static org.apache.spark.unsafe.Platform.BYTE_ARRAY_OFFSET;

import java.io.IOException;
import java.io.Serializable;
import java.math.BigInteger;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.util.DateFormatter;
import org.apache.spark.sql.catalyst.util.TimestampFormatter;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;
import recsep.io.FileWriter;
import recsep.io.Rows;

/** Gathers the rows that Spark hands over one at a time into columns for the library. */
final class RowBuffer {
  private static final int MOST_CELLS = 32 << 10;
  private static final int MOST_TEXT = 256 << 10;

  /** How one column is written. */
  static final class Column implements Serializable {
    private static final long serialVersionUID = 1;

    private final DataType type;
    private final Types kind;

    // The library writes times in one way only, so those with a pattern reach it as text. Spark's
    // formatters refuse letters that mislead, such as the Y of a week's year.
    private final DateFormatter dates;
    private final TimestampFormatter times;

    Column(DataType type, String pattern, ZoneId zone) {
      this.type = type;
      this.kind = Types.of(type);
      dates = pattern != null && kind == Types.DATE ? DateFormatter.apply(pattern, false) : null;
      times =
          pattern != null && kind != Types.DATE
              ? TimestampFormatter.apply(
                  pattern, kind == Types.TIMESTAMPTZ ? zone : ZoneOffset.UTC, false)
              : null;
    }

    private boolean hasPattern() {
      return dates != null || times != null;
    }

    private String format(InternalRow row, int i) {
      return dates != null ? dates.format(row.getInt(i)) : times.format(row.getLong(i));
    }

    private boolean isText() {
      return hasPattern() || kind.isText();
    }

    String arrowFormat() {
      return hasPattern() ? "u" : Types.arrowFormatOf(type);
    }
  }

  private final Column[] columns;
  private final Rows rows;
  private final int[] used;
  private final int capacity;
  private long textSize;

  RowBuffer(Column[] columns) {
    this.columns = columns;
    rows = new Rows(columns.length);
    used = new int[rows.buffers.length];
    capacity = MOST_CELLS / columns.length + 1;
    for (int i = 0; i < columns.length; i++) {
      rows.buffers[place(i, Rows.VALIDITY)] = new byte[(capacity + 7) / 8];
      rows.buffers[place(i, Rows.VALUES)] = new byte[valuesSize(i, capacity)];
    }
    clear();
  }

  private static int place(int column, int buffer) {
    return column * Rows.BUFFERS_PER_COLUMN + buffer;
  }

  private int valuesSize(int column, int count) {
    if (columns[column].isText()) {
      return (count + 1) * Integer.BYTES;
    }
    return columns[column].kind == Types.BOOLEAN
        ? (count + 7) / 8
        : count * columns[column].kind.width;
  }

  private void clear() {
    rows.count = 0;
    textSize = 0;
    Arrays.fill(used, 0);
    for (int i = 0; i < columns.length; i++) {
      Arrays.fill(rows.buffer(i, Rows.VALIDITY), (byte) -1);
      if (columns[i].kind == Types.BOOLEAN) {
        Arrays.fill(rows.buffer(i, Rows.VALUES), (byte) 0);
      }
    }
  }

  /** Returns whether the buffer is now full. */
  boolean add(InternalRow row) {
    int at = rows.count;
    for (int i = 0; i < columns.length; i++) {
      if (row.isNullAt(i)) {
        rows.buffer(i, Rows.VALIDITY)[at >>> 3] &= (byte) ~(1 << (at & 7));
        if (columns[i].isText()) {
          addText(i, UTF8String.EMPTY_UTF8);
        }
      } else if (columns[i].hasPattern()) {
        addText(i, UTF8String.fromString(columns[i].format(row, i)));
      } else {
        addValue(row, i);
      }
    }
    return ++rows.count == capacity || textSize >= MOST_TEXT;
  }

  private void addValue(InternalRow row, int i) {
    int at = rows.count;
    Types kind = columns[i].kind;
    byte[] values = rows.buffer(i, Rows.VALUES);
    long offset = BYTE_ARRAY_OFFSET + (long) at * kind.width;
    switch (kind) {
      case BOOLEAN:
        values[at >>> 3] |= (byte) ((row.getBoolean(i) ? 1 : 0) << (at & 7));
        break;
      case TINYINT:
        values[at] = row.getByte(i);
        break;
      case SMALLINT:
        Platform.putShort(values, offset, row.getShort(i));
        break;
      case INT:
      case DATE:
        Platform.putInt(values, offset, row.getInt(i));
        break;
      case FLOAT:
        Platform.putFloat(values, offset, row.getFloat(i));
        break;
      case DOUBLE:
        Platform.putDouble(values, offset, row.getDouble(i));
        break;
      case DECIMAL:
        putDecimal(values, offset, row, i);
        break;
      case STRING:
        addText(i, row.getUTF8String(i));
        break;
      case BINARY:
        addText(i, UTF8String.fromBytes(row.getBinary(i)));
        break;
      default:
        Platform.putLong(values, offset, row.getLong(i));
    }
  }

  private void putDecimal(byte[] values, long offset, InternalRow row, int i) {
    DecimalType type = (DecimalType) columns[i].type;
    BigInteger digits =
        row.getDecimal(i, type.precision(), type.scale())
            .toJavaBigDecimal()
            .setScale(type.scale())
            .unscaledValue();
    Platform.putLong(values, offset, digits.longValue());
    Platform.putLong(values, offset + Long.BYTES, digits.shiftRight(Long.SIZE).longValue());
  }

  private void addText(int column, UTF8String value) {
    int place = place(column, Rows.TEXT);
    int start = used[place];
    int end = Math.addExact(start, value.numBytes());
    if (end > rows.buffers[place].length) {
      rows.buffers[place] = Arrays.copyOf(rows.buffers[place], end < MOST_TEXT ? 2 * end : end);
    }
    value.writeToMemory(rows.buffers[place], BYTE_ARRAY_OFFSET + (long) start);
    Platform.putInt(
        rows.buffer(column, Rows.VALUES),
        BYTE_ARRAY_OFFSET + (rows.count + 1L) * Integer.BYTES,
        end);
    used[place] = end;
    textSize += value.numBytes();
  }

  void flushTo(FileWriter writer) throws IOException {
    for (int i = 0; i < columns.length; i++) {
      used[place(i, Rows.VALIDITY)] = (rows.count + 7) / 8;
      used[place(i, Rows.VALUES)] = valuesSize(i, rows.count);
    }
    writer.write(rows, used);
    clear();
  }
}
