package recsep.spark;

import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Spark's patterns of dates and times, as the library's formats. */
final class TimePatterns {
  private static final Pattern ISO =
      Pattern.compile("yyyy-MM-dd(( |' '|'T')HH:mm(:ss(\\.S+)?)?(X{1,3}|x{1,3}|Z{1,3})?)?");
  private static final Pattern TOKEN = Pattern.compile("'((?:[^']|'')*)'|([A-Za-z])\\2*|[^']");
  private static final Map<String, String> CONVERSIONS = new HashMap<>();

  static {
    for (String row :
        new String[] {
          "%Y y yyyy",
          "%m M MM L LL",
          "%b MMM LLL",
          "%B MMMM LLLL",
          "%d d dd",
          "%j D DDD",
          "%a E EE EEE",
          "%A EEEE",
          "%H H HH",
          "%I h hh",
          "%M m mm",
          "%S s ss",
          "%p a",
          "%z X XX XXX x xx xxx Z ZZ ZZZ ZZZZZ"
        }) {
      String[] words = row.split(" ");
      for (int i = 1; i < words.length; i++) {
        CONVERSIONS.put(words[i], words[0]);
      }
    }
  }

  private TimePatterns() {}

  /** Null if the library reads such values with no format, which is also faster. */
  static String formatOf(String pattern) {
    boolean isUsual = pattern == null || ISO.matcher(pattern.replaceAll("[\\[\\]]", "")).matches();
    return isUsual ? null : translate(pattern);
  }

  private static boolean holds(String format, String conversion) {
    return format.replace("%%", "").contains(conversion);
  }

  private static String translate(String pattern) {
    StringBuilder format = new StringBuilder();
    Matcher token = TOKEN.matcher(pattern);
    for (int at = 0; at < pattern.length(); at = token.end()) {
      if (!token.region(at, pattern.length()).lookingAt()) {
        throw refusal(pattern, "a quote that never closes");
      }
      String text = token.group();
      if (token.group(1) != null) {
        String quoted = token.group(1).isEmpty() ? "'" : token.group(1).replace("''", "'");
        format.append(quoted.replace("%", "%%"));
      } else if (text.charAt(0) == 'S') {
        format.append("%f");
      } else if (CONVERSIONS.containsKey(text)) {
        format.append(CONVERSIONS.get(text));
      } else if (token.group(2) != null || text.equals("[") || text.equals("]")) {
        throw refusal(pattern, text);
      } else {
        format.append(text.replace("%", "%%"));
      }
    }
    // Spark would take 1970 for the year, and strptime 1900.
    if (!holds(format.toString(), "%Y")) {
      throw refusal(pattern, "no year");
    }
    return format.toString();
  }

  /** A type with its format, as the option `schema` takes them. */
  static String declaration(boolean isDate, String pattern) {
    // With no format, a date takes no time of day.
    boolean dropsTime = isDate && pattern != null && pattern.contains("HH");
    String format = dropsTime ? translate(pattern) : formatOf(pattern);
    boolean hasOffset = format != null && holds(format, "%z");
    String type = isDate ? "date" : hasOffset ? "timestamptz" : "timestamp";
    return format == null ? type : type + " '" + format.replace("'", "''") + "'";
  }

  private static IllegalArgumentException refusal(String pattern, String part) {
    return new IllegalArgumentException(
        "recsep: the pattern \""
            + pattern
            + "\" has "
            + part
            + ", which cannot be read; give the"
            + " column one of strptime's formats, as in option(\"types\", \"born date '%d/%m/%y'\")");
  }
}
