package recsep.io;

import java.util.Arrays;

/** A table's columns in Arrow's layout, refilled in place. */
public final class Rows {
  public static final int VALIDITY = 0;

  /** For text, these are its offsets. */
  public static final int VALUES = 1;

  public static final int TEXT = 2;
  public static final int BUFFERS_PER_COLUMN = 3;

  public int count;
  public final byte[][] buffers;

  /** For each column that was read. One that has none has no validity either. */
  public final int[] nulls;

  public Rows(int width) {
    buffers = new byte[width * BUFFERS_PER_COLUMN][];
    Arrays.fill(buffers, new byte[0]);
    nulls = new int[width];
  }

  public byte[] buffer(int column, int which) {
    return buffers[column * BUFFERS_PER_COLUMN + which];
  }
}
