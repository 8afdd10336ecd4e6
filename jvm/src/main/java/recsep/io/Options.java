package recsep.io;

import java.io.IOException;
import java.io.Serializable;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;

/** Names and bytes for the library's option table, which alone knows what they mean. */
public final class Options implements Serializable {
  public static final String DELIMITER = "textinputformat.record.delimiter";
  public static final String MAX_LENGTH = "mapreduce.input.linerecordreader.line.maxlength";
  private static final String PREFIX = "recsep.";
  private static final String HEX_PREFIX = "recsep.hex.";
  private static final long serialVersionUID = 1;
  private static String obstacle;

  /** Every value that was given, under the table's own name. The library compares them. */
  private final LinkedHashMap<String, List<byte[]>> values = new LinkedHashMap<>();

  public Options() {}

  /** Any option as recsep.NAME or recsep.hex.NAME, over Hadoop's own properties. */
  public static Options from(Configuration conf) {
    Options hadoops = new Options();
    if (conf.get(DELIMITER) != null) {
      hadoops.add(DELIMITER, conf.get(DELIMITER));
    }
    if (conf.get(MAX_LENGTH) != null) {
      hadoops.add(MAX_LENGTH, Integer.toString(conf.getInt(MAX_LENGTH, 0)));
    }
    if (conf.getBoolean(FileInputFormat.INPUT_DIR_RECURSIVE, false)) {
      hadoops.add("recursive", "true");
    }
    Options own = new Options();
    for (String name : new TreeSet<>(conf.getPropsWithPrefix(PREFIX).keySet())) {
      String property = PREFIX + name;
      if (!property.startsWith(HEX_PREFIX)) {
        own.add(name, conf.getRaw(property));
        continue;
      }
      for (String hex : conf.get(property).split(",", -1)) {
        own.add(property.substring(HEX_PREFIX.length()), fromHex(hex));
      }
    }
    return own.over(hadoops);
  }

  /**
   * Sets these options over those of a configuration, in properties that keep any bytes whole. A
   * read with a rule of its own takes no delimiter or length limit from Hadoop's properties.
   */
  public void storeOver(Configuration conf) {
    if (Native.choosesRule(flattened())) {
      conf.unset(DELIMITER);
      conf.unset(MAX_LENGTH);
    }
    Options all = over(from(conf));
    conf.getPropsWithPrefix(PREFIX).keySet().forEach(name -> conf.unset(PREFIX + name));
    all.values.forEach(
        (name, list) ->
            conf.set(
                HEX_PREFIX + name,
                list.stream().map(Options::toHex).collect(Collectors.joining(","))));
  }

  /** These options, and the defaults that they do not replace. Filters add up. */
  private Options over(Options defaults) {
    Options all = copy();
    defaults.values.forEach(
        (name, list) -> {
          if (!values.containsKey(name) || Native.optionRepeats(utf8(name))) {
            list.forEach(value -> all.add(name, value));
          }
        });
    return all;
  }

  private static String toHex(byte[] value) {
    StringBuilder hex = new StringBuilder();
    for (byte b : value) {
      hex.append(String.format("%02x", b));
    }
    return hex.toString();
  }

  private static byte[] fromHex(String hex) {
    if (hex.length() % 2 != 0 || !hex.matches("\\p{XDigit}*")) {
      throw new IllegalArgumentException(
          HEX_PREFIX + "* takes two hex digits for each byte: " + hex);
    }
    byte[] marked = new BigInteger("01" + hex, 16).toByteArray();
    return Arrays.copyOfRange(marked, 1, marked.length);
  }

  public Options copy() {
    Options copy = new Options();
    values.forEach((name, list) -> copy.values.put(name, new ArrayList<>(list)));
    return copy;
  }

  public Options without(String name) {
    Options rest = copy();
    rest.values.remove(name);
    return rest;
  }

  public Options add(String name, String value) {
    return add(name, utf8(value));
  }

  /** Why the library cannot run in this JVM, or null if it can. */
  public static synchronized String obstacle() {
    try {
      if (obstacle == null) {
        NativeLibrary.load();
      }
    } catch (UnsupportedOperationException e) {
      obstacle = e.getMessage();
    }
    return obstacle;
  }

  /** The table's own name for an option, or null if it has none such. */
  public static String knownName(String name) {
    NativeLibrary.load();
    return Native.optionName(utf8(name));
  }

  public static boolean isForTables(String name) {
    NativeLibrary.load();
    return Native.optionIsForTables(utf8(name));
  }

  /** The last value given under one of the table's own names, or null. */
  public String get(String name) {
    List<byte[]> given = values.get(name);
    return given == null ? null : new String(given.get(given.size() - 1), StandardCharsets.UTF_8);
  }

  /** A copy in which one of the table's own names has only this value. */
  public Options with(String name, String value) {
    return without(name).add(name, value);
  }

  public Options add(String name, byte[] value) {
    String known = knownName(name);
    if (known == null) {
      throw new IllegalArgumentException("recsep: unknown option \"" + name + "\"");
    }
    values.computeIfAbsent(known, unused -> new ArrayList<>()).add(value);
    return this;
  }

  /** Whether one of them says how to find the fields. */
  public boolean choosesTable() {
    return Native.choosesTable(flattened());
  }

  /** False also for a flag that is given as false. */
  public boolean isSet(String name) {
    return Native.isSet(flattened(), utf8(name));
  }

  /** Finds a bad option now, and not in each task. */
  public Options checked() throws IOException {
    if (isSet("range") || isSet("mmap")) {
      throw new IllegalArgumentException(
          "recsep: range and mmap are not for Spark and Hadoop, where splits are the ranges and a"
              + " mapped file that shrinks would end the JVM");
    }
    if (isSet("tail")) {
      throw new IllegalArgumentException(
          "recsep: tail is not for Spark and Hadoop, where no task sees all the input");
    }
    if (isSet("follow") || isSet("flush-after")) {
      throw new IllegalArgumentException(
          "recsep: follow and flush-after are not for Spark and Hadoop, whose tasks must end;"
              + " readStream takes new files as they come");
    }
    Native.check(flattened());
    return this;
  }

  byte[][] flattened() {
    // A task has one core, unless its user says otherwise.
    Options all = over(new Options().add("threads", "1"));
    List<byte[]> flat = new ArrayList<>();
    for (Map.Entry<String, List<byte[]>> entry : all.values.entrySet()) {
      for (byte[] value : entry.getValue()) {
        flat.add(utf8(entry.getKey()));
        flat.add(value);
      }
    }
    return flat.toArray(new byte[0][]);
  }

  static byte[] utf8(String text) {
    return text.getBytes(StandardCharsets.UTF_8);
  }
}
