package recsep.spark;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.apache.hadoop.mapreduce.Job;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.OutputWriterFactory;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.execution.datasources.text.TextFileFormat;
import org.apache.spark.sql.execution.datasources.text.TextOptions;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.types.StructType;
import recsep.io.Observer;
import recsep.io.Options;
import scala.Option;
import scala.collection.immutable.Map;

/**
 * Stands in for Spark's `text` in a scan, under {@link Extensions}. Files are split, and codecs
 * chosen, by Spark's rules, and bytes stay as they are.
 */
final class TextFormat extends ColumnarFormat {
  private static final int LONGEST_DELIMITER = 65536;
  private static final byte[] MARK = "\uFEFF".getBytes(StandardCharsets.UTF_8);
  private static final AtomicBoolean WARNED = new AtomicBoolean();

  private final TextFileFormat stock;

  TextFormat(TextFileFormat stock) {
    this.stock = stock;
  }

  static boolean reproduces(HadoopFsRelation relation, boolean isStreaming) {
    TextOptions options = new TextOptions(relation.options());
    // Spark's csv and json read through `text` to infer a schema, and must see their own lines.
    boolean isForInference =
        !isStreaming && Scala.map(relation.options()).containsKey("__globPaths__");
    boolean opensArchives =
        Scala.has(TextOptions.class, "archiveFormatEnabled")
            && (Boolean) Scala.call(options, "archiveFormatEnabled");
    if (relation.fileFormat().getClass() != TextFileFormat.class
        || relation.dataSchema().size() != 1
        || options.wholeText()
        || isForInference
        || opensArchives) {
      return false;
    }
    if (Options.obstacle() != null) {
      if (!WARNED.getAndSet(true)) {
        Observer.LOGGING.warn(
            "Spark reads text by itself, and ignores "
                + Options.DELIMITER
                + ": "
                + Options.obstacle());
      }
      return false;
    }
    byte[] delimiter =
        options.lineSeparatorInRead().isDefined() ? options.lineSeparatorInRead().get() : null;
    // Hadoop looks for the delimiter before it drops a byte-order mark.
    return delimiter == null || delimiter.length <= LONGEST_DELIMITER && !overlapsMark(delimiter);
  }

  private static boolean overlapsMark(byte[] delimiter) {
    for (int start = 0; start < MARK.length; start++) {
      int shared = Math.min(MARK.length - start, delimiter.length);
      if (Arrays.equals(
          Arrays.copyOfRange(MARK, start, start + shared), Arrays.copyOf(delimiter, shared))) {
        return true;
      }
    }
    return false;
  }

  /** Null for lines. */
  private static byte[] delimiterOf(Map<String, String> given) {
    Option<byte[]> lineSep = new TextOptions(given).lineSeparatorInRead();
    String property = Scala.map(given).get(Options.DELIMITER);
    if (property == null) {
      return lineSep.isDefined() ? lineSep.get() : null;
    }
    byte[] delimiter = property.getBytes(StandardCharsets.UTF_8);
    if (lineSep.isDefined() && !Arrays.equals(lineSep.get(), delimiter)) {
      throw new IllegalArgumentException(
          "recsep: lineSep and " + Options.DELIMITER + " differ; choose one");
    }
    return delimiter;
  }

  @Override
  public String toString() {
    return "Text, read by recsep";
  }

  @Override
  public boolean isSplitable(SparkSession session, Map<String, String> options, Path path) {
    return stock.isSplitable(session, options, path);
  }

  @Override
  public OutputWriterFactory prepareWrite(
      SparkSession session, Job job, Map<String, String> options, StructType schema) {
    return stock.prepareWrite(session, job, options, schema);
  }

  @Override
  Option<StructType> infer(
      SparkSession session, Map<String, String> options, List<FileStatus> files) {
    return Option.apply(RecordColumns.schemaOf(null));
  }

  @Override
  SplitReader.Opener opener(
      Cluster cluster,
      StructType schema,
      StructType required,
      List<Filter> filters,
      Map<String, String> given)
      throws IOException {
    byte[] delimiter = delimiterOf(given);
    Options options =
        new Options()
            .add("encoding", "unconverted")
            .add("max-length", Integer.toString(Integer.MAX_VALUE));
    if (delimiter != null) {
      options.add("delimiter", delimiter);
    }
    if (cluster.conf.get(Options.MAX_LENGTH) != null) {
      options.add(Options.MAX_LENGTH, Integer.toString(cluster.conf.getInt(Options.MAX_LENGTH, 0)));
    }
    RecordColumns columns = new RecordColumns(required, schema.fieldNames()[0]);
    TaskObserver observer = new TaskObserver(DriverWarnings.on(cluster.context), null, null);
    BadFiles badFiles = new BadFiles(given);
    return new Opener(
        badFiles.addTo(columns.withFilters(options, filters)).checked(),
        delimiter,
        columns,
        badFiles.ignoresCorrupt,
        observer);
  }

  private static final class Opener implements SplitReader.Opener {
    private static final long serialVersionUID = 1;

    private final Options options;
    private final byte[] delimiter;
    private final RecordColumns columns;
    private final boolean wrapsFaults;
    private final TaskObserver observer;
    private transient CompressionCodecFactory codecs;

    Opener(
        Options options,
        byte[] delimiter,
        RecordColumns columns,
        boolean wrapsFaults,
        TaskObserver observer) {
      this.options = options;
      this.delimiter = delimiter;
      this.columns = columns;
      this.wrapsFaults = wrapsFaults;
      this.observer = observer;
    }

    @Override
    public SplitReader.Batches open(
        Configuration conf, PartitionedFile split, List<ReadOnlyVector> vectors)
        throws IOException {
      Path path = split.toPath();
      String codec = Options.obstacle() == null ? codecOf(conf, path) : null;
      if (codec == null) {
        return new StockBatches(conf, split, delimiter, columns, vectors);
      }
      Reading reading = new Reading(options.with("compression", codec), columns.columns);
      Cuts.Share share = new Cuts().shareOf(path, split.start(), split.length());
      return share == null
          ? null
          : new LibraryBatches(wrapsFaults)
              .open(reading, observer, conf, path, share, columns, vectors);
    }

    /** The library's name for the codec that Spark would use, or null if only Spark knows it. */
    private String codecOf(Configuration conf, Path path) {
      codecs = codecs == null ? new CompressionCodecFactory(conf) : codecs;
      CompressionCodec codec = codecs.getCodec(path);
      if (codec == null) {
        // Some versions of Spark know these names, and Hadoop does not.
        return path.getName().matches("(?is).*\\.(gzip|zstd)") ? null : "none";
      }
      switch (codec.getClass().getName().replace("org.apache.hadoop.io.compress.", "")) {
        case "GzipCodec":
          return "gzip";
        case "DefaultCodec":
        case "DeflateCodec":
          return "zlib";
        case "BZip2Codec":
          return "bzip2";
        case "Lz4Codec":
          return "hadoop-lz4";
        case "SnappyCodec":
          return "snappy";
        case "ZStandardCodec":
          return "zstd";
        default:
          return null;
      }
    }
  }
}
