package recsep.io;

import java.io.IOException;
import java.io.OutputStream;
import java.util.List;

/** The library's writer, on a stream that it does not close. */
public final class FileWriter {
  private final OutputStream stream;
  private long handle;

  /**
   * Writes for `options` to read. `fields` has each column's name and then its Arrow format, and is
   * empty for records.
   */
  public FileWriter(
      OutputStream stream, String name, Options options, String codec, List<String> fields)
      throws IOException {
    this.stream = stream;
    if (fields.stream().anyMatch(text -> text.indexOf(0) >= 0)) {
      throw new IllegalArgumentException("recsep: a column's name holds a NUL; rename it");
    }
    byte[] joined = Options.utf8(String.join("\0", fields));
    handle =
        Native.beginWrite(
            stream,
            options.flattened(),
            Options.utf8(codec),
            Options.utf8(name),
            fields.size() / 2,
            joined);
  }

  /** What ends the name of a file in this codec. Throws if there is no such codec. */
  public static String extensionOf(String codec) {
    NativeLibrary.load();
    return Native.extension(Options.utf8(codec));
  }

  /** `used` has the bytes that count in each buffer. Records are one column of text. */
  public synchronized void write(Rows rows, int[] used) throws IOException {
    if (handle == 0) {
      throw new IOException("this writer is closed");
    }
    Native.writeRows(stream, handle, rows.count, rows.buffers, used);
  }

  /** Frees the writer. Unless `isWhole`, it writes nothing more. A second call does nothing. */
  public synchronized void end(boolean isWhole) throws IOException {
    long ending = handle;
    handle = 0;
    if (ending != 0) {
      Native.endWrite(stream, ending, isWhole);
    }
  }
}
