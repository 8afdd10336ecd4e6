package recsep.spark;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.aggregate.AggregateFunc;
import org.apache.spark.sql.connector.expressions.aggregate.Aggregation;
import org.apache.spark.sql.connector.expressions.aggregate.Count;
import org.apache.spark.sql.connector.expressions.aggregate.CountStar;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.SupportsPushDownAggregates;
import org.apache.spark.sql.connector.read.SupportsPushDownFilters;
import org.apache.spark.sql.connector.read.SupportsPushDownLimit;
import org.apache.spark.sql.connector.read.SupportsPushDownRequiredColumns;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.sources.IsNotNull;
import org.apache.spark.sql.sources.StringContains;
import org.apache.spark.sql.types.StructType;
import recsep.io.Columns;
import recsep.io.Options;

/** Takes over the parts of a query that the library does faster. */
final class Pushdown
    implements SupportsPushDownRequiredColumns,
        SupportsPushDownFilters,
        SupportsPushDownAggregates,
        SupportsPushDownLimit {
  private final RecsepTable table;
  private final Options options;
  private final List<Filter> pushed = new ArrayList<>();
  private List<String> columns;
  private int counts;
  private long limit = Long.MAX_VALUE;

  Pushdown(RecsepTable table) {
    this.table = table;
    this.options = table.options.copy();
    this.columns = table.columns;
  }

  @Override
  public void pruneColumns(StructType required) {
    columns = Schemas.namesOf(required.fieldNames());
  }

  @Override
  public Filter[] pushFilters(Filter[] filters) {
    List<Filter> left = new ArrayList<>();
    for (Filter filter : filters) {
      (filter instanceof IsNotNull || takeContains(filter) ? pushed : left).add(filter);
    }
    return left.toArray(new Filter[0]);
  }

  private boolean takeContains(Filter filter) {
    if (!(filter instanceof StringContains) || options.isSet("ignore-case")) {
      return false;
    }
    StringContains contains = (StringContains) filter;
    // U+FFFD may stand for bytes of the query's that were lost on the way to a Java string.
    if (!Schemas.nameOf(contains.attribute()).equals(Columns.VALUE)
        || contains.value().indexOf('\uFFFD') >= 0) {
      return false;
    }
    options.add("contains", contains.value());
    return true;
  }

  @Override
  public Filter[] pushedFilters() {
    return pushed.toArray(new Filter[0]);
  }

  @Override
  public boolean pushAggregation(Aggregation aggregation) {
    AggregateFunc[] functions = aggregation.aggregateExpressions();
    if (aggregation.groupByExpressions().length == 0
        && Arrays.stream(functions).allMatch(Pushdown::countsRows)) {
      counts = functions.length;
    }
    return counts > 0;
  }

  /** No column is ever null. */
  private static boolean countsRows(AggregateFunc function) {
    return function instanceof CountStar
        || function instanceof Count
            && !((Count) function).isDistinct()
            && ((Count) function).column() instanceof NamedReference;
  }

  @Override
  public boolean pushLimit(int rows) {
    limit = rows;
    return true;
  }

  @Override
  public Scan build() {
    List<String> read = counts > 0 ? new ArrayList<>() : columns;
    return new RecsepScan(table, new Query(options, read, counts, limit), pushed);
  }
}
