package recsep.mapred;

import java.io.IOException;
import java.util.Arrays;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.FileSplit;
import org.apache.hadoop.mapred.InputSplit;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RecordReader;
import org.apache.hadoop.mapred.Reporter;
import recsep.io.Observer;
import recsep.io.SplitRecords;
import recsep.io.Splits;

/**
 * Replaces Hadoop's class of this name. It reads Hadoop's properties, and any option as
 * recsep.NAME.
 */
public class TextInputFormat extends org.apache.hadoop.mapred.TextInputFormat {
  /** Hadoop's codecs are not used, so none is loaded. */
  @Override
  public void configure(JobConf job) {}

  @Override
  protected FileStatus[] listStatus(JobConf job) throws IOException {
    Splits.prepareListing(job);
    FileStatus[] listed = super.listStatus(job);
    Splits.refuseSubdirectories(job, Arrays.asList(listed));
    return listed;
  }

  @Override
  protected boolean isSplitable(FileSystem system, Path file) {
    return true;
  }

  @Override
  public InputSplit[] getSplits(JobConf job, int wanted) throws IOException {
    return Splits.joinUnsplittable(
            job,
            Arrays.asList(super.getSplits(job, wanted)),
            TextInputFormat::inNewForm,
            (first, length) ->
                makeSplit(((FileSplit) first).getPath(), 0, length, first.getLocations()))
        .toArray(new InputSplit[0]);
  }

  private static org.apache.hadoop.mapreduce.lib.input.FileSplit inNewForm(InputSplit split) {
    FileSplit old = (FileSplit) split;
    return new org.apache.hadoop.mapreduce.lib.input.FileSplit(
        old.getPath(), old.getStart(), old.getLength(), null);
  }

  @Override
  public RecordReader<LongWritable, Text> getRecordReader(
      InputSplit split, JobConf job, Reporter task) throws IOException {
    task.setStatus(split.toString());
    Observer observer =
        Splits.counting((name, more) -> task.incrCounter("recsep", name, more), task::progress);
    SplitRecords records = new SplitRecords(job, inNewForm(split), observer);
    return new RecordReader<LongWritable, Text>() {
      @Override
      public boolean next(LongWritable key, Text value) throws IOException {
        return records.next(key, value);
      }

      @Override
      public LongWritable createKey() {
        return new LongWritable();
      }

      @Override
      public Text createValue() {
        return new Text();
      }

      @Override
      public long getPos() throws IOException {
        return records.position();
      }

      @Override
      public float getProgress() {
        return records.progress();
      }

      @Override
      public void close() throws IOException {
        records.close();
      }
    };
  }
}
