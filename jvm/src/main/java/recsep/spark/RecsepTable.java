package recsep.spark;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.GlobFilter;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.MetadataColumn;
import org.apache.spark.sql.connector.catalog.SupportsMetadataColumns;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.apache.spark.util.SerializableConfiguration;
import recsep.io.Columns;
import recsep.io.Listing;
import recsep.io.Options;

/** The files of one load, listed once, and how to read them. */
final class RecsepTable implements SupportsRead, SupportsMetadataColumns {
  private static final String OWN_OPTIONS = "(?i)paths?|pathGlobFilter|columns";
  private static final String FILE_SYSTEM_OPTIONS = "(fs|dfs|io|hadoop)\\..*";

  final SparkContext context;
  final Configuration conf;
  final Options options = new Options();
  final List<String> columns;
  final List<FileStatus> files = new ArrayList<>();
  private final List<String> paths = new ArrayList<>();
  private Broadcast<SerializableConfiguration> sharedConf;

  RecsepTable(CaseInsensitiveStringMap given) throws IOException {
    SparkSession session = SparkSession.active();
    context = session.sparkContext();
    conf = session.sessionState().newHadoopConf();
    columns = columnsOf(given);
    for (Map.Entry<String, String> option : given.asCaseSensitiveMap().entrySet()) {
      if (option.getKey().matches(FILE_SYSTEM_OPTIONS)) {
        conf.set(option.getKey(), option.getValue());
      } else if (!option.getKey().matches(OWN_OPTIONS) && option.getValue() != null) {
        options.add(option.getKey(), option.getValue());
      }
    }
    options.checked();
    if (given.containsKey("path")) {
      paths.add(given.get("path"));
    }
    paths.addAll(
        Arrays.asList(
            new ObjectMapper().readValue(given.getOrDefault("paths", "[]"), String[].class)));
    if (paths.isEmpty()) {
      throw new IllegalArgumentException("recsep: no path is given");
    }
    for (String path : paths) {
      files.addAll(Listing.of(conf, options, path, false));
    }
    if (given.get("pathGlobFilter") != null) {
      GlobFilter filter = new GlobFilter(given.get("pathGlobFilter"));
      files.removeIf(file -> !filter.accept(file.getPath()));
    }
  }

  static List<String> columnsOf(CaseInsensitiveStringMap given) {
    return Schemas.namesOf(given.getOrDefault("columns", Columns.VALUE).split(","));
  }

  synchronized Broadcast<SerializableConfiguration> sharedConf() {
    if (sharedConf == null) {
      sharedConf =
          JavaSparkContext.fromSparkContext(context).broadcast(new SerializableConfiguration(conf));
    }
    return sharedConf;
  }

  @Override
  public String name() {
    return "recsep " + paths.get(0) + (paths.size() > 1 ? ",..." : "");
  }

  @Override
  @SuppressWarnings("deprecation") // Spark 3.5 still requires it
  public StructType schema() {
    return Schemas.of(columns);
  }

  @Override
  public MetadataColumn[] metadataColumns() {
    return Columns.allNames().stream()
        .filter(column -> !columns.contains(column))
        .map(Schemas::asMetadata)
        .toArray(MetadataColumn[]::new);
  }

  @Override
  public Set<TableCapability> capabilities() {
    return EnumSet.of(TableCapability.BATCH_READ);
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap unused) {
    return new Pushdown(this);
  }
}
