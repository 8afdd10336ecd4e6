package recsep.spark;

import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.types.StructType;

/** The leaves of a logical plan that read files. */
final class Relations {
  private Relations() {}

  /** Null unless the node reads files in such a format. */
  static HadoopFsRelation of(LogicalPlan node, Class<?> format) {
    Object relation = node instanceof LogicalRelation ? ((LogicalRelation) node).relation() : null;
    return relation instanceof HadoopFsRelation
            && format.isInstance(((HadoopFsRelation) relation).fileFormat())
        ? (HadoopFsRelation) relation
        : null;
  }

  /** A copy of such a node, with the same output. */
  static LogicalPlan with(LogicalPlan node, FileFormat format, StructType schema) {
    HadoopFsRelation old = of(node, FileFormat.class);
    Object[] arguments = Scala.argumentsOf(node);
    arguments[0] =
        old.copy(
            old.location(),
            old.partitionSchema(),
            schema,
            old.bucketSpec(),
            format,
            old.options(),
            old.sparkSession());
    return node.makeCopy(arguments);
  }
}
