package recsep.mapreduce;

import java.io.IOException;
import java.util.List;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import recsep.io.SplitRecords;
import recsep.io.Splits;

/**
 * Replaces Hadoop's class of this name. It reads Hadoop's properties, and any option as
 * recsep.NAME.
 */
public class TextInputFormat extends org.apache.hadoop.mapreduce.lib.input.TextInputFormat {
  @Override
  protected List<FileStatus> listStatus(JobContext job) throws IOException {
    Splits.prepareListing(job.getConfiguration());
    List<FileStatus> listed = super.listStatus(job);
    Splits.refuseSubdirectories(job.getConfiguration(), listed);
    return listed;
  }

  @Override
  protected boolean isSplitable(JobContext job, Path file) {
    return true;
  }

  @Override
  public List<InputSplit> getSplits(JobContext job) throws IOException {
    return Splits.joinUnsplittable(
        job.getConfiguration(),
        super.getSplits(job),
        FileSplit.class::cast,
        (first, length) ->
            makeSplit(
                ((FileSplit) first).getPath(), 0, length, ((FileSplit) first).getLocations()));
  }

  @Override
  public RecordReader<LongWritable, Text> createRecordReader(
      InputSplit split, TaskAttemptContext task) {
    return new Reader();
  }

  private static final class Reader extends RecordReader<LongWritable, Text> {
    private final LongWritable key = new LongWritable();
    private final Text value = new Text();
    private SplitRecords records;

    @Override
    public void initialize(InputSplit split, TaskAttemptContext task) throws IOException {
      records =
          new SplitRecords(
              task.getConfiguration(),
              (FileSplit) split,
              Splits.counting(
                  (name, more) -> task.getCounter("recsep", name).increment(more), task::progress));
    }

    @Override
    public boolean nextKeyValue() throws IOException {
      return records.next(key, value);
    }

    @Override
    public LongWritable getCurrentKey() {
      return key;
    }

    @Override
    public Text getCurrentValue() {
      return value;
    }

    @Override
    public float getProgress() {
      return records == null ? 0 : records.progress();
    }

    @Override
    public void close() throws IOException {
      if (records != null) {
        records.close();
      }
    }
  }
}
