import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.Base64;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.FileSplit;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RecordReader;
import org.apache.hadoop.mapred.Reporter;
import recsep.mapred.TextInputFormat;

/**
 * ReadCases JOBS RESULTS. A job is a line with a path and NAME=HEX options, parted by tabs. Its
 * result is a line of records in Base64, each followed by a comma, or of "!" and an error.
 */
public final class ReadCases {
  public static void main(String[] arguments) throws IOException {
    try (PrintWriter results = new PrintWriter(arguments[1], "UTF-8")) {
      for (String job : Files.readAllLines(Paths.get(arguments[0]))) {
        try {
          results.println(read(job.split("\t")));
        } catch (IOException | IllegalArgumentException e) {
          results.println("!" + e.getMessage().replaceAll("\\R", " "));
        }
      }
    }
  }

  private static StringBuilder read(String[] job) throws IOException {
    JobConf conf = new JobConf(false);
    for (String option : Arrays.copyOfRange(job, 1, job.length)) {
      String[] pair = option.split("=", -1);
      conf.set("recsep.hex." + pair[0], pair[1]);
    }
    TextInputFormat format = new TextInputFormat();
    format.configure(conf);
    FileSplit whole =
        new FileSplit(new Path(job[0]), 0, Files.size(Paths.get(job[0])), new String[0]);
    StringBuilder found = new StringBuilder();
    try (RecordReader<LongWritable, Text> reader =
        format.getRecordReader(whole, conf, Reporter.NULL)) {
      Text value = reader.createValue();
      while (reader.next(reader.createKey(), value)) {
        found.append(Base64.getEncoder().encodeToString(value.copyBytes())).append(',');
      }
    }
    return found;
  }
}
