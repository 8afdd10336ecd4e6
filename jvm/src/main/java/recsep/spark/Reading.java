package recsep.spark;

import java.io.IOException;
import java.io.Serializable;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import recsep.io.Columns;
import recsep.io.FileRecords;
import recsep.io.Observer;
import recsep.io.Options;

/** What all the readers of one scan, or of one inference, have in common. */
final class Reading implements Serializable {
  private static final long serialVersionUID = 1;

  /** With no shard, which {@link Cuts} takes care of. */
  final Options options;

  private final Columns columns;

  /** Of a table; or null, for each reader to find its own. */
  private final byte[] description;

  private final ZoneId zone;
  private final ArrayList<String> instants;

  Reading(Options options, Columns columns) {
    this(options, columns, null, null, new ArrayList<>());
  }

  private Reading(
      Options options, Columns columns, byte[] description, ZoneId zone, List<String> instants) {
    this.options = options.without("shard");
    this.columns = columns;
    this.description = description;
    this.zone = zone;
    this.instants = new ArrayList<>(instants);
  }

  Reading with(Options otherOptions, Columns otherColumns) {
    return new Reading(otherOptions, otherColumns, description, zone, instants);
  }

  Reading with(String option, String value) {
    return with(options.with(option, value), columns);
  }

  Reading describedAs(byte[] found) {
    return new Reading(options, columns, found, zone, instants);
  }

  /** The local times of these fields are in that zone. */
  Reading withInstants(List<String> fields, ZoneId in) {
    return new Reading(options, columns, description, in, fields);
  }

  /** `share` is null for the whole file. */
  FileRecords open(Configuration conf, Path path, Cuts.Share share, Observer observer)
      throws IOException {
    boolean isRange = share != null && share.part == null;
    Options all = isRange ? options.copy().add("range", share.start + ":" + share.end) : options;
    FileRecords file = new FileRecords(conf, path, all, columns, observer);
    try {
      if (description != null) {
        file.useDescription(description);
      }
      if (share != null && share.part != null) {
        file.use(share.part);
      }
      for (String field : instants) {
        file.setTimeZone(field, zone);
      }
      return file;
    } catch (IOException | RuntimeException e) {
      file.close();
      throw e;
    }
  }
}
