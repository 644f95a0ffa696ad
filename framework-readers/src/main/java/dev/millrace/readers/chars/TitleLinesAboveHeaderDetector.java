package dev.millrace.readers.chars;

import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * Finds the header of a file that has no schema, where the lines above it are clearly titles. They
 * are if they have fewer values than the table's rows, or stand apart from a table with numbers.
 */
public final class TitleLinesAboveHeaderDetector {
  private final List<HeaderCandidateRow> rows;
  private final boolean headerIsSet;

  /**
   * With {@code headerIsSet}, the config says that there is a header, so its names may be numbers.
   */
  public TitleLinesAboveHeaderDetector(List<HeaderCandidateRow> rows, boolean headerIsSet) {
    this.rows = rows;
    this.headerIsSet = headerIsSet;
  }

  /** How many of the rows are titles, which is also the index of the header. */
  public int count() {
    // A line such as "Author, Ann" can look like a header to the title above it, so the last
    // counts.
    for (int header = rows.size() - 2; header > 0; header--) {
      if (isHeaderBelowTitles(header)) {
        return header;
      }
    }
    return 0;
  }

  /** What the summary says, so that no line is passed over in silence. */
  public static List<String> notes(List<HeaderCandidateRow> rows, int header) {
    return header <= 0
        ? List.of()
        : List.of(
            "the header is at line %s, below a title that was passed over"
                .formatted(rows.get(header).number()));
  }

  private boolean isHeaderBelowTitles(int index) {
    HeaderCandidateRow header = rows.get(index);
    List<HeaderCandidateRow> body = rows.subList(index + 1, rows.size());
    if (header.values() * 2 <= header.filled()
        || isMostly(body, row -> row.filled() > header.filled() + header.padding())
        || (!headerIsSet && header.hasNumberOrDate())) {
      return false;
    }
    boolean namesNumbers =
        IntStream.range(0, header.filled()).anyMatch(column -> namesNumbers(header, body, column));
    boolean apart = header.number() > rows.get(index - 1).next();
    return rows.subList(0, index).stream()
        .allMatch(
            line ->
                namesNumbers
                    ? isNarrow(line, header, body)
                        || (index == 1 && isSentence(line, header, apart))
                    : isNarrow(line, header, body) && isShortText(line, header, apart));
  }

  private static boolean isNarrow(
      HeaderCandidateRow line, HeaderCandidateRow header, List<HeaderCandidateRow> body) {
    return line.values() < header.values() && isMostly(body, row -> row.filled() > line.values());
  }

  /** A title such as "Sales, March" may have as many fields as the table. */
  private static boolean isSentence(
      HeaderCandidateRow line, HeaderCandidateRow header, boolean apart) {
    return !line.hasNumberOrDate() && (apart || (line.isProse() && !header.isProse()));
  }

  /** In a table of text alone, the line could also be a header that lacks some names. */
  private static boolean isShortText(
      HeaderCandidateRow line, HeaderCandidateRow header, boolean apart) {
    return line.filled() > 0
        && line.filled() < header.filled()
        && (apart || line.padding() > 0 || line.values() * 2 < header.values());
  }

  /** Whether a column has a name in the header, and mostly numbers or dates below it. */
  private static boolean namesNumbers(
      HeaderCandidateRow header, List<HeaderCandidateRow> body, int column) {
    List<HeaderCandidateRow> filled =
        body.stream().filter(row -> !row.field(column).isBlank()).toList();
    return !header.field(column).isBlank()
        && !header.isNumberOrDate(column)
        && !filled.isEmpty()
        && isMostly(filled, row -> row.isNumberOrDate(column));
  }

  private static boolean isMostly(
      List<HeaderCandidateRow> rows, Predicate<HeaderCandidateRow> test) {
    return rows.stream().filter(test).count() * 2 >= rows.size();
  }
}
