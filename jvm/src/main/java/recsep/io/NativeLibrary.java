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

/** Loads the native library out of the jar, with any library that could not be linked into it. */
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
          platform.matches("linux-(x86_64|aarch64)")
              ? "this recsep jar was built for one CPU, and has no native library for "
                  + platform
                  + "; build it with ./dev jar on Debian or Ubuntu, which gives one for both"
              : "recsep has no native library for "
                  + platform
                  + "; it runs on Linux with glibc, on x86-64 or Arm64");
    }
    try {
      loadFrom(folder);
    } catch (IOException | UnsatisfiedLinkError e) {
      throw new UnsupportedOperationException(
          "recsep cannot load its native library, which needs glibc (2.34 or later, if it was"
              + " built on Debian 12) and a java.io.tmpdir that allows programs: "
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
