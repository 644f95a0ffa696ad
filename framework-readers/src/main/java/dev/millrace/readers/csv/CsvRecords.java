package dev.millrace.readers.csv;

import static java.util.Objects.requireNonNullElse;

import dev.millrace.readers.chars.Binding;
import dev.millrace.readers.chars.CellRecords;
import dev.millrace.readers.chars.Cells;
import dev.millrace.support.Words;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Set;

/** The rows of one split of delimited text, typed, each with its problems. */
final class CsvRecords extends CellRecords {
  private final CsvLayout layout;
  private final CsvScanner scanner;
  private final Binding binding;
  private final int[] fieldOf;

  private final int named;
  private final int least;

  CsvRecords(CsvLayout layout, CsvScanner scanner, Binding binding, Cells cells) {
    super(cells);
    this.layout = layout;
    this.scanner = scanner;
    this.binding = binding;
    this.fieldOf = binding.fields();

    this.named = layout.names().size();
    this.least = requireNonNullElse(layout.format().minimumColumn(), named);
  }

  @Override
  public boolean next() throws IOException {
    Fields fields = scanner.fields();
    // A line of spaces is a value only in a file of one column.
    do {
      if (!scanner.next()) {
        return false;
      }
    } while (named > 1 && fields.count() == 1 && !scanner.isBroken() && fields.isBlankRow());
    cells.begin(fields.text());
    int count = fields.count();
    String fault = scanner.fault();
    if (fault != null) {
      cells.malformed(fault);
    } else if (count < least) {
      cells.malformed(
          "has %s, not %s; %s"
              .formatted(
                  Words.count(count, "field"),
                  least,
                  count == 1
                      ? "check delimiter, or set minimumColumn"
                      : "to allow fewer set minimumColumn"));
    } else if (count > named && hasExtra(fields)) {
      cells.malformed(
          "has more than %s; check delimiter and skipLines, and quote any value that holds the delimiter"
              .formatted(Words.count(named, "field")));
    } else {
      for (int column = 0; column < fieldOf.length; column++) {
        int field = fieldOf[column];
        if (field >= 0 && field < count) {
          cells.set(column, fields.start(field), fields.end(field), fields.isQuoted(field));
        }
      }
    }
    return true;
  }

  @Override
  public long line() {
    return scanner.fields().line();
  }

  @Override
  public String raw() {
    try {
      return scanner.raw();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public Set<String> unreadColumns() {
    return binding.unread();
  }

  @Override
  public void close() throws IOException {
    scanner.close();
  }

  /** Even a blank extra field may mean that a delimiter inside a value has shifted the others. */
  private boolean hasExtra(Fields fields) {
    return layout.format().extraFields() == CsvFormat.ExtraFields.REJECT
        && (fields.count() > layout.width() || !fields.areBlankFrom(named));
  }
}
