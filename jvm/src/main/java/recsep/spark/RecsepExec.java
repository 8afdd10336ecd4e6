package recsep.spark;

import java.util.Collections;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.trees.TreeNode;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.collection.immutable.Map;
import scala.collection.immutable.Seq;

/**
 * Stands right above Spark's own scan of our files. It passes the rows through, shows our metrics,
 * and starts the scan under a {@link ScanPlan}. Public only for Spark to copy.
 */
public final class RecsepExec extends SparkPlan {
  private static final long serialVersionUID = 1;

  private final SparkPlan child;
  private final boolean stopsEarly;
  private Map<String, SQLMetric> metrics;

  public RecsepExec(SparkPlan child, boolean stopsEarly) {
    this.child = child;
    this.stopsEarly = stopsEarly;
  }

  @Override
  public synchronized Map<String, SQLMetric> metrics() {
    if (metrics == null) {
      metrics =
          new Map.Map2<>(
              "skippedRecords", SQLMetrics.createMetric(sparkContext(), "skipped records"),
              "truncatedRecords", SQLMetrics.createMetric(sparkContext(), "truncated records"));
    }
    return metrics;
  }

  private ScanPlan plan() {
    SparkPlan leaf = child;
    while (!(leaf instanceof FileSourceScanExec) && Scala.list(leaf, "children").size() == 1) {
      leaf = Scala.<SparkPlan>list(leaf, "children").get(0);
    }
    FileSourceScanExec scan = leaf instanceof FileSourceScanExec ? (FileSourceScanExec) leaf : null;
    return new ScanPlan(
        scan, stopsEarly, longMetric("skippedRecords"), longMetric("truncatedRecords"));
  }

  @Override
  public RDD<InternalRow> doExecute() {
    return plan().during(child::execute);
  }

  @Override
  public RDD<ColumnarBatch> doExecuteColumnar() {
    return plan().during(child::executeColumnar);
  }

  @Override
  public boolean supportsColumnar() {
    return child.supportsColumnar();
  }

  @Override
  public Seq<Attribute> output() {
    return Scala.seq(Scala.list(child, "output"));
  }

  @Override
  public Partitioning outputPartitioning() {
    return child.outputPartitioning();
  }

  @Override
  public Seq<SortOrder> outputOrdering() {
    return Scala.seq(Scala.list(child, "outputOrdering"));
  }

  @Override
  public Seq<SparkPlan> children() {
    return Scala.seq(Collections.singletonList(child));
  }

  @Override
  public SparkPlan withNewChildrenInternal(scala.collection.IndexedSeq<SparkPlan> children) {
    return new RecsepExec(Scala.<SparkPlan>list(children).get(0), stopsEarly);
  }

  /** For Scala 2.13, where the erased type of the result is TreeNode too. */
  public TreeNode<?> withNewChildrenInternal(
      scala.collection.immutable.IndexedSeq<SparkPlan> children) {
    return new RecsepExec(Scala.<SparkPlan>list(children).get(0), stopsEarly);
  }

  @Override
  public String simpleString(int mostFields) {
    return stopsEarly ? "Recsep under a limit" : "Recsep";
  }

  // The rest is what a case class has.

  @Override
  public int productArity() {
    return 2;
  }

  @Override
  public Object productElement(int place) {
    return place == 0 ? child : stopsEarly;
  }

  @Override
  public boolean canEqual(Object other) {
    return other instanceof RecsepExec;
  }

  @Override
  public boolean equals(Object other) {
    return canEqual(other)
        && ((RecsepExec) other).child.equals(child)
        && ((RecsepExec) other).stopsEarly == stopsEarly;
  }

  @Override
  public int hashCode() {
    return child.hashCode();
  }
}
