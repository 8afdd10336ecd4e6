package recsep.io;

import java.util.Arrays;
import java.util.stream.IntStream;

/** The parts of one file, during the first pass that recsep.h describes. */
public final class Parts {
  private final boolean[] pending;
  private final int size;
  private byte[] bytes;

  /** The parts lie between consecutive edges. */
  public Parts(long[] edges) {
    NativeLibrary.load();
    pending = new boolean[edges.length - 1];
    size = Native.newPart(0, 0).length;
    bytes = new byte[size * pending.length];
    for (int i = 0; i < pending.length; i++) {
      set(i, Native.newPart(edges[i], edges[i + 1]));
    }
  }

  /** Returns the places of the parts that are still pending. */
  public int[] combine() {
    Native.combine(bytes, pending);
    return IntStream.range(0, pending.length).filter(i -> pending[i]).toArray();
  }

  public byte[] get(int i) {
    return Arrays.copyOfRange(bytes, i * size, (i + 1) * size);
  }

  public void set(int i, byte[] part) {
    System.arraycopy(part, 0, bytes, i * size, size);
  }

  public byte[] getAll() {
    return bytes;
  }

  public void setAll(byte[] parts) {
    bytes = parts;
  }
}
