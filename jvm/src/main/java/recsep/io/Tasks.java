package recsep.io;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The library's plans for a cluster, which recsep.h describes. */
public final class Tasks {
  private static final int SLICE_FIELDS = 5;

  private Tasks() {}

  /** As in recsep.h. */
  public enum Kind {
    FILE,
    RANGE,
    PART,
    BEFORE
  }

  /** Takes the slices in order. */
  public interface Receiver {
    void take(Kind kind, int task, int file, long start, long end);
  }

  /** How large tasks may be. */
  public static final class Sizes {
    private final long mostBytes;
    private final long openCost;
    private final int fewestTasks;

    public Sizes(long mostBytes, long openCost, int fewestTasks) {
      this.mostBytes = Math.max(1, mostBytes);
      this.openCost = Math.max(0, openCost);
      this.fewestTasks = fewestTasks;
    }
  }

  /** With null for `splittings`, this names the files that need them. */
  public static void plan(
      Options options, Sizes sizes, long[] files, int[] splittings, Receiver receiver)
      throws IOException {
    long[] flat =
        Native.planTasks(
            options.flattened(),
            sizes.mostBytes,
            sizes.openCost,
            sizes.fewestTasks,
            files,
            splittings);
    for (int i = 0; i < flat.length; i += SLICE_FIELDS) {
      Kind kind = Kind.values()[(int) flat[i]];
      receiver.take(kind, (int) flat[i + 1], (int) flat[i + 2], flat[i + 3], flat[i + 4]);
    }
  }

  /** The parts of one file, during its first pass. */
  public static final class Parts {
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
