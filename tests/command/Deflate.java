import java.io.FileOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.GZIPOutputStream;

/** Writes a file beside itself as gzip and as zlib, at each level. */
public class Deflate {
  public static void main(String[] arguments) throws Exception {
    byte[] text = Files.readAllBytes(Path.of(arguments[0]));
    for (int i = 0; i <= 9; i++) {
      int level = i;
      String name = arguments[0] + "-" + level;
      try (var zlib = new DeflaterOutputStream(new FileOutputStream(name + ".zz"), new Deflater(level));
          var gzip = new GZIPOutputStream(new FileOutputStream(name + ".gz")) {{ def.setLevel(level); }}) {
        zlib.write(text);
        gzip.write(text);
      }
    }
  }
}
