package recsep.io;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;

/** The calls in src/main/c. */
final class Native {
  private Native() {}

  /** One of our own callbacks stopped the read, and knows why. */
  static final class Stopped extends IOException {
    private static final long serialVersionUID = 1;
  }

  private static void fail(byte[] text, boolean misused, boolean stopped, boolean missing)
      throws IOException {
    String message = "recsep: " + new String(text, StandardCharsets.UTF_8);
    if (misused) {
      throw new IllegalArgumentException(message);
    }
    if (stopped) {
      throw new Stopped();
    }
    throw missing ? new FileNotFoundException(message) : new IOException(message);
  }

  static native void check(byte[][] settings) throws IOException;

  static native String optionName(byte[] name);

  static native boolean optionRepeats(byte[] name);

  static native boolean optionIsForTables(byte[] name);

  static native boolean isSet(byte[][] settings, byte[] name);

  static native boolean choosesRule(byte[][] settings);

  static native boolean choosesTable(byte[][] settings);

  static native String columnName(int column);

  static native boolean columnIsNumber(byte[] name);

  static native void findFiles(byte[][] settings, Listing listing, byte[] path, boolean exact)
      throws IOException;

  static native void answer(long question, byte[] name, boolean isDirectory, boolean isLink, int id)
      throws IOException;

  static native long open(
      byte[][] settings, byte[] name, long size, byte[] columns, boolean text, boolean keys)
      throws IOException;

  static native void chooseMembers(FileRecords owner, long handle, byte[] glob, int foundLength)
      throws IOException;

  static native void close(FileRecords owner, long handle);

  static native boolean next(FileRecords owner, long handle, Batch out) throws IOException;

  static native int inspect(FileRecords owner, long handle) throws IOException;

  static native void withParts(FileRecords owner, long handle, boolean use, byte[] parts)
      throws IOException;

  static native byte[] describe(FileRecords owner, long handle, int account) throws IOException;

  static native void useDescription(
      FileRecords owner, long handle, boolean areSurveys, byte[] bytes) throws IOException;

  static native byte[][] declarations(FileRecords owner, long handle) throws IOException;

  static native void setTimeZone(FileRecords owner, long handle, byte[] field, long[] rules)
      throws IOException;

  static native int nextRows(FileRecords owner, long handle, byte[][] buffers, int[] nulls)
      throws IOException;

  static native String extension(byte[] codec);

  static native long beginWrite(
      OutputStream to, byte[][] settings, byte[] codec, byte[] name, int width, byte[] fields)
      throws IOException;

  static native void writeRows(OutputStream to, long handle, int rows, byte[][] buffers, int[] used)
      throws IOException;

  static native void endWrite(OutputStream to, long handle, boolean isWhole) throws IOException;

  static native long[] planShard(byte[][] settings, long[] sizes) throws IOException;

  static native byte[] newPart(long start, long end);

  static native int[] planPass(byte[] parts, int round);
}
