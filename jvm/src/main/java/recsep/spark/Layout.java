package recsep.spark;

import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import org.apache.hadoop.fs.Path;
import recsep.io.FileRecords;

/** How the columns that a scan needs come out of a reader. */
interface Layout extends Serializable {
  /** Refills the vectors, and returns the number of rows, or -1 at the end. */
  interface Refill {
    int next() throws IOException;
  }

  /** Adds a vector for each column. */
  Refill begin(FileRecords file, Path path, List<ReadOnlyVector> vectors) throws IOException;
}
