package recsep.test;

import org.apache.spark.TaskContext;
import org.apache.spark.sql.api.java.UDF2;

/** Gives its first argument, but fails a task's first attempt when that equals the second. */
public final class FailOnce implements UDF2<Long, Long, Long> {
  private static final long serialVersionUID = 1;

  public FailOnce() {}

  @Override
  public Long call(Long value, Long fatal) {
    if (value.equals(fatal) && TaskContext.get().attemptNumber() == 0) {
      throw new IllegalStateException("this task fails once, at " + value);
    }
    return value;
  }
}
