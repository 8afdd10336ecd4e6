package recsep.spark;

import java.util.List;
import java.util.Locale;
import org.apache.spark.sql.connector.catalog.MetadataColumn;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import recsep.io.FileRecords;

/** The columns of a record. */
enum Column {
  VALUE(DataTypes.StringType, FileRecords.VALUES),
  PATH(DataTypes.StringType, 0),
  OFFSET(DataTypes.LongType, FileRecords.OFFSETS),
  NUMBER(DataTypes.LongType, FileRecords.NUMBERS);

  final DataType type;
  private final int request;

  Column(DataType type, int request) {
    this.type = type;
    this.request = request;
  }

  String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  static Column of(String label) {
    for (Column column : values()) {
      if (column.label().equalsIgnoreCase(label.trim())) {
        return column;
      }
    }
    throw new IllegalArgumentException(
        "recsep: the columns are value, path, offset and number, not \"" + label + "\"");
  }

  static StructType schemaOf(List<Column> columns) {
    StructType schema = new StructType();
    for (Column column : columns) {
      schema = schema.add(column.label(), column.type);
    }
    return schema;
  }

  static int requestFor(List<Column> columns) {
    int request = columns.stream().mapToInt(column -> column.request).reduce(0, (a, b) -> a | b);
    return request == 0 ? FileRecords.COUNT_ONLY : request;
  }

  MetadataColumn asMetadata() {
    return new MetadataColumn() {
      @Override
      public String name() {
        return label();
      }

      @Override
      public DataType dataType() {
        return type;
      }
    };
  }
}
