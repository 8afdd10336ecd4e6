package recsep.spark;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.OptionalLong;
import org.apache.hadoop.fs.FileStatus;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Statistics;
import org.apache.spark.sql.connector.read.SupportsReportStatistics;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.util.SerializableConfiguration;

final class RecsepScan implements Batch, SupportsReportStatistics {
  private final RecsepTable table;
  private final Query query;
  private final List<Filter> filters;
  private final DriverWarnings warnings;
  private InputPartition[] partitions;

  RecsepScan(RecsepTable table, Query query, List<Filter> filters) {
    this.table = table;
    this.query = query;
    this.filters = filters;
    this.warnings = DriverWarnings.on(table.context);
  }

  @Override
  public StructType readSchema() {
    return query.schema();
  }

  @Override
  public String description() {
    return "PushedFilters: "
        + filters
        + (query.counts > 0 ? ", PushedCount" : "")
        + (query.limit == Long.MAX_VALUE ? "" : ", PushedLimit: " + query.limit);
  }

  @Override
  public Batch toBatch() {
    return this;
  }

  /**
   * Saying so up front keeps Spark from planning partitions, and a first pass, just to ask each.
   */
  @Override
  public ColumnarSupportMode columnarSupportMode() {
    return ColumnarSupportMode.SUPPORTED;
  }

  @Override
  public synchronized InputPartition[] planInputPartitions() {
    try {
      if (partitions == null) {
        partitions = new Planner(table, query, warnings).plan();
      }
      return partitions;
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
  }

  @Override
  public PartitionReaderFactory createReaderFactory() {
    return new Factory(query, table.sharedConf(), warnings);
  }

  @Override
  public CustomMetric[] supportedCustomMetrics() {
    return new CustomMetric[] {new Metrics.Skipped(), new Metrics.Truncated()};
  }

  @Override
  public Statistics estimateStatistics() {
    long stored = table.files.stream().mapToLong(FileStatus::getLen).sum();
    long size = (long) (stored * SQLConf.get().fileCompressionFactor());
    return new Statistics() {
      @Override
      public OptionalLong sizeInBytes() {
        return OptionalLong.of(size);
      }

      @Override
      public OptionalLong numRows() {
        return OptionalLong.empty();
      }
    };
  }

  private static final class Factory implements PartitionReaderFactory {
    private static final long serialVersionUID = 1;

    private final Query query;
    private final Broadcast<SerializableConfiguration> conf;
    private final DriverWarnings warnings;

    Factory(Query query, Broadcast<SerializableConfiguration> conf, DriverWarnings warnings) {
      this.query = query;
      this.conf = conf;
      this.warnings = warnings;
    }

    @Override
    public boolean supportColumnarReads(InputPartition partition) {
      return true;
    }

    @Override
    public PartitionReader<ColumnarBatch> createColumnarReader(InputPartition partition) {
      List<Slice> slices = ((Planner.Partition) partition).slices;
      return new SliceReader(query, slices, conf.value().value(), new TaskObserver(warnings));
    }

    @Override
    public PartitionReader<InternalRow> createReader(InputPartition partition) {
      throw new UnsupportedOperationException("recsep gives columns, not rows");
    }
  }
}
