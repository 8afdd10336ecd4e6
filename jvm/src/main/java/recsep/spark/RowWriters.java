package recsep.spark;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.datasources.CodecStreams;
import org.apache.spark.sql.execution.datasources.OutputWriter;
import org.apache.spark.sql.execution.datasources.OutputWriterFactory;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import recsep.io.FileWriter;
import recsep.io.Options;

/** Gives Spark's commit protocol the library's writer for each file. */
final class RowWriters extends OutputWriterFactory {
  private static final long serialVersionUID = 1;

  private final Options options;
  private final String codec;
  private final boolean isTable;
  private final RowBuffer.Column[] columns;

  /** Each column's name and Arrow format. Empty for records. */
  private final ArrayList<String> fields = new ArrayList<>();

  RowWriters(SourceOptions given, StructType schema) throws IOException {
    options = given.library.checked();
    codec = given.codecToWrite();
    isTable = given.isTable;
    if (!isTable
        && (schema.size() != 1
            || RecordColumns.loneText(schema, given.get("columns") != null) == null)) {
      throw new IllegalArgumentException(
          "recsep: records are written from one column of text; select that alone, or set sep to write a table");
    }
    columns = new RowBuffer.Column[schema.size()];
    for (int i = 0; i < columns.length; i++) {
      StructField field = schema.fields()[i];
      columns[i] =
          new RowBuffer.Column(
              field.dataType(), given.patternFor(Types.of(field.dataType())), given.zone);
      if (isTable) {
        fields.add(field.name());
        fields.add(columns[i].arrowFormat());
      }
    }
    // This finds a bad option before any task starts.
    new FileWriter(
            new ByteArrayOutputStream(),
            "part" + FileWriter.extensionOf(codec),
            options,
            codec,
            fields)
        .end(false);
  }

  /** With no option, Hadoop's settings choose the codec, and the library goes by the name. */
  @Override
  public String getFileExtension(TaskAttemptContext task) {
    return (isTable ? ".csv" : ".txt")
        + (codec.equals("auto")
            ? CodecStreams.getCompressionExtension(task)
            : FileWriter.extensionOf(codec));
  }

  @Override
  public OutputWriter newInstance(String name, StructType schema, TaskAttemptContext task) {
    try {
      Path path = new Path(name);
      return new Writer(name, path.getFileSystem(task.getConfiguration()).create(path, false));
    } catch (IOException e) {
      throw Scala.raise(e);
    }
  }

  /** Spark closes it even when the task fails, and then discards the file. */
  private final class Writer extends OutputWriter {
    private final String name;
    private final OutputStream stream;
    private final FileWriter writer;
    private final RowBuffer buffer = new RowBuffer(columns);
    private boolean failed;

    Writer(String name, OutputStream stream) throws IOException {
      this.name = name;
      this.stream = stream;
      // A name in .lz4 that Hadoop's settings chose stands for Hadoop's blocks.
      String chosen = codec.equals("auto") && name.endsWith(".lz4") ? "hadoop-lz4" : codec;
      try {
        writer = new FileWriter(stream, name, options, chosen, fields);
      } catch (IOException | RuntimeException e) {
        stream.close();
        throw e;
      }
    }

    @Override
    public void write(InternalRow row) {
      if (!isTable && row.isNullAt(0)) {
        throw new IllegalArgumentException(
            "recsep: "
                + name
                + ": a null would read back as an empty record; drop or fill the nulls, or set sep to write a table");
      }
      failed = true;
      try {
        if (buffer.add(row)) {
          buffer.flushTo(writer);
        }
      } catch (IOException e) {
        throw Scala.raise(e);
      }
      failed = false;
    }

    @Override
    public void close() {
      try (OutputStream closing = stream) {
        try {
          if (!failed) {
            buffer.flushTo(writer);
            writer.end(true);
            closing.flush();
          }
        } finally {
          writer.end(false);
        }
      } catch (IOException e) {
        throw Scala.raise(e);
      }
    }

    @Override
    public String path() {
      return name;
    }
  }
}
