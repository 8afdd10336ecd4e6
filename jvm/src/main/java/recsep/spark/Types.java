package recsep.spark;

import java.util.Locale;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.CharType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.VarcharType;

/** The types that both Spark and the library have. */
enum Types {
  BOOLEAN(DataTypes.BooleanType, "b", 0),
  TINYINT(DataTypes.ByteType, "c", 1),
  SMALLINT(DataTypes.ShortType, "s", 2),
  INT(DataTypes.IntegerType, "i", 4),
  BIGINT(DataTypes.LongType, "l", 8),
  FLOAT(DataTypes.FloatType, "f", 4),
  DOUBLE(DataTypes.DoubleType, "g", 8),
  DECIMAL(null, null, 16),
  DATE(DataTypes.DateType, "tdD", 4),
  TIMESTAMP(DataTypes.TimestampNTZType, "tsu:", 8),
  TIMESTAMPTZ(DataTypes.TimestampType, "tsu:UTC", 8),
  STRING(DataTypes.StringType, "u", 4),
  BINARY(DataTypes.BinaryType, "z", 4);

  private final DataType inSpark;
  private final String arrowFormat;

  /** The bytes of a value or an offset. A boolean is a bit. */
  final int width;

  Types(DataType inSpark, String arrowFormat, int width) {
    this.inSpark = inSpark;
    this.arrowFormat = arrowFormat;
    this.width = width;
  }

  /** Null for a type that the library lacks. */
  static Types of(DataType type) {
    if (type instanceof StringType || type instanceof CharType || type instanceof VarcharType) {
      return STRING;
    }
    if (type instanceof DecimalType) {
      return ((DecimalType) type).scale() < 0 ? null : DECIMAL;
    }
    for (Types one : values()) {
      if (type.equals(one.inSpark)) {
        return one;
      }
    }
    return null;
  }

  /** As the library names it. */
  static String nameOf(DataType type) {
    return of(type) == DECIMAL ? type.catalogString() : of(type).name().toLowerCase(Locale.ROOT);
  }

  static String arrowFormatOf(DataType type) {
    return of(type) == DECIMAL
        ? "d:" + ((DecimalType) type).precision() + "," + ((DecimalType) type).scale()
        : of(type).arrowFormat;
  }

  /** A time with no offset has the type that spark.sql.timestampType names. */
  static DataType named(String name, SQLConf settings) {
    if (name.startsWith("decimal")) {
      return DataType.fromDDL(name);
    }
    Types type = valueOf(name.toUpperCase(Locale.ROOT));
    return type == TIMESTAMP ? settings.timestampType() : type.inSpark;
  }

  boolean isText() {
    return this == STRING || this == BINARY;
  }
}
