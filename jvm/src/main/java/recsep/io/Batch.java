package recsep.io;

/** Records, refilled in place. Record i is data[starts[i]] up to data[ends[i]]. */
public final class Batch {
  public int count;
  public byte[] data = {};
  public int[] starts = {};
  public int[] ends = {};
  public long[] offsets = {};
  public long[] numbers = {};
}
