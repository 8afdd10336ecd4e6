package recsep.spark;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.GlobFilter;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.PathFilter;
import org.apache.hadoop.mapred.FileInputFormat;
import org.apache.hadoop.mapred.JobConf;

/** Lists paths on any Hadoop file system, by the rules that the library has for local ones. */
final class Listing {
  private final Configuration conf;
  private final boolean recursive;
  private final PathFilter filter;
  private final List<FileStatus> files = new ArrayList<>();

  Listing(Configuration conf, boolean recursive, String nameGlob) throws IOException {
    this.conf = conf;
    this.recursive = recursive;
    this.filter = nameGlob == null ? path -> true : new GlobFilter(nameGlob);
  }

  List<FileStatus> of(List<String> paths) throws IOException {
    for (String text : paths) {
      if (addAsTyped(new Path(text))) {
        continue;
      }
      JobConf list = new JobConf(false);
      list.setWorkingDirectory(FileSystem.get(conf).getWorkingDirectory());
      FileInputFormat.setInputPaths(list, text);
      for (Path path : FileInputFormat.getInputPaths(list)) {
        if (!addAsTyped(path)) {
          addGlob(path);
        }
      }
    }
    return files;
  }

  private boolean addAsTyped(Path path) throws IOException {
    FileSystem system = path.getFileSystem(conf);
    FileStatus status;
    try {
      status = system.getFileStatus(path);
    } catch (FileNotFoundException | IllegalArgumentException notAsTyped) {
      return false;
    }
    add(system, status, true);
    return true;
  }

  private void addGlob(Path pattern) throws IOException {
    FileSystem system = pattern.getFileSystem(conf);
    FileStatus[] matches = system.globStatus(pattern);
    List<String> typed = Arrays.asList(pattern.toString().split("/"));
    boolean any = false;
    for (FileStatus match : matches == null ? new FileStatus[0] : matches) {
      String[] names = match.getPath().toUri().getPath().split("/");
      if (Arrays.stream(names).noneMatch(name -> isHidden(name) && !typed.contains(name))) {
        any = true;
        add(system, match, true);
      }
    }
    if (!any) {
      throw new FileNotFoundException("recsep: no file matches " + pattern);
    }
  }

  private void add(FileSystem system, FileStatus status, boolean named) throws IOException {
    if (!status.isDirectory()) {
      if (filter.accept(status.getPath())) {
        files.add(status);
      }
      return;
    }
    if (!named && !recursive) {
      throw new IOException(
          "recsep: " + status.getPath() + " is a subdirectory; set recursiveFileLookup to read it");
    }
    FileStatus[] entries = system.listStatus(status.getPath(), path -> !isHidden(path.getName()));
    Arrays.sort(entries);
    for (FileStatus entry : entries) {
      add(system, entry, false);
    }
  }

  private static boolean isHidden(String name) {
    return name.startsWith("_") || name.startsWith(".") || name.endsWith("._COPYING_");
  }
}
