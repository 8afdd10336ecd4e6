package recsep.spark;

import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.function.Function;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.mapred.FileInputFormat;
import org.apache.hadoop.mapred.FileSplit;
import org.apache.hadoop.mapred.InputFormat;
import org.apache.hadoop.mapred.InputSplit;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RecordReader;
import org.apache.hadoop.mapred.Reporter;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.util.LongAccumulator;
import org.apache.spark.util.TaskCompletionListener;
import recsep.io.Batch;
import recsep.io.Columns;
import recsep.io.FileRecords;
import recsep.io.Listing;
import recsep.io.Members;
import recsep.io.Options;
import recsep.io.Splits;

/** RDDs of text, with the splits and locality of sc.textFile. */
public final class TextFiles {
  /** If set, splits outgrow small blocks, as far as this many cores can be kept busy. */
  static final String WIDEN_SPLITS_FOR_CORES = "recsep-spark.widen.splits.for.cores";

  static final String PATH_IS_EXACT = "recsep-spark.path.is.exact";
  private static final String PATH = "recsep-spark.path";
  private static final long WIDEST_SPLIT = 128 << 20;

  private TextFiles() {}

  /** What a batch becomes. The batch is refilled once the iterator is spent. */
  interface Unpacker<T> extends Function<Batch, Iterator<T>>, Serializable {}

  /** As sc.textFile, set up by the context's Hadoop configuration. */
  public static JavaRDD<String> read(SparkContext context, String path, int minPartitions) {
    return read(
        context,
        path,
        minPartitions,
        new JobConf(context.hadoopConfiguration()),
        TextFiles::strings);
  }

  /** The same, with options for this read alone. */
  public static JavaRDD<String> read(
      SparkContext context, String path, int minPartitions, Options options) {
    return read(context, path, minPartitions, withOptions(context, options), TextFiles::strings);
  }

  static JobConf withOptions(SparkContext context, Options options) {
    JobConf job = new JobConf(context.hadoopConfiguration());
    options.storeOver(job);
    return job;
  }

  static <T> JavaRDD<T> read(
      SparkContext context, String path, int minPartitions, JobConf job, Unpacker<T> unpacker) {
    job.set(PATH, path);
    BadFiles badFiles = new BadFiles(context.conf());
    if (badFiles.ignoresAny()) {
      new Options().add(BadFiles.OPTION, badFiles.valueWith(Options.from(job))).storeOver(job);
    }
    DriverWarnings warnings = DriverWarnings.on(context);
    LongAccumulator skipped = context.longAccumulator("recsep skipped records");
    LongAccumulator truncated = context.longAccumulator("recsep truncated records");
    return JavaSparkContext.fromSparkContext(context)
        .hadoopRDD(job, SplitFormat.class, NullWritable.class, Assignment.class, minPartitions)
        .flatMap(
            pair -> {
              FileRecords file = pair._2().open(new TaskObserver(warnings, skipped, truncated));
              TaskCompletionListener closer =
                  task -> {
                    try {
                      file.close();
                    } catch (IOException e) {
                      throw new UncheckedIOException(e);
                    }
                  };
              TaskContext.get().addTaskCompletionListener(closer);
              return new Records<>(file, unpacker);
            })
        .setName(path);
  }

  private static Iterator<String> strings(Batch batch) {
    return new Iterator<String>() {
      private int next;

      @Override
      public boolean hasNext() {
        return next < batch.count;
      }

      @Override
      public String next() {
        int start = batch.starts[next];
        return new String(batch.data, start, batch.ends[next++] - start, StandardCharsets.UTF_8);
      }
    };
  }

  private static final class Records<T> implements Iterator<T> {
    private final FileRecords file;
    private final Unpacker<T> unpacker;
    private final Batch batch = new Batch(Columns.TEXT);
    private Iterator<T> current = Collections.emptyIterator();
    private boolean ended;

    Records(FileRecords file, Unpacker<T> unpacker) {
      this.file = file;
      this.unpacker = unpacker;
    }

    @Override
    public boolean hasNext() {
      while (!current.hasNext() && !ended) {
        try {
          TaskContext.get().killTaskIfInterrupted();
          ended = !file.next(batch);
          if (ended) {
            file.close();
          }
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
        current = ended ? Collections.emptyIterator() : unpacker.apply(batch);
      }
      return current.hasNext();
    }

    @Override
    public T next() {
      if (!hasNext()) {
        throw new NoSuchElementException();
      }
      return current.next();
    }
  }

  /** The one value of a split. Spark's cost for each of a format's values is thus paid once. */
  public static final class Assignment {
    private FileSplit split;
    private JobConf job;

    FileRecords open(TaskObserver observer) throws IOException {
      FileRecords file =
          Splits.open(
              job, split.getPath(), split.getStart(), split.getLength(), Columns.TEXT, observer);
      try {
        if (split instanceof ArchiveSplit) {
          file.choose(((ArchiveSplit) split).members);
        }
        return file;
      } catch (IOException | RuntimeException e) {
        file.close();
        throw e;
      }
    }
  }

  /** Public only for Hadoop to construct. */
  public static final class SplitFormat implements InputFormat<NullWritable, Assignment> {
    public SplitFormat() {}

    @Override
    public InputSplit[] getSplits(JobConf job, int wanted) throws IOException {
      int cores = job.getInt(WIDEN_SPLITS_FOR_CORES, Integer.MAX_VALUE);
      List<Members> members = new ArrayList<>();
      InputSplit[] splits =
          new recsep.mapred.TextInputFormat() {
            @Override
            protected FileStatus[] listStatus(JobConf conf) throws IOException {
              String path = conf.getRaw(PATH);
              // Only Hadoop's own listing knows these two settings.
              if (getInputPathFilter(conf) != null
                  || conf.getBoolean(INPUT_DIR_NONRECURSIVE_IGNORE_SUBDIRS, false)) {
                FileInputFormat.setInputPaths(conf, path);
                return super.listStatus(conf);
              }
              boolean exact = conf.getBoolean(PATH_IS_EXACT, false);
              Listing listing = Listing.of(conf, Splits.optionsOf(conf), path, exact);
              members.addAll(listing.members);
              return listing.files.toArray(new FileStatus[0]);
            }

            @Override
            protected long computeSplitSize(long goal, long least, long block) {
              long widened = Math.min(WIDEST_SPLIT, goal * wanted / cores);
              return super.computeSplitSize(goal, least, Math.max(block, widened));
            }
          }.getSplits(job, wanted);
      if (!members.isEmpty()) {
        ArchiveSplit.putIn(splits, members);
      }
      return splits;
    }

    @Override
    public RecordReader<NullWritable, Assignment> getRecordReader(
        InputSplit split, JobConf job, Reporter task) {
      return new RecordReader<NullWritable, Assignment>() {
        @Override
        public boolean next(NullWritable key, Assignment value) {
          boolean first = value.split == null;
          value.split = (FileSplit) split;
          value.job = job;
          return first;
        }

        @Override
        public NullWritable createKey() {
          return NullWritable.get();
        }

        @Override
        public Assignment createValue() {
          return new Assignment();
        }

        @Override
        public long getPos() {
          return 0;
        }

        @Override
        public float getProgress() {
          return 0;
        }

        @Override
        public void close() {}
      };
    }
  }
}
