package recsep.spark;

import java.util.List;
import org.apache.spark.sql.ExperimentalMethods;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.Analyzer;
import scala.Option;

/** Adds the rules of format("recsep") to a running session, so that it needs no setting. */
final class SessionRules {
  private SessionRules() {}

  static void addToActiveSession() {
    Option<SparkSession> active = SparkSession.getActiveSession();
    if (active.isDefined()) {
      addTo(active.get());
    }
  }

  static synchronized void addTo(SparkSession session) {
    ExperimentalMethods experimental = session.experimental();
    Object strategies = extended(experimental, "extraStrategies", new ScanStrategy());
    if (strategies != null) {
      Scala.call(experimental, "extraStrategies_$eq", strategies);
    }
    // A file source has no public way to offer a metadata column other than _metadata.
    Analyzer analyzer = session.sessionState().analyzer();
    try {
      extendField(analyzer, "extendedResolutionRules", new HiddenColumns.Resolution());
      extendField(analyzer, "extendedCheckRules", new HiddenColumns.Check());
    } catch (ReflectiveOperationException | RuntimeException e) {
      HiddenColumns.warnOfLack(e);
    }
  }

  private static void extendField(Object owner, String name, Object rule)
      throws ReflectiveOperationException {
    Object rules = extended(owner, name, rule);
    if (rules != null) {
      Scala.setField(owner, name, rules);
    }
  }

  /** Null if the rules have one of its class already. */
  private static Object extended(Object owner, String getter, Object rule) {
    List<Object> rules = Scala.list(Scala.call(owner, getter));
    if (rules.stream().anyMatch(rule.getClass()::isInstance)) {
      return null;
    }
    rules.add(rule);
    return Scala.seq(rules);
  }
}
