package recsep.spark;

import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.SparkException;
import recsep.io.Columns;
import recsep.io.FileRecords;
import recsep.io.Options;

/**
 * A header that a declared schema gives other names to. The library would put a later file's
 * columns in the first file's order. But which file is first depends on what a query prunes, and so
 * would the values, which is why all such headers must have one order.
 */
final class RenamedHeader implements Serializable {
  private static final long serialVersionUID = 1;

  private final Reading ofNames;
  private final String firstFile;
  private final ArrayList<String> names;

  private RenamedHeader(Configuration conf, Options declared, Path first) throws IOException {
    ofNames =
        new Reading(
            declared.without("schema").without("columns").without("bad-rows"), Columns.TYPED);
    firstFile = first.toString();
    names = namesIn(conf, first);
  }

  /** That of the scan's first file, or null if it has the schema's names. */
  static RenamedHeader find(Configuration conf, Options declared, Path first) throws IOException {
    RenamedHeader header = new RenamedHeader(conf, declared, first);
    return header.hasInAnyOrder(TableColumns.declaredIn(declared).keySet()) ? null : header;
  }

  private ArrayList<String> namesIn(Configuration conf, Path path) throws IOException {
    try (FileRecords file = ofNames.open(conf, path, null, TaskObserver.QUIET)) {
      return file.fields().stream()
          .map(field -> field.name)
          .collect(Collectors.toCollection(ArrayList::new));
    }
  }

  private boolean hasInAnyOrder(Collection<String> others) {
    TreeSet<String> own = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    own.addAll(names);
    return own.size() == others.size() && own.containsAll(others);
  }

  /** For enforceSchema=false, which asks that the names be checked. */
  IllegalArgumentException refusal() {
    return new IllegalArgumentException(
        "recsep: "
            + firstFile
            + ": the header does not have the schema's names; to read its columns by place, leave"
            + " out enforceSchema");
  }

  void checkOrder(Configuration conf, Path path) {
    List<String> found;
    try {
      found = namesIn(conf, path);
    } catch (IOException metAgainByTheRead) {
      return;
    }
    if (hasInAnyOrder(found)
        && !String.join("\0", found).equalsIgnoreCase(String.join("\0", names))) {
      // Under ignoreCorruptFiles, Spark would pass over any of Java's usual exceptions.
      throw Scala.raise(
          new SparkException(
              "recsep: "
                  + path
                  + ": the header has the names of "
                  + firstFile
                  + " in another order; give the schema those names, and rename the columns"
                  + " afterwards"));
    }
  }
}
