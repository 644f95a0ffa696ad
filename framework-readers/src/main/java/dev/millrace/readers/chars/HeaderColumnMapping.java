package dev.millrace.readers.chars;

import dev.millrace.validation.ColumnNameMatcher;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** Which field of a file holds each column, going by the names in its header. */
public final class HeaderColumnMapping {
  private final List<String> columns;
  private final List<String> header;
  private final int[] fields;

  public HeaderColumnMapping(List<String> columns, List<String> header) {
    this.columns = columns;
    this.header = header;
    this.fields = new ColumnNameMatcher(header).bind(columns);
  }

  /** For each column its field, or -1. */
  public int[] fields() {
    return fields.clone();
  }

  public List<String> missing() {
    return IntStream.range(0, fields.length)
        .filter(i -> fields[i] < 0)
        .mapToObj(columns::get)
        .toList();
  }

  /** The names in the header that no column reads. */
  public Set<String> unread() {
    Set<String> unread = new LinkedHashSet<>(header);
    Arrays.stream(fields)
        .filter(field -> field >= 0)
        .forEach(field -> unread.remove(header.get(field)));
    return unread;
  }
}
