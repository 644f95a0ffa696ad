package dev.millrace.readers.csv;

import dev.millrace.readers.chars.LineWindow;
import java.io.IOException;
import java.io.StringReader;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The first records of a file, as one dialect reads them.
 *
 * @param cut whether the file goes on beyond the text that was sampled
 */
record Sample(Dialect dialect, List<Line> records, boolean cut) {
  private static final int RECORDS = 100;

  /**
   * One record.
   *
   * @param next the line after it
   */
  record Line(long number, long next, List<String> fields) {
    /** How many fields it has up to the last that is not blank. */
    int filled() {
      int filled = fields.size();
      while (filled > 0 && fields.get(filled - 1).isBlank()) {
        filled--;
      }
      return filled;
    }

    /** Its fields as the names of columns. One that has no name is named by its position. */
    List<String> names() {
      return IntStream.range(0, filled())
          .mapToObj(
              i ->
                  fields.get(i).isBlank()
                      ? "_c" + i
                      : fields
                          .get(i)
                          .replaceAll("^[\\s\\p{Z}]+|(?<![\\s\\p{Z}])[\\s\\p{Z}]++$", ""))
          .toList();
    }
  }

  static Sample of(Dialect dialect, String head, boolean cut, URI file, long firstLine)
      throws IOException {
    List<Line> records = new ArrayList<>();
    try (CsvScanner scanner =
        new CsvScanner(
            dialect, new LineWindow(new StringReader(head), file, firstLine), firstLine)) {
      while (records.size() <= RECORDS && scanner.next()) {
        Fields fields = scanner.fields();
        if (!scanner.isBroken() && fields.isBlankRow()) {
          continue;
        }
        List<String> texts =
            scanner.isBroken()
                ? List.of()
                : IntStream.range(0, fields.kept()).mapToObj(fields::get).toList();
        records.add(new Line(fields.line(), fields.line() + scanner.lines(), texts));
      }
    }
    if (cut && records.size() > 1) {
      records.remove(records.size() - 1);
    }
    return new Sample(dialect, records, cut);
  }

  /** The records after the one at this index. */
  List<Line> after(int index) {
    return records.subList(index + 1, records.size());
  }
}
