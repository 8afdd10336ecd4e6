package recsep.spark;

import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.GlobalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.ReturnAnswer;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import org.apache.spark.sql.execution.datasources.FileSourceStrategy$;
import scala.collection.immutable.Seq;

/**
 * Has Spark plan a scan of our files as it would any other, and puts a {@link RecsepExec} above.
 */
final class ScanStrategy extends SparkStrategy {
  private static final TreeNodeTag<Boolean> UNDER_LIMIT = new TreeNodeTag<>("recsep.underLimit");

  @Override
  public Seq<SparkPlan> apply(LogicalPlan plan) {
    markLimit(plan);
    LogicalPlan leaf = plan;
    while (leaf instanceof Project || leaf instanceof Filter) {
      leaf = leaf instanceof Project ? ((Project) leaf).child() : ((Filter) leaf).child();
    }
    List<SparkPlan> planned = new ArrayList<>();
    if (Relations.of(leaf, RecsepFormat.class) != null) {
      boolean stopsEarly = leaf.getTagValue(UNDER_LIMIT).isDefined();
      for (SparkPlan stock :
          Scala.<SparkPlan>list(Scala.call(FileSourceStrategy$.MODULE$, "apply", plan))) {
        planned.add(
            stock.transformUp(
                Scala.<SparkPlan>everywhere(
                    node ->
                        node instanceof FileSourceScanExec
                            ? new RecsepExec(node, stopsEarly)
                            : node)));
      }
    }
    return Scala.seq(planned);
  }

  /** Plans are made from the top down, so the limit is seen before its scan. */
  private static void markLimit(LogicalPlan plan) {
    LogicalPlan node = plan instanceof ReturnAnswer ? ((ReturnAnswer) plan).child() : plan;
    node = node instanceof GlobalLimit ? ((GlobalLimit) node).child() : node;
    if (node instanceof LocalLimit) {
      node = ((LocalLimit) node).child();
      while (node instanceof Project) {
        node = ((Project) node).child();
      }
      if (Relations.of(node, RecsepFormat.class) != null) {
        node.setTagValue(UNDER_LIMIT, true);
      }
    }
  }
}
