package recsep.io;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Loads the native library, and the codecs beside it, out of the jar. */
final class NativeLibrary {
  private static boolean loaded;

  private NativeLibrary() {}

  /** Not a static initializer, whose failure would name its cause only the first time. */
  static synchronized void load() {
    if (loaded) {
      return;
    }
    String system = System.getProperty("os.name").toLowerCase(Locale.ROOT);
    String platform = system + "-" + System.getProperty("os.arch").replace("amd64", "x86_64");
    String folder = "/recsep/native/" + platform + "/";
    if (NativeLibrary.class.getResource(folder + "files.txt") == null) {
      throw new UnsupportedOperationException(
          "this recsep jar has no native library for "
              + platform
              + "; build the jar on Linux, on the same kind of CPU as the executors");
    }
    try {
      loadFrom(folder);
    } catch (IOException | UnsatisfiedLinkError e) {
      throw new UnsupportedOperationException(
          "recsep cannot load its native library, which needs a glibc no older than the one it was"
              + " built with, and a java.io.tmpdir that allows programs: "
              + e.getMessage(),
          e);
    }
    loaded = true;
  }

  private static void loadFrom(String folder) throws IOException {
    Path directory = Files.createTempDirectory("recsep");
    List<Path> files = new ArrayList<>();
    InputStream list = NativeLibrary.class.getResourceAsStream(folder + "files.txt");
    try (BufferedReader names =
        new BufferedReader(new InputStreamReader(list, StandardCharsets.UTF_8))) {
      for (String name; (name = names.readLine()) != null; ) {
        files.add(directory.resolve(name));
        try (InputStream in = NativeLibrary.class.getResourceAsStream(folder + name)) {
          Files.copy(in, directory.resolve(name));
        }
      }
      System.load(files.get(files.size() - 1).toAbsolutePath().toString());
    } finally {
      for (Path file : files) {
        Files.deleteIfExists(file);
      }
      Files.delete(directory);
    }
  }
}
