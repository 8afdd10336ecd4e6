package recsep.spark;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.Serializable;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import recsep.io.Columns;
import recsep.io.Field;
import recsep.io.FileRecords;
import recsep.io.FileRecords.Account;
import recsep.io.Observer;
import recsep.io.Options;
import recsep.io.Rows;
import scala.Tuple2;

/** Finds a table's names from its first file, and its types from all of them, in Spark jobs. */
final class Inference {
  private final Cluster cluster;
  private final List<FileStatus> files;
  private final long bytes;

  /** It has a description once {@link #findNames} has found a file to go by. */
  Reading reading;

  /** The names of the columns that {@link #findSchema} found in the rows. */
  final List<String> fieldNames = new ArrayList<>();

  /** That file, or null. */
  Path first;

  private List<Tuple2<URI, Cuts.Share>> splits;

  private interface Look<R> extends Serializable {
    R at(FileRecords file) throws IOException;
  }

  Inference(Cluster cluster, Options options, List<FileStatus> listed) {
    this.cluster = cluster;
    files =
        listed.stream()
            .filter(file -> file.getLen() > 0)
            .sorted(Cuts.BY_NAME)
            .collect(Collectors.toList());
    bytes =
        files.stream()
            .mapToLong(file -> file.getLen() + cluster.settings.filesOpenCostInBytes() / 8)
            .sum();
    reading = new Reading(options, Columns.TYPED);
  }

  private static <R> R look(
      Reading reading, Configuration conf, Path path, Cuts.Share share, Look<R> look)
      throws IOException {
    try (FileRecords file = reading.open(conf, path, share, TaskObserver.QUIET)) {
      return look.at(file);
    }
  }

  private <R> List<R> lookAtAll(Reading how, Look<R> look) throws IOException {
    if (splits == null) {
      long size = cluster.taskSize(bytes);
      Cuts cuts = new Cuts();
      cuts.inspect(cluster, reading, files, size, true);
      splits = new ArrayList<>();
      for (FileStatus file : files) {
        Path path = file.getPath();
        long step = cuts.isSplittable(path) ? size : file.getLen();
        for (long start = 0; start < file.getLen(); start += step) {
          splits.add(
              new Tuple2<>(
                  path.toUri(), cuts.shareOf(path, start, Math.min(step, file.getLen() - start))));
        }
      }
    }
    return cluster.map(
        splits, bytes, (conf, split) -> look(how, conf, new Path(split._1()), split._2(), look));
  }

  void findNames() throws IOException {
    for (int i = 0; first == null && i < files.size(); i++) {
      Path path = files.get(i).getPath();
      byte[] names = look(reading, cluster.conf, path, null, file -> file.describe(Account.NAMES));
      if (names.length > 0) {
        first = path;
        reading = reading.describedAs(names);
      }
    }
  }

  StructType findSchema(SourceOptions options) throws IOException {
    findNames();
    if (first != null) {
      findTypes();
      findFormats(options);
    }
    // Spark's modes add no column.
    boolean showsErrors = options.get("mode") == null || options.get("columns") != null;
    List<Field> fields = fields();
    if (options.keepsBadRows() && !showsErrors) {
      fields.remove(fields.size() - 1);
    }
    fields.stream().filter(field -> field.isInRows).forEach(field -> fieldNames.add(field.name));
    return new StructType(
        fields.stream()
            .map(
                field ->
                    DataTypes.createStructField(
                        field.name, Types.named(field.type, cluster.settings), true))
            .toArray(StructField[]::new));
  }

  private List<Field> fields() throws IOException {
    try (FileRecords file =
        first == null
            ? new FileRecords(reading.options)
            : reading.open(cluster.conf, first, null, TaskObserver.QUIET)) {
      return file.fields();
    }
  }

  private void findTypes() throws IOException {
    try (FileRecords head = reading.open(cluster.conf, first, null, Observer.LOGGING)) {
      if (reading.options.get("infer").equalsIgnoreCase("all")) {
        ByteArrayOutputStream surveys = new ByteArrayOutputStream();
        for (byte[] survey : lookAtAll(reading, file -> file.describe(Account.SURVEY))) {
          surveys.write(survey);
        }
        head.useSurveys(surveys.toByteArray());
      }
      reading = reading.describedAs(head.describe(Account.TABLE));
    }
  }

  // The library infers no format, so Spark's patterns are tried here.

  private void findFormats(SourceOptions options) throws IOException {
    if (reading.options.get("infer").matches("(?i)none|0")
        || reading.options.get("schema") != null) {
      return;
    }
    for (Types type : new Types[] {Types.DATE, Types.TIMESTAMPTZ, Types.TIMESTAMP}) {
      String pattern = options.patternFor(type);
      if (TimePatterns.formatOf(pattern) != null) {
        tryFormat(TimePatterns.declaration(type == Types.DATE, pattern));
      }
    }
    Map<String, Field> declared = TableColumns.declaredIn(reading.options);
    List<String> unfit =
        fields().stream()
            .filter(field -> !declared.containsKey(field.name) && defiesPattern(field, options))
            .map(field -> field.name)
            .collect(Collectors.toList());
    if (!unfit.isEmpty()) {
      reading = reading.with(declaring(unfit, "string"), Columns.TYPED);
    }
  }

  /** Whether the library chose an order of day and month, where a pattern was to say which. */
  private static boolean defiesPattern(Field field, SourceOptions options) {
    Types type = field.type.equals("date") ? Types.DATE : Types.TIMESTAMPTZ;
    return field.declaration.matches("(?s).* '(dmy|mdy)'")
        && TimePatterns.formatOf(options.patternFor(type)) != null;
  }

  /** Declares the columns in which the format leaves no more nulls than plain text does. */
  private void tryFormat(String type) throws IOException {
    Map<String, Field> declared = TableColumns.declaredIn(reading.options);
    List<String> names =
        fields().stream()
            .filter(
                field ->
                    field.type.matches("string|date|timestamp.*")
                        && !declared.containsKey(field.name))
            .filter(field -> field.isInRows)
            .map(field -> field.name)
            .collect(Collectors.toList());
    // The first batch rules out most, and spares the pass over all rows if it rules out all.
    names = fitting(names, type, false);
    names = fitting(names, type, true);
    if (!names.isEmpty()) {
      reading = reading.with(declaring(names, type), Columns.TYPED);
    }
  }

  private Options declaring(List<String> names, String type) {
    String before = reading.options.get("types");
    String more =
        names.stream()
            .map(name -> Field.quoted(name) + " " + type)
            .collect(Collectors.joining(","));
    return reading.options.with("types", before == null ? more : before + "," + more);
  }

  private List<String> fitting(List<String> names, String type, boolean inAllRows)
      throws IOException {
    List<String> kept = new ArrayList<>();
    if (!names.isEmpty()) {
      long[] asText = countValues(names, "string", inAllRows);
      long[] asType = countValues(names, type, inAllRows);
      for (int i = 0; i < names.size(); i++) {
        if (asType[i] == asText[i] && (asType[i] > 0 || !inAllRows)) {
          kept.add(names.get(i));
        }
      }
    }
    return kept;
  }

  private long[] countValues(List<String> names, String type, boolean inAllRows)
      throws IOException {
    String list = names.stream().map(Field::quoted).collect(Collectors.joining(","));
    Reading how =
        reading.with(
            declaring(names, type)
                .with("columns", list)
                .with("bad-rows", "keep")
                .with("chunk-size", "64K"),
            Columns.TYPED);
    int width = names.size();
    Look<long[]> count =
        file -> {
          long[] counts = new long[width];
          Rows rows = new Rows(width);
          for (boolean goesOn = true; goesOn && file.next(rows); goesOn = inAllRows) {
            for (int i = 0; i < width; i++) {
              counts[i] += rows.count - rows.nulls[i];
            }
          }
          return counts;
        };
    List<long[]> parts = inAllRows ? lookAtAll(how, count) : new ArrayList<>();
    long[] total = inAllRows ? new long[width] : look(how, cluster.conf, first, null, count);
    for (long[] part : parts) {
      for (int i = 0; i < width; i++) {
        total[i] += part[i];
      }
    }
    return total;
  }
}
