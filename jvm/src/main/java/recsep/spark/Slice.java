package recsep.spark;

import java.io.IOException;
import java.io.Serializable;
import java.net.URI;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import recsep.io.Columns;
import recsep.io.FileRecords;
import recsep.io.Observer;
import recsep.io.Options;
import recsep.io.Tasks;

/** Stored bytes of one file. */
final class Slice implements Serializable {
  private static final long serialVersionUID = 1;

  final URI file;
  final long fileLength;
  final Tasks.Kind kind;
  final long start;
  final long end;

  /** From the first pass, if the file needs one. */
  byte[] part;

  Slice(FileStatus status, Tasks.Kind kind, long start, long end) {
    this.file = status.getPath().toUri();
    this.fileLength = status.getLen();
    this.kind = kind;
    this.start = start;
    this.end = end;
  }

  FileRecords openFile(Configuration conf, Options options, Columns columns, Observer observer)
      throws IOException {
    return new FileRecords(conf, new Path(file), fileLength, options, columns, observer);
  }

  FileRecords open(Configuration conf, Options options, Columns columns, Observer observer)
      throws IOException {
    Options ranged =
        kind == Tasks.Kind.RANGE ? options.copy().add("range", start + ":" + end) : options;
    FileRecords records = openFile(conf, ranged, columns, observer);
    try {
      if (part != null) {
        records.use(part);
      }
      return records;
    } catch (IOException | RuntimeException e) {
      records.close();
      throw e;
    }
  }
}
