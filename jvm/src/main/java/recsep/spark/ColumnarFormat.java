package recsep.spark;

import java.io.IOException;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.sources.DataSourceRegister;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.types.StructType;
import scala.Function1;
import scala.Option;
import scala.collection.Iterator;
import scala.collection.immutable.Map;

/** What our two formats share. Each method that takes a Seq is here twice; see {@link Scala}. */
public abstract class ColumnarFormat implements FileFormat, DataSourceRegister {
  ColumnarFormat() {}

  abstract Option<StructType> infer(
      SparkSession session, Map<String, String> options, List<FileStatus> files) throws IOException;

  abstract SplitReader.Opener opener(
      Cluster cluster,
      StructType schema,
      StructType required,
      List<Filter> filters,
      Map<String, String> options)
      throws IOException;

  @Override
  public String shortName() {
    return "recsep";
  }

  @Override
  public boolean supportBatch(SparkSession session, StructType schema) {
    return true;
  }

  @Override
  public Option<StructType> inferSchema(
      SparkSession session, Map<String, String> options, scala.collection.Seq<FileStatus> files) {
    try {
      return infer(session, options, Scala.list(files));
    } catch (IOException e) {
      throw Scala.raise(e);
    }
  }

  public Option<StructType> inferSchema(
      SparkSession session,
      Map<String, String> options,
      scala.collection.immutable.Seq<FileStatus> files) {
    return inferSchema(session, options, (scala.collection.Seq<FileStatus>) files);
  }

  @Override
  public Function1<PartitionedFile, Iterator<InternalRow>> buildReaderWithPartitionValues(
      SparkSession session,
      StructType schema,
      StructType partitions,
      StructType required,
      scala.collection.Seq<Filter> filters,
      Map<String, String> options,
      Configuration conf) {
    Cluster cluster = new Cluster(session, conf);
    boolean givesBatches = Boolean.parseBoolean(Scala.map(options).get("returning_batch"));
    try {
      SplitReader.Opener opener = opener(cluster, schema, required, Scala.list(filters), options);
      return new SplitReader(opener, cluster.sharedConf(), required, partitions, givesBatches);
    } catch (IOException e) {
      throw Scala.raise(e);
    }
  }

  public Function1<PartitionedFile, Iterator<InternalRow>> buildReaderWithPartitionValues(
      SparkSession session,
      StructType schema,
      StructType partitions,
      StructType required,
      scala.collection.immutable.Seq<Filter> filters,
      Map<String, String> options,
      Configuration conf) {
    return buildReaderWithPartitionValues(
        session,
        schema,
        partitions,
        required,
        (scala.collection.Seq<Filter>) filters,
        options,
        conf);
  }

  /** A relation compares its files, schema and options too, so this lets plans and caches match. */
  @Override
  public boolean equals(Object other) {
    return other != null && other.getClass() == getClass();
  }

  @Override
  public int hashCode() {
    return getClass().getName().hashCode();
  }
}
