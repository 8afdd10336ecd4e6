package recsep.io;

import java.io.IOException;
import java.io.Serializable;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeSet;
import org.apache.hadoop.conf.Configuration;

/** Names and bytes for the library's option table, which alone knows what they mean. */
public final class Options implements Serializable {
  public static final String DELIMITER = "textinputformat.record.delimiter";
  public static final String MAX_LENGTH = "mapreduce.input.linerecordreader.line.maxlength";
  private static final String PREFIX = "recsep.";
  private static final String HEX_PREFIX = "recsep.hex.";
  private static final long serialVersionUID = 1;

  private final LinkedHashMap<String, byte[]> values = new LinkedHashMap<>();

  /** A task has one core, unless its user says otherwise. */
  public Options() {
    values.put("threads", utf8("1"));
  }

  /** Hadoop's own properties, and then any option as recsep.NAME or recsep.hex.NAME. */
  public static Options from(Configuration conf) {
    Options options = new Options();
    if (conf.get(DELIMITER) != null) {
      options.put(DELIMITER, conf.get(DELIMITER));
    }
    if (conf.get(MAX_LENGTH) != null) {
      options.put(MAX_LENGTH, Integer.toString(conf.getInt(MAX_LENGTH, 0)));
    }
    TreeSet<String> names = new TreeSet<>(conf.getPropsWithPrefix(PREFIX).keySet());
    names.stream()
        .filter(name -> !name.startsWith("hex."))
        .forEach(name -> options.put(name, conf.getRaw(PREFIX + name)));
    conf.getPropsWithPrefix(HEX_PREFIX).forEach((name, hex) -> options.put(name, fromHex(hex)));
    return options;
  }

  /** Sets a property that keeps any bytes whole, even through a job's XML. */
  public static void store(Configuration conf, String name, byte[] value) {
    StringBuilder hex = new StringBuilder();
    for (byte b : value) {
      hex.append(String.format("%02x", b));
    }
    conf.set(HEX_PREFIX + name, hex.toString());
  }

  private static byte[] fromHex(String hex) {
    if (hex.length() % 2 != 0 || !hex.matches("\\p{XDigit}*")) {
      throw new IllegalArgumentException(
          HEX_PREFIX + "* takes two hex digits for each byte: " + hex);
    }
    byte[] marked = new BigInteger("01" + hex, 16).toByteArray();
    return Arrays.copyOfRange(marked, 1, marked.length);
  }

  /** The table's own name for an option, or null if there is no such option. */
  public static String nameOf(String name) {
    NativeLibrary.load();
    return Native.optionName(utf8(name));
  }

  public Options copy() {
    Options copy = new Options();
    copy.values.putAll(values);
    return copy;
  }

  public Options put(String name, String value) {
    return put(name, utf8(value));
  }

  public Options put(String name, byte[] value) {
    String known = nameOf(name);
    if (known == null) {
      throw new IllegalArgumentException("recsep: unknown option \"" + name + "\"");
    }
    values.put(known, value);
    return this;
  }

  public boolean has(String name) {
    return values.containsKey(name);
  }

  public boolean isTrue(String name) {
    return has(name)
        && new String(values.get(name), StandardCharsets.UTF_8).equalsIgnoreCase("true");
  }

  /** Finds a bad option now, and not in each task. */
  public Options checked() throws IOException {
    if (has("range") || isTrue("mmap")) {
      throw new IllegalArgumentException(
          "recsep: range and mmap are not for Spark and Hadoop, where splits are the ranges and a"
              + " mapped file that shrinks would end the JVM");
    }
    Native.open(flattened(), null, 0, 0);
    return this;
  }

  byte[][] flattened() {
    NativeLibrary.load();
    byte[][] flat = new byte[2 * values.size()][];
    int i = 0;
    for (Map.Entry<String, byte[]> entry : values.entrySet()) {
      flat[i++] = utf8(entry.getKey());
      flat[i++] = entry.getValue();
    }
    return flat;
  }

  static byte[] utf8(String text) {
    return text.getBytes(StandardCharsets.UTF_8);
  }
}
