package recsep.test;

import org.apache.hadoop.io.compress.GzipCodec;

/** A codec of the user's own, which the library cannot know. */
public final class OwnCodec extends GzipCodec {
  public OwnCodec() {}

  @Override
  public String getDefaultExtension() {
    return ".own";
  }
}
