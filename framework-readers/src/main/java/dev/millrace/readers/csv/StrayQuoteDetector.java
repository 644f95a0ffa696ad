package dev.millrace.readers.csv;

import dev.millrace.readers.chars.HeaderCandidateRow;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Tells a value that has line breaks from rows that two stray quotes have merged. In {@code
 * 1,"Untitled} and, lines later, {@code 3,Single 12"}, the quotes are text.
 *
 * @param width how many fields a row has
 * @param multiLine the source's setting, if it has one
 */
record StrayQuoteDetector(CsvDialect dialect, int width, @Nullable Boolean multiLine) {
  /** Takes each record as it is quoted. */
  static StrayQuoteDetector never(CsvDialect dialect) {
    return new StrayQuoteDetector(dialect, 0, true);
  }

  /** Whether the record is several rows. */
  boolean areIn(CsvFieldBuffer record) {
    if (Boolean.TRUE.equals(multiLine) || record.lines() == 1) {
      return false;
    }
    if (multiLine != null) {
      return true;
    }
    List<String> fields = IntStream.range(0, record.kept()).mapToObj(record::get).toList();
    // A quote that was doubled shows a program that quotes its values properly.
    if (width < 2
        || fields.stream()
            .anyMatch(field -> hasLineBreak(field) && field.indexOf(dialect.quote()) >= 0)) {
      return false;
    }
    List<List<String>> lines = splitIgnoringQuotes(fields);
    long rows = lines.stream().filter(line -> looksLikeRow(line, fields)).count();
    return rows >= 2 && rows * 2 > lines.size();
  }

  /** Why the first of the merged lines is rejected. */
  String reason() {
    return multiLine == null
        ? "has a stray quote that a later row closes; remove it, set quote = \"\", or set multiLine"
            + " = true if this is one value"
        : "has a quote that is not closed on its line; check quote and multiLine";
  }

  /** The fields of each line that is not blank, if the quotes around line breaks were text. */
  private List<List<String>> splitIgnoringQuotes(List<String> fields) {
    List<List<String>> lines = new ArrayList<>();
    List<String> line = new ArrayList<>();
    for (String field : fields) {
      if (!hasLineBreak(field)) {
        line.add(field);
        continue;
      }
      String[] pieces = field.split("[\r\n]+", -1);
      for (int i = 0; i < pieces.length; i++) {
        if (i > 0) {
          lines.add(line);
          line = new ArrayList<>();
        }
        Collections.addAll(line, pieces[i].split(Pattern.quote(dialect.delimiter()), -1));
      }
    }
    lines.add(line);
    return lines;
  }

  /**
   * A row has all fields, no space after a delimiter, and a number where the record has one. In a
   * record without numbers, a row has at least two values.
   */
  private boolean looksLikeRow(List<String> line, List<String> record) {
    if (line.size() != width
        || (!dialect.padded() && line.stream().anyMatch(field -> field.startsWith(" ")))) {
      return false;
    }
    int[] numbers =
        IntStream.range(0, record.size() == width ? width : 0)
            .filter(i -> HeaderCandidateRow.isNumberOrDate(record.get(i)))
            .toArray();
    return numbers.length == 0
        ? line.stream().filter(field -> !field.isBlank()).count() >= 2
        : Arrays.stream(numbers).anyMatch(i -> HeaderCandidateRow.isNumberOrDate(line.get(i)));
  }

  private static boolean hasLineBreak(String field) {
    return field.indexOf('\n') >= 0 || field.indexOf('\r') >= 0;
  }
}
