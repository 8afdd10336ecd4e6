package recsep.io;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/** The rest of a path that goes on into an archive. */
public final class Members {
  final byte[] glob;

  /** The bytes at the end of the archive's path that were not spelt out. */
  final int foundLength;

  Members(byte[] glob, int foundLength) {
    this.glob = glob;
    this.foundLength = foundLength;
  }

  public Members(DataInput in) throws IOException {
    glob = new byte[in.readInt()];
    in.readFully(glob);
    foundLength = in.readInt();
  }

  public void write(DataOutput out) throws IOException {
    out.writeInt(glob.length);
    out.write(glob);
    out.writeInt(foundLength);
  }
}
