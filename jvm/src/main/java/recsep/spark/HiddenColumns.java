package recsep.spark;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.MetadataAttribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.View;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import recsep.io.Columns;
import recsep.io.Observer;
import scala.runtime.AbstractFunction1;
import scala.runtime.BoxedUnit;

/**
 * The metadata columns, such as `number`, which appear when they are selected by name. They join a
 * relation's list of such columns. Spark adds them to its output when one is named, and they then
 * become part of its schema.
 */
final class HiddenColumns {
  private static final AtomicBoolean WARNED = new AtomicBoolean();

  /** Spark's own mark would not do: it stays on a column that is selected, and then written. */
  private static final String MARK = "recsep.hidden";

  private static final Metadata HIDDEN = new MetadataBuilder().putBoolean(MARK, true).build();

  private HiddenColumns() {}

  static StructType without(StructType schema) {
    return new StructType(
        Arrays.stream(schema.fields())
            .filter(field -> !field.metadata().contains(MARK))
            .toArray(StructField[]::new));
  }

  static void warnOfLack(Exception cause) {
    if (!WARNED.getAndSet(true)) {
      Observer.LOGGING.warn(
          "this Spark allows no metadata columns, so name path, offset and number in the option columns: "
              + cause);
    }
  }

  /** Sees each analyzed plan, even the one during whose analysis the rules were added. */
  static final class Check extends AbstractFunction1<LogicalPlan, BoxedUnit> {
    @Override
    public BoxedUnit apply(LogicalPlan plan) {
      plan.foreach(
          node -> {
            offer(node);
            return null;
          });
      return BoxedUnit.UNIT;
    }
  }

  static final class Resolution extends Rule<LogicalPlan> {
    @Override
    public LogicalPlan apply(LogicalPlan plan) {
      return plan.resolveOperatorsUp(
          Scala.<LogicalPlan>everywhere(
              node -> namesOne(node) ? openViews(node) : addToSchema(offer(node))));
    }
  }

  private static LogicalPlan offer(LogicalPlan node) {
    HadoopFsRelation relation = Relations.of(node, RecsepFormat.class);
    // A catalog table declares the columns that it wants.
    if (relation == null
        || node.isStreaming()
        || ((LogicalRelation) node).catalogTable().isDefined()) {
      return node;
    }
    List<Attribute> offered = Scala.list(node, "metadataOutput");
    if (offered.size() == 1 && !node.outputSet().contains(offered.get(0))) {
      SourceOptions options =
          new SourceOptions(relation.options(), relation.dataSchema(), node.conf());
      List<String> names = new ArrayList<>(Columns.allNames());
      if (!options.isTable
          && RecordColumns.loneText(relation.dataSchema(), options.get("columns") != null)
              != null) {
        names.remove(Columns.VALUE);
      }
      for (String name : names) {
        addUnlessTaken(
            offered, relation, options.isTable ? "_" + name : name, RecordColumns.typeOf(name));
      }
      if (options.keepsBadRows()) {
        addUnlessTaken(offered, relation, TableColumns.ERROR, DataTypes.StringType);
      }
      try {
        Scala.setField(node, "metadataOutput", Scala.seq(offered));
      } catch (ReflectiveOperationException e) {
        warnOfLack(e);
      }
    }
    return node;
  }

  private static void addUnlessTaken(
      List<Attribute> offered, HadoopFsRelation relation, String name, DataType type) {
    if (Arrays.stream(relation.schema().fieldNames()).noneMatch(name::equalsIgnoreCase)) {
      offered.add(MetadataAttribute.apply(name, type, true));
    }
  }

  private static LogicalPlan addToSchema(LogicalPlan node) {
    HadoopFsRelation relation = Relations.of(node, RecsepFormat.class);
    if (relation == null) {
      return node;
    }
    StructType schema = relation.dataSchema();
    List<String> known = Arrays.asList(relation.schema().fieldNames());
    for (Attribute column : Scala.<Attribute>list(node, "output")) {
      if (!known.contains(column.name()) && !(column.dataType() instanceof StructType)) {
        schema = schema.add(new StructField(column.name(), column.dataType(), true, HIDDEN));
      }
    }
    return schema == relation.dataSchema()
        ? node
        : Relations.with(node, relation.fileFormat(), schema);
  }

  private static boolean namesOne(LogicalPlan node) {
    return !node.resolved()
        && node.childrenResolved()
        && Scala.<Expression>list(node, "expressions").stream()
            .anyMatch(expression -> expression.exists(part -> isNameOfOne(part)));
  }

  private static boolean isNameOfOne(Expression part) {
    return part instanceof UnresolvedAttribute
        && ((UnresolvedAttribute) part)
            .name()
            .matches("(?i)(.*\\.)?(_?(value|path|offset|number)|_error|_metadata(\\..*)?)");
  }

  /** A view hides metadata columns, so one that is only our relation gives way to it. */
  private static LogicalPlan openViews(LogicalPlan node) {
    return node.resolveOperatorsUp(
        Scala.<LogicalPlan>everywhere(
            below ->
                below instanceof View
                        && ((View) below).isTempView()
                        && Relations.of(((View) below).child(), RecsepFormat.class) != null
                    ? offer(((View) below).child())
                    : below));
  }
}
