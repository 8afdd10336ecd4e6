package recsep.spark;

import org.apache.spark.TaskContext;
import recsep.io.Observer;

/** Ties a read to its Spark task. */
final class TaskObserver implements Observer {
  private final DriverWarnings warnings;
  long skipped;
  long truncated;

  TaskObserver(DriverWarnings warnings) {
    this.warnings = warnings;
  }

  @Override
  public void warn(String text) {
    warnings.add(text);
  }

  @Override
  public void count(long moreSkipped, long moreTruncated) {
    skipped += moreSkipped;
    truncated += moreTruncated;
  }

  @Override
  public void checkAlive() {
    if (TaskContext.get() != null) {
      TaskContext.get().killTaskIfInterrupted();
    }
  }
}
