package recsep.spark;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.Job;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.execution.datasources.OutputWriterFactory;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import recsep.io.Options;
import scala.Option;
import scala.collection.immutable.Map;

/** The file format behind {@link RecsepSource}. Spark makes one for each relation. */
public class RecsepFormat extends ColumnarFormat {
  /** How this relation's table is read, if its schema was inferred. */
  private Reading inferred;

  private List<String> inferredFields = new ArrayList<>();
  private boolean hasAddedRules;

  public RecsepFormat() {}

  @Override
  public String toString() {
    return "recsep";
  }

  // Spark gives a format no place to add rules, so each call that precedes planning adds ours.

  @Override
  public boolean supportDataType(DataType type) {
    if (!hasAddedRules) {
      SessionRules.addToActiveSession();
      hasAddedRules = true;
    }
    return Types.of(type) != null;
  }

  @Override
  public AttributeReference createFileMetadataCol() {
    SessionRules.addToActiveSession();
    return super.createFileMetadataCol();
  }

  @Override
  Option<StructType> infer(SparkSession session, Map<String, String> given, List<FileStatus> files)
      throws IOException {
    SessionRules.addTo(session);
    SourceOptions options = new SourceOptions(given, null, session.sessionState().conf());
    Options checked = options.toRead();
    if (!options.isTable) {
      return Option.apply(RecordColumns.schemaOf(options.get("columns")));
    }
    Cluster cluster = new Cluster(session, session.sessionState().newHadoopConfWithOptions(given));
    Inference inference = new Inference(cluster, new BadFiles(given).addTo(checked), files);
    StructType schema = inference.findSchema(options);
    inferred = inference.reading;
    inferredFields = inference.fieldNames;
    return Option.apply(files.isEmpty() && schema.size() == 0 ? null : schema);
  }

  @Override
  SplitReader.Opener opener(
      Cluster cluster,
      StructType schema,
      StructType required,
      List<Filter> filters,
      Map<String, String> given)
      throws IOException {
    SourceOptions options = new SourceOptions(given, schema, cluster.settings);
    if (options.get("path") != null && options.get("path").matches("(.*/)?\\*\\*(/.*)?")) {
      throw new IllegalArgumentException(
          "recsep: Spark lists a DataFrame's files, and takes ** for *; set recursiveFileLookup");
    }
    ScanPlan plan = ScanPlan.current();
    BadFiles badFiles = new BadFiles(given);
    Layout layout;
    Reading asked;
    RenamedHeader renamed = null;
    if (options.isTable) {
      TableColumns columns = new TableColumns(options, schema, required, inferredFields);
      Reading whole = inferred;
      if (whole == null) {
        Options declared = badFiles.addTo(columns.declare(options, schema).checked());
        boolean hasHeader = !declared.get("header").matches("(?i)0|false");
        boolean hasSchema = declared.get("schema") != null;
        // Other files must agree with the first one's header, and take its separator.
        List<FileStatus> files =
            hasHeader || !hasSchema || declared.isSet("table") ? plan.files() : new ArrayList<>();
        Inference names = new Inference(cluster, declared, files);
        names.findNames();
        whole = names.reading;
        if (hasHeader
            && hasSchema
            && names.first != null
            && (files.size() > 1 || options.checksHeader())) {
          renamed = RenamedHeader.find(cluster.conf, declared, names.first);
        }
      }
      if (renamed != null && options.checksHeader()) {
        throw renamed.refusal();
      }
      layout = columns;
      asked = columns.narrow(whole).withInstants(columns.instantsIn(schema), options.zone);
    } else {
      RecordColumns columns =
          new RecordColumns(
              required, RecordColumns.loneText(schema, options.get("columns") != null));
      layout = columns;
      asked = new Reading(columns.withFilters(options.toRead(), filters), columns.columns);
    }
    // The session's settings may have changed since the schema was inferred.
    Reading reading = asked.with(BadFiles.OPTION, badFiles.valueWith(options.library));
    boolean wrapsFaults = badFiles.ignoresCorrupt;
    Cuts cuts = plan.cut(cluster, reading, options);
    // A rule that never matches is what makes a whole file one record.
    TaskObserver observer =
        plan.observer(options.isWholeText() ? null : DriverWarnings.on(cluster.context));
    Broadcast<Cuts> shared =
        cuts.areLarge() ? JavaSparkContext.fromSparkContext(cluster.context).broadcast(cuts) : null;
    Cuts small = shared == null ? cuts : null;
    RenamedHeader header = renamed;
    return (conf, split, vectors) -> {
      Path path = split.toPath();
      if (header != null) {
        header.checkOrder(conf, path);
      }
      Cuts.Share share =
          (shared == null ? small : shared.value()).shareOf(path, split.start(), split.length());
      return share == null
          ? null
          : new LibraryBatches(wrapsFaults)
              .open(reading, observer, conf, path, share, layout, vectors);
    };
  }

  @Override
  public boolean isSplitable(SparkSession session, Map<String, String> options, Path path) {
    return ScanPlan.current().isSplittable(path);
  }

  @Override
  public OutputWriterFactory prepareWrite(
      SparkSession session, Job job, Map<String, String> options, StructType schema) {
    try {
      return new RowWriters(
          new SourceOptions(options, schema, session.sessionState().conf()), schema);
    } catch (IOException e) {
      throw Scala.raise(e);
    }
  }
}
