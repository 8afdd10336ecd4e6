package recsep.spark;

import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import recsep.io.Columns;
import recsep.io.Options;

/** What each task of a scan is to give. */
final class Query implements Serializable {
  private static final long serialVersionUID = 1;

  /** With no shard, which the slices take care of. */
  final Options options;

  final Columns columns;

  /** If not 0, a task gives one row, which holds its count this many times. */
  final int counts;

  final long limit;

  Query(Options options, List<String> columns, int counts, long limit) {
    this.options = options.without("shard");
    this.columns = new Columns(columns);
    this.counts = counts;
    this.limit = limit;
  }

  StructType schema() {
    StructType schema = Schemas.of(columns.names);
    for (int i = 0; i < counts; i++) {
      schema = schema.add("count" + i, DataTypes.LongType);
    }
    return schema;
  }
}
