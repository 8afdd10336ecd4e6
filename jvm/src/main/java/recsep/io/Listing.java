package recsep.io;

import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.BlockLocation;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.LocatedFileStatus;
import org.apache.hadoop.fs.Path;

/** Answers the library's questions about Hadoop's file systems, as it applies the path rules. */
public final class Listing {
  private final Configuration conf;
  private final List<FileStatus> seen = new ArrayList<>();

  public final List<FileStatus> files = new ArrayList<>();

  /** For each of the files; null where the path did not go on into it. */
  public final List<Members> members = new ArrayList<>();

  private Listing(Configuration conf) {
    this.conf = conf;
  }

  /** The files that a path names. An exact one is never a glob or a list. */
  public static Listing of(Configuration conf, Options options, String path, boolean exact)
      throws IOException {
    if (path.isEmpty()) {
      throw new IllegalArgumentException("recsep: a path is empty");
    }
    Listing listing = new Listing(conf);
    Native.findFiles(options.flattened(), listing, Options.utf8(path), exact);
    return listing;
  }

  /** Null for text, such as a list of URLs, that is no path. */
  private static Path toPath(byte[] text) {
    try {
      return new Path(text.length == 0 ? "." : new String(text, StandardCharsets.UTF_8));
    } catch (IllegalArgumentException noPath) {
      return null;
    }
  }

  private void answer(long question, FileStatus status) throws IOException {
    byte[] name = Options.utf8(status.getPath().getName());
    Native.answer(question, name, status.isDirectory(), status.isSymlink(), seen.size());
    seen.add(status);
  }

  // The library calls the rest. The first two return false where nothing is there.

  private boolean stat(byte[] text, long question) throws IOException {
    Path path = toPath(text);
    if (path == null) {
      return false;
    }
    FileSystem system = path.getFileSystem(conf);
    try {
      answer(question, system.getFileStatus(path));
      return true;
    } catch (FileNotFoundException | IllegalArgumentException absent) {
      return false;
    }
  }

  private boolean list(byte[] text, long question) throws IOException {
    Path path = toPath(text);
    if (path == null) {
      return false;
    }
    FileSystem system = path.getFileSystem(conf);
    if (system instanceof LocalFileSystem) {
      return listLocal(((LocalFileSystem) system).pathToFile(path), question);
    }
    try {
      int depth = system.makeQualified(path).depth();
      for (FileStatus status : system.listStatus(path)) {
        if (status.getPath().depth() == depth) {
          return false; // a file lists itself
        }
        answer(question, status);
      }
      return true;
    } catch (FileNotFoundException absent) {
      return false;
    }
  }

  /** Hadoop's own listing leaves out broken links, and names that Java cannot spell, in silence. */
  private static boolean listLocal(File directory, long question) throws IOException {
    String[] names = directory.list();
    if (names == null && directory.isDirectory()) {
      throw new IOException("recsep: " + directory + ": cannot list");
    }
    for (int i = 0; names != null && i < names.length; i++) {
      Native.answer(question, Options.utf8(names[i]), false, true, 0);
    }
    return names != null;
  }

  private void found(int id, byte[] missing, byte[] glob, int foundLength) throws IOException {
    members.add(glob == null ? null : new Members(glob, foundLength));
    files.add(missing == null ? seen.get(id) : standInFor(missing));
  }

  /** Its task finds that it is missing, and warns. Spark would drop it if it had no bytes. */
  private FileStatus standInFor(byte[] missing) throws IOException {
    Path path = new Path(new String(missing, StandardCharsets.UTF_8));
    FileStatus status =
        new FileStatus(1, false, 1, 1, 0, path.getFileSystem(conf).makeQualified(path));
    return new LocatedFileStatus(status, new BlockLocation[] {new BlockLocation(null, null, 0, 1)});
  }
}
