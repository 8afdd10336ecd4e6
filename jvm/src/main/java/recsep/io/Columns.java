package recsep.io;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** What a read gives for each record. The library has the list of columns. */
public final class Columns implements Serializable {
  public static final String VALUE = "value";
  public static final String PATH = "path";

  public static final Columns NONE = new Columns(new ArrayList<>());

  /** Values that are valid UTF-8. */
  public static final Columns TEXT = new Columns(Arrays.asList(VALUE), true, false);

  /** Hadoop's keys, which need not be true offsets in a compressed file, and values. */
  public static final Columns KEYED = new Columns(Arrays.asList("offset", VALUE), false, true);

  /** A table's typed columns, which its option `columns` chooses. */
  public static final Columns TYPED = new Columns(Arrays.asList(""));

  private static final long serialVersionUID = 1;

  public final ArrayList<String> names;
  final boolean text;
  final boolean keys;

  public Columns(List<String> names) {
    this(names, false, false);
  }

  private Columns(List<String> names, boolean text, boolean keys) {
    this.names = new ArrayList<>(names);
    this.text = text;
    this.keys = keys;
  }

  public static List<String> allNames() {
    NativeLibrary.load();
    List<String> all = new ArrayList<>();
    for (String name; (name = Native.columnName(all.size())) != null; ) {
      all.add(name);
    }
    return all;
  }

  /** Throws if there is no such column. */
  public static boolean isNumber(String name) {
    NativeLibrary.load();
    return Native.columnIsNumber(Options.utf8(name));
  }

  byte[] joined() {
    return names.isEmpty() ? null : Options.utf8(String.join(",", names));
  }
}
