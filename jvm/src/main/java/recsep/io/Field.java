package recsep.io;

import java.nio.charset.StandardCharsets;

/** A table's column, as recsep_field has it. */
public final class Field {
  public final String name;
  public final String type;
  public final String declaration;
  public final boolean isInRows;

  Field(byte[] name, byte[] type, byte[] declaration, boolean isInRows) {
    this.isInRows = isInRows;
    this.name = new String(name, StandardCharsets.UTF_8);
    this.type = new String(type, StandardCharsets.UTF_8);
    this.declaration = new String(declaration, StandardCharsets.UTF_8);
  }

  /** A name as the options `schema`, `types` and `columns` take it. */
  public static String quoted(String name) {
    return "`" + name.replace("`", "``") + "`";
  }
}
