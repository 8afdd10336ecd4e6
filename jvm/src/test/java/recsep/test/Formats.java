package recsep.test;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.input.TextInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.task.TaskAttemptContextImpl;

/**
 * Drives input formats as a task would, for tests that read too many files to start a job for each.
 */
public final class Formats {
  private final Configuration defaults;
  private int splits;
  private float progress;

  public Formats(Configuration defaults) {
    this.defaults = defaults;
  }

  private JobConf configure(String path, long splitSize, Map<String, String> properties) {
    JobConf conf = new JobConf(defaults);
    properties.forEach(conf::set);
    conf.setLong(FileInputFormat.SPLIT_MINSIZE, splitSize);
    conf.setLong(FileInputFormat.SPLIT_MAXSIZE, splitSize);
    org.apache.hadoop.mapred.FileInputFormat.setInputPaths(conf, path);
    return conf;
  }

  /** Each record as its key, its length and its bytes. */
  public byte[] read(String format, String path, long splitSize, Map<String, String> properties)
      throws ReflectiveOperationException, IOException, InterruptedException {
    JobConf conf = configure(path, splitSize, properties);
    Object instance = Class.forName(format).getConstructor().newInstance();
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(bytes);
    splits = 0;
    if (instance instanceof TextInputFormat) {
      readNew((TextInputFormat) instance, conf, out);
    } else {
      readOld((org.apache.hadoop.mapred.TextInputFormat) instance, conf, out);
    }
    return bytes.toByteArray();
  }

  /** What an old format's reader gives for its position, before each record and at the end. */
  public String positions(String format, String path, Map<String, String> properties)
      throws ReflectiveOperationException, IOException {
    JobConf conf = configure(path, Long.MAX_VALUE, properties);
    org.apache.hadoop.mapred.TextInputFormat old =
        (org.apache.hadoop.mapred.TextInputFormat)
            Class.forName(format).getConstructor().newInstance();
    old.configure(conf);
    try (org.apache.hadoop.mapred.RecordReader<LongWritable, Text> reader =
        old.getRecordReader(old.getSplits(conf, 1)[0], conf, Reporter.NULL)) {
      StringBuilder positions = new StringBuilder().append(reader.getPos());
      while (reader.next(new LongWritable(), new Text())) {
        positions.append(',').append(reader.getPos());
      }
      return positions.toString();
    }
  }

  public int splits() {
    return splits;
  }

  /** Of the last split, at its end. */
  public float progress() {
    return progress;
  }

  private void readNew(TextInputFormat format, JobConf conf, DataOutputStream out)
      throws IOException, InterruptedException {
    TaskAttemptContext task = new TaskAttemptContextImpl(conf, new TaskAttemptID());
    for (InputSplit split : format.getSplits(task)) {
      splits++;
      try (RecordReader<LongWritable, Text> reader = format.createRecordReader(split, task)) {
        reader.initialize(split, task);
        while (reader.nextKeyValue()) {
          write(out, reader.getCurrentKey(), reader.getCurrentValue());
        }
        progress = reader.getProgress();
      }
    }
  }

  private void readOld(
      org.apache.hadoop.mapred.TextInputFormat format, JobConf conf, DataOutputStream out)
      throws IOException {
    format.configure(conf);
    for (org.apache.hadoop.mapred.InputSplit split : format.getSplits(conf, 100_000)) {
      splits++;
      try (org.apache.hadoop.mapred.RecordReader<LongWritable, Text> reader =
          format.getRecordReader(split, conf, Reporter.NULL)) {
        LongWritable key = reader.createKey();
        Text value = reader.createValue();
        while (reader.next(key, value)) {
          write(out, key, value);
        }
        progress = reader.getProgress();
      }
    }
  }

  private static void write(DataOutputStream out, LongWritable key, Text value) throws IOException {
    out.writeLong(key.get());
    out.writeInt(value.getLength());
    out.write(value.getBytes(), 0, value.getLength());
  }

  /** Runs a MapReduce job that copies its input, and returns its count of skipped records. */
  public long copy(String from, String to, long splitSize, Map<String, String> properties)
      throws IOException, InterruptedException, ClassNotFoundException {
    JobConf conf = configure(from, splitSize, properties);
    conf.setInt(Job.COMPLETION_POLL_INTERVAL_KEY, 50);
    Job job = Job.getInstance(conf);
    job.setInputFormatClass(recsep.mapreduce.TextInputFormat.class);
    FileOutputFormat.setOutputPath(job, new Path(to));
    if (!job.waitForCompletion(false)) {
      throw new IOException("the job failed");
    }
    return job.getCounters().findCounter("recsep", "skipped records").getValue();
  }
}
