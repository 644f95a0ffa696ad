package dev.millrace.validation;

import java.text.Normalizer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.spark.sql.types.StructType;

/** Matches column names as people write them: "Order ID" is order_id. */
public final class ColumnNameMatcher {
  private static final Pattern SPACING = Pattern.compile("[\\s\\p{Z}_-]+");

  private final List<String> names;
  private final Map<String, Integer> exact = new HashMap<>();
  private final Map<String, Integer> loose = new HashMap<>();

  /** Indexes these names by position. */
  public ColumnNameMatcher(List<String> names) {
    this.names = names;
    for (int i = 0; i < names.size(); i++) {
      exact.putIfAbsent(names.get(i), i);
      // Where two columns differ only in spelling, neither gets a third spelling.
      loose.merge(key(names.get(i)), i, (first, second) -> -1);
    }
  }

  /** Indexes the fields of a schema. */
  public static ColumnNameMatcher of(StructType schema) {
    return new ColumnNameMatcher(List.of(schema.fieldNames()));
  }

  /** What is left of a name without letter case and spacing. */
  public static String key(String name) {
    String composed = Normalizer.normalize(name, Normalizer.Form.NFC);
    return SPACING.matcher(composed).replaceAll("").toLowerCase(Locale.ROOT);
  }

  /** The position of the column that this name means, or -1. */
  public int indexOf(String name) {
    Integer index = exact.get(name);
    return index != null ? index : loose.getOrDefault(key(name), -1);
  }

  /**
   * The position of each wanted column, or -1. A name that is exactly one's is not another's too.
   */
  public int[] bind(List<String> wanted) {
    Set<String> exactly = new HashSet<>(wanted);
    return wanted.stream()
        .mapToInt(
            column -> {
              int index = indexOf(column);
              boolean taken =
                  index >= 0
                      && !names.get(index).equals(column)
                      && exactly.contains(names.get(index));
              return taken ? -1 : index;
            })
        .toArray();
  }
}
