package recsep.spark;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.mapred.FileSplit;
import org.apache.hadoop.mapred.InputSplit;
import recsep.io.Members;

/** Some of an archive's members. Public only for Hadoop to construct. */
public final class ArchiveSplit extends FileSplit {
  Members members;

  public ArchiveSplit() {}

  private ArchiveSplit(FileSplit whole, Members members) throws IOException {
    super(whole.getPath(), whole.getStart(), whole.getLength(), whole.getLocations());
    this.members = members;
  }

  /** `members` has an item, which may be null, for each file that the splits were made from. */
  static void putIn(InputSplit[] splits, List<Members> members) throws IOException {
    for (int i = 0, file = -1; i < splits.length; i++) {
      FileSplit split = (FileSplit) splits[i];
      file += split.getStart() == 0 ? 1 : 0;
      if (members.get(file) != null) {
        splits[i] = new ArchiveSplit(split, members.get(file));
      }
    }
  }

  @Override
  public void write(DataOutput out) throws IOException {
    super.write(out);
    members.write(out);
  }

  @Override
  public void readFields(DataInput in) throws IOException {
    super.readFields(in);
    members = new Members(in);
  }
}
