package dev.millrace.readers.csv;

import de.siegmar.fastcsv.reader.CsvCallbackHandler;
import de.siegmar.fastcsv.reader.RecordType;
import dev.millrace.readers.chars.FileSplitCharacterReader;
import dev.millrace.readers.chars.RewindableLineReader;
import dev.millrace.validation.ValueParser;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The fields of the parser's current record, in one reused buffer. */
final class CsvFieldBuffer extends CsvCallbackHandler<CsvFieldBuffer> {
  private final CsvDialect dialect;
  private final RewindableLineReader window;
  private char[] text = new char[256];
  private int[] ends = new int[16];
  private boolean[] quoted = new boolean[16];
  private int count;
  private boolean anyQuoted;
  private long linesBefore;
  private long line;

  CsvFieldBuffer(CsvDialect dialect, RewindableLineReader window) {
    this.dialect = dialect;
    this.window = window;
  }

  /** A new parser is about to start at this line, which it will call line 1. */
  void restartAt(long firstLine) {
    linesBefore = firstLine - 1;
  }

  long line() {
    return line;
  }

  /** How many fields the record has. */
  int count() {
    return count;
  }

  /** How many of them are kept: all, up to one more than the limit of columns. */
  int kept() {
    return Math.min(count, FileSplitCharacterReader.MAX_COLUMNS + 1);
  }

  char[] text() {
    return text;
  }

  int start(int field) {
    return field == 0 ? 0 : ends[field - 1];
  }

  int end(int field) {
    return ends[field];
  }

  boolean isQuoted(int field) {
    return quoted[field];
  }

  String get(int field) {
    return new String(text, start(field), end(field) - start(field));
  }

  /** Whether the fields from this one on hold nothing but spaces. */
  boolean areBlankFrom(int field) {
    for (int i = start(Math.min(field, kept())); i < start(kept()); i++) {
      if (!ValueParser.isSpace(text[i])) {
        return false;
      }
    }
    return count == kept();
  }

  /** An empty row. A quoted empty field is a value, and so are spaces unless they are padding. */
  boolean isEmptyRow() {
    return (dialect.padded() || start(kept()) == 0) && isBlankRow();
  }

  /** A row of nothing but spaces and delimiters. */
  boolean isBlankRow() {
    return areBlankFrom(0) && IntStream.range(0, kept()).noneMatch(this::isQuoted);
  }

  /** How many lines the record spans. */
  int lines() {
    int lines = 1;
    for (int field = 0; anyQuoted && field < kept(); field++) {
      int start = start(field);
      int end = quoted[field] ? ends[field] : start;
      for (int i = start; i < end; i++) {
        char c = text[i];
        if (c <= '\r' && (c == '\r' || (c == '\n' && (i == start || text[i - 1] != '\r')))) {
          lines++;
        }
      }
    }
    return lines;
  }

  @Override
  protected void beginRecord(long startingLineNumber) {
    line = linesBefore + startingLineNumber;
    count = 0;
    anyQuoted = false;
    window.keepFrom(line);
  }

  @Override
  protected void addField(char[] buffer, int offset, int length, boolean wasQuoted) {
    int field = count++;
    if (field > FileSplitCharacterReader.MAX_COLUMNS) {
      return;
    }
    if (field == ends.length) {
      ends = Arrays.copyOf(ends, field * 2);
      quoted = Arrays.copyOf(quoted, field * 2);
    }
    int start = start(field);
    if (start + length > text.length) {
      text = Arrays.copyOf(text, Math.max(start + length, text.length * 2));
    }
    System.arraycopy(buffer, offset, text, start, length);
    ends[field] = start + length;
    quoted[field] = wasQuoted;
    anyQuoted |= wasQuoted;
    if (dialect.escape() != null) {
      EscapedQuoteReader.restore(text, start, start + length, dialect.quote());
    }
  }

  @Override
  protected void setComment(char[] buffer, int offset, int length) {
    count = 0;
  }

  @Override
  protected void setEmpty() {
    count = 0;
  }

  @Override
  protected @Nullable CsvFieldBuffer buildRecord() {
    return isEmptyRow() ? null : this;
  }

  @Override
  protected RecordType getRecordType() {
    return RecordType.DATA;
  }

  @Override
  protected int getFieldCount() {
    return count;
  }
}
