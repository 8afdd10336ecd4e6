package recsep.spark;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import recsep.io.Batch;
import recsep.io.Columns;
import recsep.io.Field;
import recsep.io.FileRecords;
import recsep.io.Options;
import recsep.io.Rows;

/** The columns of a table: its fields, and those that the library adds. */
final class TableColumns implements Layout {
  static final String ERROR = "_error";
  private static final String RECORD = "_value";
  private static final String PATH = "_path";
  private static final long serialVersionUID = 1;

  private final StructType required;

  /** The names in the schema that are no fields. */
  private final ArrayList<String> added = new ArrayList<>();

  private final String corruptColumn;
  private final boolean keepsBadRows;

  /** What the library is asked for, each with its place. */
  private final LinkedHashMap<String, Integer> places = new LinkedHashMap<>();

  /** `found` has the names that the files themselves are known to have. */
  TableColumns(SourceOptions options, StructType schema, StructType required, List<String> found) {
    this.required = required;
    this.corruptColumn = options.corruptColumn;
    this.keepsBadRows = options.keepsBadRows();
    for (StructField field : schema.fields()) {
      if (isAdded(field.name(), options) && !found.contains(field.name())) {
        added.add(field.name());
      }
    }
    for (String name : required.fieldNames()) {
      if (isAdded(name, corruptColumn) || isAdded(name, ERROR)) {
        if (keepsBadRows) {
          ask(ERROR);
          ask(name.equals(ERROR) ? ERROR : RECORD);
        }
      } else if (!isAdded(name, PATH)) {
        ask(name);
      }
    }
  }

  private static boolean isAdded(String name, SourceOptions options) {
    return name.equals(ERROR)
        || name.equals(options.corruptColumn)
        || (name.startsWith("_") && Columns.allNames().contains(name.substring(1)));
  }

  private boolean isAdded(String name, String which) {
    return name.equals(which) && added.contains(name);
  }

  private void ask(String name) {
    places.putIfAbsent(name, places.size());
  }

  /** The read of just these columns. It takes one that knows all the fields. */
  Reading narrow(Reading whole) {
    Options rest = whole.options.without("columns");
    if (places.isEmpty()) {
      return whole.with(rest, Columns.NONE);
    }
    String list = places.keySet().stream().map(Field::quoted).collect(Collectors.joining(","));
    return whole.with(rest.add("columns", list), Columns.TYPED);
  }

  /** The fields whose local times are to become instants. */
  List<String> instantsIn(StructType schema) {
    return Arrays.stream(schema.fields())
        .filter(field -> Types.of(field.dataType()) == Types.TIMESTAMPTZ)
        .map(StructField::name)
        .collect(Collectors.toList());
  }

  /** The library's options under a schema that Spark has been given, or has stored. */
  Options declare(SourceOptions options, StructType schema) throws IOException {
    Options all = options.toRead().with("infer", "none");
    boolean isChoice = all.get("columns") != null;
    if (isChoice && all.get("schema") != null) {
      return all;
    }
    Map<String, Field> typed = declaredIn(all);
    List<String> declarations = new ArrayList<>();
    for (StructField field : schema.fields()) {
      if (!added.contains(field.name())) {
        Field own = typed.remove(field.name());
        declarations.add(
            own != null && agree(own, field.dataType())
                ? own.declaration
                : declarationOf(field, options));
      }
    }
    if (isChoice) {
      typed.values().forEach(other -> declarations.add(other.declaration));
    }
    all = all.without("types");
    return declarations.isEmpty()
        ? all
        : all.with(isChoice ? "types" : "schema", String.join(",", declarations));
  }

  /** What the options `schema` and `types` say of each name. They may give it a format. */
  static Map<String, Field> declaredIn(Options options) throws IOException {
    Map<String, Field> typed = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    String list = options.get(options.get("schema") != null ? "schema" : "types");
    if (list != null) {
      try (FileRecords parsed =
          new FileRecords(new Options().add("separator", ",").add("schema", list))) {
        parsed.fields().forEach(field -> typed.put(field.name, field));
      }
    }
    return typed;
  }

  private static boolean agree(Field field, DataType type) {
    return field.type.equals(Types.nameOf(type))
        || (field.type.equals("timestamp") && Types.of(type) == Types.TIMESTAMPTZ);
  }

  private static String declarationOf(StructField field, SourceOptions options) {
    Types type = Types.of(field.dataType());
    boolean isMoment = type == Types.DATE || type == Types.TIMESTAMP || type == Types.TIMESTAMPTZ;
    return Field.quoted(field.name())
        + " "
        + (isMoment
            ? TimePatterns.declaration(type == Types.DATE, options.patternFor(type))
            : Types.nameOf(field.dataType()));
  }

  @Override
  public Refill begin(FileRecords file, Path path, List<ReadOnlyVector> vectors)
      throws IOException {
    Rows rows = new Rows(places.size());
    List<Field> fields = places.isEmpty() ? null : file.fields();
    String mismatch = null;
    for (StructField field : required.fields()) {
      String name = field.name();
      boolean isCorrupt = isAdded(name, corruptColumn) && !name.equals(ERROR);
      Integer place = isCorrupt && !keepsBadRows ? null : places.get(isCorrupt ? RECORD : name);
      String type = place == null ? "string" : fields.get(place).type;
      if (!type.equals(Types.nameOf(field.dataType()))) {
        mismatch =
            String.format(
                Locale.ROOT,
                "the column \"%s\" is read as %s, but the schema says %s",
                name,
                type,
                field.dataType().catalogString());
      }
      vectors.add(
          isAdded(name, PATH)
              ? new PathVector(field.dataType(), path, file::member)
              : place == null
                  ? new ConstantVector(field.dataType(), null)
                  : new FieldVector(
                      field.dataType(), rows, place, isCorrupt ? places.get(ERROR) : place));
    }
    Batch counted = new Batch(Columns.NONE);
    String fault = mismatch;
    return () -> {
      boolean more = places.isEmpty() ? file.next(counted) : file.next(rows);
      // A file with no rows has no types to disagree with.
      if (more && fault != null) {
        throw new IllegalArgumentException("recsep: " + fault);
      }
      return !more ? -1 : places.isEmpty() ? counted.count : rows.count;
    };
  }
}
