package recsep.io;

import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The library's plans for a cluster, which recsep.h describes. */
public final class Tasks {
  private Tasks() {}

  /** The start and the end of what the option `shard` takes of each of the files. */
  public static long[] shares(Options options, long[] sizes) throws IOException {
    return Native.planShard(options.flattened(), sizes);
  }

  /** The parts of one file, during its first pass. */
  public static final class Parts implements Serializable {
    private static final long serialVersionUID = 1;

    private final int size;
    private final byte[] bytes;

    /** The parts lie between consecutive edges. */
    public Parts(long[] edges) {
      NativeLibrary.load();
      size = Native.newPart(0, 0).length;
      bytes = new byte[size * (edges.length - 1)];
      for (int i = 0; i + 1 < edges.length; i++) {
        set(i, Native.newPart(edges[i], edges[i + 1]));
      }
    }

    /** The tasks of a round, each as its first part and its count. */
    public List<int[]> tasks(int round) {
      int[] flat = Native.planPass(bytes, round);
      List<int[]> tasks = new ArrayList<>();
      for (int i = 0; i < flat.length; i += 2) {
        tasks.add(Arrays.copyOfRange(flat, i, i + 2));
      }
      return tasks;
    }

    public byte[] get(int first, int count) {
      return Arrays.copyOfRange(bytes, first * size, (first + count) * size);
    }

    public void set(int first, byte[] parts) {
      System.arraycopy(parts, 0, bytes, first * size, parts.length);
    }
  }
}
