package recsep.spark;

import java.io.Serializable;
import org.apache.spark.TaskContext;
import org.apache.spark.util.AccumulatorV2;
import recsep.io.Observer;

/** Ties a read to its Spark task. */
final class TaskObserver implements Observer, Serializable {
  /** For a look ahead, whose warnings the read itself will give. */
  static final TaskObserver QUIET = new TaskObserver(null, null, null);

  private static final long serialVersionUID = 1;

  private final DriverWarnings warnings;
  private final AccumulatorV2<Long, ?> skipped;
  private final AccumulatorV2<Long, ?> truncated;

  /** Any of them may be null. */
  TaskObserver(
      DriverWarnings warnings, AccumulatorV2<Long, ?> skipped, AccumulatorV2<Long, ?> truncated) {
    this.warnings = warnings;
    this.skipped = skipped;
    this.truncated = truncated;
  }

  @Override
  public void warn(String text) {
    if (warnings != null) {
      warnings.add(text);
    }
  }

  @Override
  public void count(long moreSkipped, long moreTruncated) {
    if (skipped != null) {
      skipped.add(moreSkipped);
      truncated.add(moreTruncated);
    }
  }

  @Override
  public void checkAlive() {
    if (TaskContext.get() != null) {
      TaskContext.get().killTaskIfInterrupted();
    }
  }
}
