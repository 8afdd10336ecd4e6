package recsep.io;

/** Records, refilled in place. Record i is data[starts[i]] up to data[ends[i]]. */
public final class Batch {
  public int count;
  public byte[] data = {};
  public int[] starts = {};
  public int[] ends = {};

  /** For each of the read's columns, in their order. Those that are not numbers stay empty. */
  public final long[][] numbers;

  public Batch(Columns columns) {
    numbers = new long[columns.names.size()][0];
  }
}
