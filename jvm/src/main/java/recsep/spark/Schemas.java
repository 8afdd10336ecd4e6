package recsep.spark;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.apache.spark.sql.connector.catalog.MetadataColumn;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import recsep.io.Columns;

/** The library's columns, in Spark's terms. */
final class Schemas {
  private Schemas() {}

  /** Spark's names go by any case. */
  static String nameOf(String label) {
    return label.trim().toLowerCase(Locale.ROOT);
  }

  static List<String> namesOf(String[] labels) {
    return Arrays.stream(labels).map(Schemas::nameOf).distinct().collect(Collectors.toList());
  }

  static DataType typeOf(String name) {
    return Columns.isNumber(name) ? DataTypes.LongType : DataTypes.StringType;
  }

  static StructType of(List<String> names) {
    StructType schema = new StructType();
    for (String name : names) {
      schema = schema.add(name, typeOf(name));
    }
    return schema;
  }

  static MetadataColumn asMetadata(String name) {
    return new MetadataColumn() {
      @Override
      public String name() {
        return name;
      }

      @Override
      public DataType dataType() {
        return typeOf(name);
      }
    };
  }
}
