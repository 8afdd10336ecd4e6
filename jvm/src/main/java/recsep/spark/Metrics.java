package recsep.spark;

import org.apache.spark.sql.connector.metric.CustomSumMetric;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;

/** The figures that a scan shows in Spark's UI. Public only for Spark to construct. */
public final class Metrics {
  private static final String SKIPPED = "skippedRecords";
  private static final String TRUNCATED = "truncatedRecords";

  private Metrics() {}

  public static final class Skipped extends CustomSumMetric {
    public Skipped() {}

    @Override
    public String name() {
      return SKIPPED;
    }

    @Override
    public String description() {
      return "skipped records";
    }
  }

  public static final class Truncated extends CustomSumMetric {
    public Truncated() {}

    @Override
    public String name() {
      return TRUNCATED;
    }

    @Override
    public String description() {
      return "truncated records";
    }
  }

  static CustomTaskMetric[] of(TaskObserver observer) {
    return new CustomTaskMetric[] {
      figure(SKIPPED, observer.skipped), figure(TRUNCATED, observer.truncated)
    };
  }

  private static CustomTaskMetric figure(String name, long value) {
    return new CustomTaskMetric() {
      @Override
      public String name() {
        return name;
      }

      @Override
      public long value() {
        return value;
      }
    };
  }
}
