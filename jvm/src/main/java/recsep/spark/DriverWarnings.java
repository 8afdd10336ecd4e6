package recsep.spark;

import java.util.ArrayList;
import java.util.List;
import org.apache.spark.SparkContext;
import org.apache.spark.util.AccumulatorV2;
import recsep.io.Observer;

/** Carries the tasks' warnings to the driver's log, where the user is looking. */
final class DriverWarnings extends AccumulatorV2<String, List<String>> {
  private static final long serialVersionUID = 1;
  private static final int MOST = 20;

  private final ArrayList<String> warnings = new ArrayList<>();

  static DriverWarnings on(SparkContext context) {
    DriverWarnings made = new DriverWarnings();
    context.register(made);
    return made;
  }

  @Override
  public synchronized boolean isZero() {
    return warnings.isEmpty();
  }

  @Override
  public synchronized DriverWarnings copy() {
    DriverWarnings copy = new DriverWarnings();
    copy.warnings.addAll(warnings);
    return copy;
  }

  @Override
  public synchronized void reset() {
    warnings.clear();
  }

  @Override
  public synchronized void add(String warning) {
    if (warnings.size() < MOST) {
      warnings.add(warning);
    }
  }

  @Override
  public synchronized void merge(AccumulatorV2<String, List<String>> other) {
    for (String warning : other.value()) {
      if (warnings.size() < MOST) {
        add(warning);
        Observer.LOGGING.warn(
            warnings.size() < MOST ? warning : warning + " (later warnings are not shown)");
      }
    }
  }

  @Override
  public synchronized List<String> value() {
    return new ArrayList<>(warnings);
  }
}
