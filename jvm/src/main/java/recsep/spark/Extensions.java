package recsep.spark;

import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.text.TextFileFormat;
import scala.runtime.BoxedUnit;

/** For the setting spark.sql.extensions: recsep then reads for Spark's own `text` source. */
public final class Extensions implements SparkSessionExtensionsProvider {
  public Extensions() {}

  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    extensions.injectOptimizerRule(session -> new ReadTextWithRecsep());
    return BoxedUnit.UNIT;
  }

  private static final class ReadTextWithRecsep extends Rule<LogicalPlan> {
    private static final String ENABLED = "spark.recsep.enabled";

    @Override
    public LogicalPlan apply(LogicalPlan plan) {
      return plan.transformUp(Scala.<LogicalPlan>everywhere(this::swap));
    }

    private LogicalPlan swap(LogicalPlan node) {
      HadoopFsRelation relation = Relations.of(node, TextFileFormat.class);
      return relation != null && isEnabled() && TextFormat.reproduces(relation, node.isStreaming())
          ? Relations.with(
              node, new TextFormat((TextFileFormat) relation.fileFormat()), relation.dataSchema())
          : node;
    }

    private boolean isEnabled() {
      String value = conf().getConfString(ENABLED, "true").trim();
      if (!value.matches("(?i)true|false")) {
        throw new IllegalArgumentException(ENABLED + " takes true or false, not \"" + value + "\"");
      }
      return Boolean.parseBoolean(value);
    }
  }
}
