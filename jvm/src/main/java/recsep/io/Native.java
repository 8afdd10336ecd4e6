package recsep.io;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;

/** The calls in native.c. The numbers are those of recsep.h. */
final class Native {
  static final int SUMMARIZE = 0;
  static final int SETTLE = 1;
  static final int USE = 2;

  private static final int UNKNOWN_OPTION = 1;
  private static final int BAD_OPTION = 2;
  private static final int STOPPED = 7;
  private static final int ENOENT = 2;

  private Native() {}

  /** One of our own callbacks stopped the read, and knows why. */
  static final class Stopped extends IOException {
    private static final long serialVersionUID = 1;
  }

  private static void fail(int status, int systemError, byte[] text) throws IOException {
    String message = "recsep: " + new String(text, StandardCharsets.UTF_8);
    if (status == UNKNOWN_OPTION || status == BAD_OPTION) {
      throw new IllegalArgumentException(message);
    }
    if (status == STOPPED) {
      throw new Stopped();
    }
    throw systemError == ENOENT ? new FileNotFoundException(message) : new IOException(message);
  }

  static native String optionName(byte[] name);

  static native long open(byte[][] settings, byte[] name, long size, int columns)
      throws IOException;

  static native void close(FileRecords owner, long handle);

  static native boolean next(FileRecords owner, long handle, Batch out, boolean withValues)
      throws IOException;

  static native long count(FileRecords owner, long handle) throws IOException;

  static native int inspect(FileRecords owner, long handle) throws IOException;

  static native byte[] newPart(long start, long end);

  static native void withParts(FileRecords owner, long handle, int step, byte[] parts)
      throws IOException;

  static native void combine(byte[] parts, boolean[] pending);
}
