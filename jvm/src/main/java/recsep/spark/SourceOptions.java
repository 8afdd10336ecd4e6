package recsep.spark;

import java.io.IOException;
import java.time.ZoneId;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.spark.sql.catalyst.csv.CSVExprUtils;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;
import recsep.io.Options;

/** A DataFrame's options, sorted into the library's, those that we act on, and Spark's own. */
final class SourceOptions {
  /** Spark acts on these. Any other name with a dot in it is a setting of Hadoop's. */
  private static final Pattern SPARKS =
      names(
          "paths?|basePath|pathGlobFilter|modifiedBefore|modifiedAfter|recursiveFileLookup",
          "ignoreCorruptFiles|ignoreMissingFiles|ignoreInvalidPartitionPaths|timeZone",
          "ignoredPathSegmentRegex|returning_batch|maxRecordsPerFile|partitionOverwriteMode",
          "maxFilesPerTrigger|maxBytesPerTrigger|latestFirst|fileNameOnly|maxFileAge|cleanSource",
          "sourceArchiveDir|maxCachedFiles|discardCachedInputRatio|checkpointLocation|queryName",
          "retention|__.*");

  /** Those of Spark's csv that set a limit which we lack, or ask for what we do anyway. */
  private static final Pattern NOT_NEEDED =
      names("multiLine|samplingRatio|maxColumns|maxCharsPerColumn");

  private static final Pattern READ_HERE =
      names(
          "dateFormat|timestampFormat|timestampNTZFormat|columnNameOfCorruptRecord",
          "ignoreLeadingWhiteSpace|ignoreTrailingWhiteSpace|enforceSchema");

  /** It lacks `compression`, and for records `columns`. */
  final Options library = new Options();

  final boolean isTable;
  final ZoneId zone;
  final String corruptColumn;
  private final Map<String, String> given;
  private boolean impliesTable;

  /** `schema` is null where it is yet to be inferred. */
  SourceOptions(
      scala.collection.immutable.Map<String, String> options, StructType schema, SQLConf settings) {
    given = Scala.map(options);
    given.forEach(this::take);
    isTable =
        impliesTable || (schema != null && !RecordColumns.suit(schema, get("columns") != null));
    zone =
        ZoneId.of(
            given.getOrDefault("timeZone", settings.sessionLocalTimeZone()), ZoneId.SHORT_IDS);
    corruptColumn =
        given.getOrDefault("columnNameOfCorruptRecord", settings.columnNameOfCorruptRecord());
    if (isTable) {
      addDefaultsOfCsv();
    }
    if (isWholeText()) {
      library.add("regex", "(?!)").add("encoding", "bytes");
    }
  }

  private static Pattern names(String... choices) {
    return Pattern.compile(String.join("|", choices), Pattern.CASE_INSENSITIVE);
  }

  private void take(String name, String value) {
    String key = name.toLowerCase(Locale.ROOT);
    String known = Options.knownName(key.equals("charset") ? "encoding" : name);
    if (SPARKS.matcher(name).matches() || key.matches("columns|compress|compression|wholetext")) {
      return;
    } else if (NOT_NEEDED.matcher(name).matches() || READ_HERE.matcher(name).matches()) {
      impliesTable = true;
    } else if (key.equals("inferschema")) {
      add("infer", !flag(name) ? "none" : given.getOrDefault("infer", "all"));
    } else if (key.equals("mode")) {
      add("bad-rows", badRowsFor(value));
    } else if (key.equals("sep") && !value.isEmpty()) {
      add(known, CSVExprUtils.toDelimiterStr(value));
    } else if ("recursive".equals(known)) {
      if (flag(name) && !flag("recursiveFileLookup")) {
        throw new IllegalArgumentException(
            "recsep: Spark lists a DataFrame's files, so set recursiveFileLookup in place of "
                + name);
      }
    } else if (key.matches("quote|escape|comment") && value.matches("\0?")) {
      // These are Spark's two ways to say that there is none.
      if (key.equals("quote")) {
        add(known, "");
      }
    } else if (known != null || !name.contains(".") || key.startsWith("recsep.")) {
      add(known == null ? name : known, value);
    }
  }

  private void add(String name, String value) {
    library.add(name, value);
    impliesTable |= Options.isForTables(name) && !(name.equals("table") && !flag(name));
  }

  private static String badRowsFor(String mode) {
    switch (mode.toUpperCase(Locale.ROOT)) {
      case "PERMISSIVE":
        return "keep";
      case "DROPMALFORMED":
        return "skip";
      case "FAILFAST":
        return "error";
      default:
        throw new IllegalArgumentException(
            "recsep: mode takes PERMISSIVE, DROPMALFORMED or FAILFAST, not \"" + mode + "\"");
    }
  }

  private void addDefaultsOfCsv() {
    if (!library.choosesTable()) {
      library.add("separator", ",");
    }
    if (library.get("header") == null) {
      library.add("header", "0");
    }
    if (library.get("infer") == null) {
      library.add("infer", "none");
    }
    if (get("columns") != null) {
      library.add("columns", get("columns"));
    }
    if (flag("ignoreLeadingWhiteSpace") != flag("ignoreTrailingWhiteSpace")) {
      throw new IllegalArgumentException(
          "recsep: a field is trimmed at both ends or at neither; set ignoreLeadingWhiteSpace and"
              + " ignoreTrailingWhiteSpace alike");
    }
    if (flag("ignoreLeadingWhiteSpace")) {
      library.add("trim", "true");
    }
  }

  /** The value as it was given, or null. */
  String get(String name) {
    return given.get(name);
  }

  private boolean flag(String name) {
    String value = given.getOrDefault(name, "false");
    if (!value.matches("(?i)true|false")) {
      throw new IllegalArgumentException(
          "recsep: " + name + " takes false|true, not \"" + value + "\"");
    }
    return Boolean.parseBoolean(value);
  }

  boolean isWholeText() {
    return flag("wholetext");
  }

  boolean checksHeader() {
    return get("enforceSchema") != null && !flag("enforceSchema");
  }

  boolean keepsBadRows() {
    return "keep".equalsIgnoreCase(library.get("bad-rows"));
  }

  /** Spark's pattern for a column of this type, or null. */
  String patternFor(Types type) {
    return type == Types.DATE
        ? get("dateFormat")
        : type == Types.TIMESTAMPTZ
            ? get("timestampFormat")
            : type == Types.TIMESTAMP ? get("timestampNTZFormat") : null;
  }

  /** Takes Spark's names too. Its lz4 is Hadoop's, and not the frames of the option `compress`. */
  private String codecOfCompression() {
    String name = given.getOrDefault("compression", "auto").toLowerCase(Locale.ROOT);
    switch (name) {
      case "uncompressed":
        return "none";
      case "deflate":
        return "zlib";
      case "lz4":
        return "hadoop-lz4";
      default:
        return name;
    }
  }

  String codecToWrite() {
    if (get("compress") != null && get("compression") != null) {
      throw new IllegalArgumentException(
          "recsep: compress and compression both name the codec; choose one");
    }
    return given.getOrDefault("compress", codecOfCompression());
  }

  /** The library's options for a read, checked. */
  Options toRead() throws IOException {
    // A signature tells the two kinds of LZ4 apart.
    boolean named = get("compression") != null && !get("compression").equalsIgnoreCase("lz4");
    return (named ? library.with("compression", codecOfCompression()) : library.copy()).checked();
  }
}
