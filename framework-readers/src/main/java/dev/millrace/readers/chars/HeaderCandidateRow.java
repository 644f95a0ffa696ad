package dev.millrace.readers.chars;

import dev.millrace.support.records.DayMonthOrderDetector;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * One of the first records of a file.
 *
 * @param next the line after it
 */
public record HeaderCandidateRow(long number, long next, List<String> fields) {
  private static final Pattern NUMBER_OR_DATE = Pattern.compile("\\s*-?[0-9][0-9.,:/ -]*");

  /** Whether text is written as a number or a date is, and so is unlikely to be a name. */
  public static boolean isNumberOrDate(String text) {
    return NUMBER_OR_DATE.matcher(text).matches();
  }

  /** Whether these rows have dates, all with the year first. So it is if there are no rows. */
  public static boolean haveIsoDates(List<HeaderCandidateRow> rows) {
    return rows.isEmpty()
        || DayMonthOrderDetector.areIso(
            rows.stream().flatMap(row -> row.fields().stream()).toList());
  }

  boolean isNumberOrDate(int index) {
    return isNumberOrDate(field(index));
  }

  boolean hasNumberOrDate() {
    return fields.stream().anyMatch(HeaderCandidateRow::isNumberOrDate);
  }

  /** A field, which is empty beyond the end of the record. */
  String field(int index) {
    return index < fields.size() ? fields.get(index) : "";
  }

  /** How many of its fields are not blank. */
  int values() {
    return (int) fields.stream().filter(field -> !field.isBlank()).count();
  }

  /** How many blank fields it ends with. */
  int padding() {
    return fields.size() - filled();
  }

  /** Whether each delimiter is followed by a space, as a comma in a sentence is. */
  boolean isProse() {
    return fields.size() > 1 && fields.stream().skip(1).allMatch(field -> field.startsWith(" "));
  }

  /** How many fields it has up to the last that is not blank. */
  public int filled() {
    int filled = fields.size();
    while (filled > 0 && fields.get(filled - 1).isBlank()) {
      filled--;
    }
    return filled;
  }

  /** Its fields as the names of columns. One that has no name is named by its position. */
  public List<String> names() {
    return IntStream.range(0, filled())
        .mapToObj(
            i ->
                fields.get(i).isBlank()
                    ? "_c" + i
                    : fields.get(i).replaceAll("^[\\s\\p{Z}]+|(?<![\\s\\p{Z}])[\\s\\p{Z}]++$", ""))
        .toList();
  }
}
