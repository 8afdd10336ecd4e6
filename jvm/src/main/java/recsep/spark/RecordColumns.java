package recsep.spark;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.sources.StringContains;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import recsep.io.Batch;
import recsep.io.Columns;
import recsep.io.FileRecords;
import recsep.io.Options;

/** The columns of records: the value, and the path, offset and number. */
final class RecordColumns implements Layout {
  private static final long serialVersionUID = 1;

  final Columns columns;
  private final StructType required;

  /** The name in the schema of a lone column of text, which is the value; or null. */
  private final String valueName;

  RecordColumns(StructType required, String valueName) {
    this.required = required;
    this.valueName = valueName;
    List<String> names = new ArrayList<>();
    for (String label : required.fieldNames()) {
      names.add(roleOf(label));
    }
    columns = new Columns(names);
  }

  /** Spark's names go by any case. */
  private static String nameOf(String label) {
    return label.trim().toLowerCase(Locale.ROOT);
  }

  private String roleOf(String label) {
    return label.equals(valueName) ? Columns.VALUE : nameOf(label);
  }

  /** Throws if there is no such column. */
  static DataType typeOf(String name) {
    return Columns.isNumber(name) ? DataTypes.LongType : DataTypes.StringType;
  }

  /** For the option `columns`, which may be null. */
  static StructType schemaOf(String columns) {
    String[] labels = (columns == null ? Columns.VALUE : columns).split(",");
    return new StructType(
        Arrays.stream(labels)
            .map(RecordColumns::nameOf)
            .distinct()
            .map(name -> DataTypes.createStructField(name, typeOf(name), true))
            .toArray(StructField[]::new));
  }

  /** As in Spark's text source, it may have any name, unless `columns` chose it by name. */
  static String loneText(StructType schema, boolean byName) {
    StructField[] shown = HiddenColumns.without(schema).fields();
    return !byName && shown.length == 1 && Types.of(shown[0].dataType()).isText()
        ? shown[0].name()
        : null;
  }

  /**
   * Whether this is a schema of records. Names such as `number` stand for a record's columns only
   * if `columns` chose them, since a table may have them too.
   */
  static boolean suit(StructType schema, boolean byName) {
    StructField[] shown = HiddenColumns.without(schema).fields();
    return byName
        ? Arrays.stream(shown).allMatch(RecordColumns::isOfRecords)
        : shown.length == 0 || loneText(schema, false) != null;
  }

  private static boolean isOfRecords(StructField field) {
    String name = nameOf(field.name());
    Types type = Types.of(field.dataType());
    return Columns.allNames().contains(name)
        && (name.equals(Columns.VALUE) ? type.isText() : type == Types.of(typeOf(name)));
  }

  /** Has the library drop the records that Spark's filters would. Spark still applies them. */
  Options withFilters(Options options, List<Filter> filters) {
    Options all = options.copy();
    for (Filter filter : filters) {
      if (filter instanceof StringContains && !options.isSet("ignore-case")) {
        StringContains contains = (StringContains) filter;
        // U+FFFD may stand for bytes of the query's that were lost on the way to a Java string.
        if (roleOf(contains.attribute()).equals(Columns.VALUE)
            && contains.value().indexOf('\uFFFD') < 0) {
          all.add("contains", contains.value());
        }
      }
    }
    return all;
  }

  /** Adds a vector for each column of the batch. */
  void addVectors(Batch batch, Path path, Supplier<String> member, List<ReadOnlyVector> vectors) {
    for (int i = 0; i < required.size(); i++) {
      DataType type = required.fields()[i].dataType();
      vectors.add(
          columns.names.get(i).equals(Columns.PATH)
              ? new PathVector(type, path, member)
              : new RecordVector(type, batch, i));
    }
  }

  @Override
  public Refill begin(FileRecords file, Path path, List<ReadOnlyVector> vectors) {
    Batch batch = new Batch(columns);
    addVectors(batch, path, file::member, vectors);
    return () -> file.next(batch) ? batch.count : -1;
  }
}
