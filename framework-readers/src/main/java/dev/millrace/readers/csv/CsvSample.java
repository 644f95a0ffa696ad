package dev.millrace.readers.csv;

import dev.millrace.readers.chars.HeaderCandidateRow;
import dev.millrace.readers.chars.RewindableLineReader;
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
record CsvSample(CsvDialect dialect, List<HeaderCandidateRow> records, boolean cut) {
  private static final int RECORDS = 100;

  static CsvSample of(CsvDialect dialect, String head, boolean cut, URI file, long firstLine)
      throws IOException {
    List<HeaderCandidateRow> records = new ArrayList<>();
    try (CsvScanner scanner =
        new CsvScanner(
            dialect,
            new RewindableLineReader(new StringReader(head), file, firstLine),
            firstLine)) {
      while (records.size() <= RECORDS && scanner.next()) {
        CsvFieldBuffer fields = scanner.fields();
        if (!scanner.isBroken() && fields.isBlankRow()) {
          continue;
        }
        List<String> texts =
            scanner.isBroken()
                ? List.of()
                : IntStream.range(0, fields.kept()).mapToObj(fields::get).toList();
        records.add(new HeaderCandidateRow(fields.line(), fields.line() + scanner.lines(), texts));
      }
    }
    if (cut && records.size() > 1) {
      records.remove(records.size() - 1);
    }
    return new CsvSample(dialect, records, cut);
  }

  /** The records after the one at this index. */
  List<HeaderCandidateRow> after(int index) {
    return records.subList(index + 1, records.size());
  }
}
