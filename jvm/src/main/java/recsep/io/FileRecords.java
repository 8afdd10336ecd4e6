package recsep.io;

import java.io.Closeable;
import java.io.EOFException;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.charset.StandardCharsets;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.ChecksumException;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.util.functional.FutureIO;

/** The library's reader, on one file of a Hadoop file system. */
public final class FileRecords implements Closeable {
  private static final int LARGEST_READ = 256 << 10;

  // What stands for a size, as in records.c.
  private static final int LOCAL = -1;
  private static final int FAILED = -1;
  private static final int MISSING = -2;
  private static final int CORRUPT = -3;

  /** As in recsep.h. */
  public enum Splitting {
    NEVER,
    FREELY,
    AFTER_FIRST_PASS
  }

  /** What recsep_describe_names, recsep_survey and recsep_describe_table give. */
  public enum Account {
    NAMES,
    SURVEY,
    TABLE
  }

  private interface Action {
    void run() throws IOException;
  }

  private interface Call<T> {
    T run() throws IOException;
  }

  private final FileSystem system;
  private final Path path;
  private final FileStatus status;
  private final Observer observer;
  private final boolean local;
  private long handle;
  private FSDataInputStream stream;
  private byte[] stored = {};
  private Exception failure;
  private String member = "";
  private volatile long bytesDone;
  private long skipped;
  private long truncated;

  /** It asks for the file's length afresh: one from a listing may by now end in mid-record. */
  public FileRecords(
      Configuration conf, Path path, Options options, Columns columns, Observer observer)
      throws IOException {
    this.system = path.getFileSystem(conf);
    this.path = path;
    this.observer = observer;
    File file = uncheckedLocalFile();
    this.local = file != null;
    this.status = local ? null : statusIfAny();
    long size = local ? LOCAL : status == null ? MISSING : status.getLen();
    byte[] name = Options.utf8(local ? file.getAbsolutePath() : path.toString());
    handle =
        Native.open(options.flattened(), name, size, columns.joined(), columns.text, columns.keys);
  }

  /** A reader of no file, which knows only what a table's options say of its columns. */
  public FileRecords(Options options) throws IOException {
    system = null;
    path = null;
    status = null;
    observer = Observer.LOGGING;
    local = false;
    handle = Native.open(options.flattened(), null, 0, Columns.TYPED.joined(), false, false);
  }

  private FileStatus statusIfAny() throws IOException {
    try {
      return system.getFileStatus(path);
    } catch (FileNotFoundException e) {
      failure = e;
      return null;
    }
  }

  /** The library reads a local file by itself, unless Hadoop has a checksum to verify. */
  private File uncheckedLocalFile() {
    if (!(system instanceof LocalFileSystem)) {
      return null;
    }
    LocalFileSystem files = (LocalFileSystem) system;
    File file = files.pathToFile(path);
    return file.isFile() && !files.pathToFile(files.getChecksumFile(path)).exists() ? file : null;
  }

  public void choose(Members members) throws IOException {
    run(() -> Native.chooseMembers(this, handle, members.glob, members.foundLength));
  }

  /** What the last records' path has after the file's own: in an archive, "/" and the member's. */
  public String member() {
    return member;
  }

  /** Returns false at the end. */
  public boolean next(Batch batch) throws IOException {
    batch.count = 0;
    return call(() -> Native.next(this, handle, batch));
  }

  /** For {@link Columns#TYPED}. Returns false at the end. */
  public boolean next(Rows rows) throws IOException {
    rows.count = call(() -> Native.nextRows(this, handle, rows.buffers, rows.nulls));
    return rows.count >= 0;
  }

  public byte[] describe(Account account) throws IOException {
    return call(() -> Native.describe(this, handle, account.ordinal()));
  }

  public void useDescription(byte[] description) throws IOException {
    run(() -> Native.useDescription(this, handle, false, description));
  }

  public void useSurveys(byte[] surveys) throws IOException {
    run(() -> Native.useDescription(this, handle, true, surveys));
  }

  public List<Field> fields() throws IOException {
    byte[][] texts = call(() -> Native.declarations(this, handle));
    List<Field> fields = new ArrayList<>();
    for (int i = 0; i < texts.length; i += 4) {
      fields.add(new Field(texts[i], texts[i + 1], texts[i + 2], texts[i + 3].length > 0));
    }
    return fields;
  }

  /** All fields of one reader must have the same zone. */
  public void setTimeZone(String field, ZoneId zone) throws IOException {
    run(() -> Native.setTimeZone(this, handle, Options.utf8(field), TimeZones.rulesOf(zone)));
  }

  public Splitting inspect() throws IOException {
    return Splitting.values()[call(() -> Native.inspect(this, handle))];
  }

  /** Does a task of the first pass, and returns its parts as they then are. */
  public byte[] runPass(byte[] parts) throws IOException {
    return withParts(false, parts);
  }

  public void use(byte[] part) throws IOException {
    withParts(true, part);
  }

  /** Stored bytes behind the records so far. */
  public long bytesDone() {
    return bytesDone;
  }

  @Override
  public synchronized void close() throws IOException {
    long closing = handle;
    handle = 0;
    try {
      if (closing != 0) {
        Native.close(this, closing);
      }
    } finally {
      if (stream != null) {
        stream.close();
        stream = null;
      }
    }
  }

  private byte[] withParts(boolean use, byte[] parts) throws IOException {
    byte[] changed = parts.clone();
    run(() -> Native.withParts(this, handle, use, changed));
    return changed;
  }

  private void run(Action action) throws IOException {
    call(
        () -> {
          action.run();
          return null;
        });
  }

  private synchronized <T> T call(Call<T> call) throws IOException {
    if (handle == 0) {
      throw new IOException("the reader of " + path + " is closed");
    }
    try {
      return call.run();
    } catch (Native.Stopped stopped) {
      if (failure instanceof RuntimeException) {
        throw (RuntimeException) failure;
      }
      throw failure == null ? stopped : (IOException) failure;
    } catch (IOException fault) {
      // Hadoop's own exception says more of a file that is missing or corrupt.
      throw failure instanceof IOException ? (IOException) failure : fault;
    }
  }

  // The library calls the rest. A failure waits until the records before it are out.

  private int readStored(long offset, int capacity) {
    try {
      int wanted = Math.min(capacity, LARGEST_READ);
      if (stored.length < wanted) {
        stored = new byte[wanted];
      }
      if (stream == null) {
        // With the status, an object store need not be asked for it again.
        stream = FutureIO.awaitFuture(system.openFile(path).withFileStatus(status).build());
      }
      if (stream.getPos() != offset) {
        stream.seek(offset);
      }
      return Math.max(stream.read(stored, 0, wanted), 0);
    } catch (IOException | RuntimeException e) {
      failure = failure == null ? e : failure;
      boolean isCorrupt = e instanceof ChecksumException || e instanceof EOFException;
      return e instanceof FileNotFoundException ? MISSING : isCorrupt ? CORRUPT : FAILED;
    }
  }

  private boolean goesOn() {
    try {
      observer.checkAlive();
    } catch (RuntimeException e) {
      failure = e;
      return false;
    }
    if (Thread.currentThread().isInterrupted()) {
      failure = new InterruptedIOException("interrupted while reading " + path);
      return false;
    }
    return true;
  }

  private void enterMember(byte[] text) {
    member = new String(text, StandardCharsets.UTF_8);
  }

  private void warn(byte[] text) {
    observer.warn(new String(text, StandardCharsets.UTF_8));
  }

  @SuppressWarnings("deprecation") // Spark and MapReduce take their input sizes from these figures
  private void report(long bytes, long skippedNow, long truncatedNow) {
    if (local && bytes > bytesDone) {
      Class<? extends FileSystem> raw = ((LocalFileSystem) system).getRaw().getClass();
      FileSystem.getStatistics("file", raw).incrementBytesRead(bytes - bytesDone);
    }
    bytesDone = bytes;
    if (skippedNow > skipped || truncatedNow > truncated) {
      observer.count(skippedNow - skipped, truncatedNow - truncated);
    }
    skipped = skippedNow;
    truncated = truncatedNow;
  }
}
