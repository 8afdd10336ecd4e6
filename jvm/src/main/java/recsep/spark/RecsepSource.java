package recsep.spark;

import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import org.apache.spark.sql.SQLContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.datasources.DataSource;
import org.apache.spark.sql.execution.streaming.Source;
import org.apache.spark.sql.sources.StreamSourceProvider;
import org.apache.spark.sql.types.StructType;
import scala.Option;
import scala.Tuple2;
import scala.collection.immutable.Map;

/**
 * format("recsep"). A stream is Spark's own stream of files, which asks any format but its `text`
 * for a schema. Records need none, so this supplies theirs.
 */
public final class RecsepSource extends RecsepFormat implements StreamSourceProvider {
  private static final int SCHEMA_ARGUMENT = 3;
  private static final int OPTIONS_ARGUMENT = 6;

  public RecsepSource() {}

  @Override
  public Tuple2<String, StructType> sourceSchema(
      SQLContext context, Option<StructType> schema, String provider, Map<String, String> options) {
    DataSource.SourceInfo info = files(context.sparkSession(), schema, options).sourceInfo();
    return new Tuple2<>(info.name(), info.schema());
  }

  @Override
  public Source createSource(
      SQLContext context,
      String metadataPath,
      Option<StructType> schema,
      String provider,
      Map<String, String> options) {
    return files(context.sparkSession(), schema, options).createSource(metadataPath);
  }

  private static DataSource files(
      SparkSession session, Option<StructType> given, Map<String, String> options) {
    SessionRules.addTo(session);
    StructType schema = given.isDefined() ? given.get() : null;
    SourceOptions parsed = new SourceOptions(options, null, session.sessionState().conf());
    if (schema == null && !parsed.isTable) {
      schema = RecordColumns.schemaOf(parsed.get("columns"));
    }
    // The later arguments differ between versions of Spark, and have defaults.
    Constructor<?> constructor = DataSource.class.getConstructors()[0];
    Object[] arguments = new Object[constructor.getParameterCount()];
    arguments[0] = session;
    arguments[1] = RecsepFormat.class.getName();
    for (int i = 2; i < arguments.length; i++) {
      arguments[i] = Scala.call(DataSource.class, "apply$default$" + (i + 1));
    }
    arguments[SCHEMA_ARGUMENT] = Option.apply(schema);
    arguments[OPTIONS_ARGUMENT] = options;
    try {
      parsed.toRead();
      return (DataSource) constructor.newInstance(arguments);
    } catch (InvocationTargetException e) {
      throw Scala.raise(e.getCause());
    } catch (ReflectiveOperationException | IOException e) {
      throw Scala.raise(e);
    }
  }
}
