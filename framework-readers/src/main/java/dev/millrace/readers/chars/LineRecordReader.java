package dev.millrace.readers.chars;

import java.io.IOException;

/** Records that are one line each. */
public abstract class LineRecordReader extends TextFieldRecordReader {
  private final NonBlankLineReader lines;

  protected LineRecordReader(NonBlankLineReader lines, ParsedTextFieldValues cells) {
    super(cells);
    this.lines = lines;
  }

  /** Sets the cells, which have begun with this line. */
  protected abstract void fill(char[] text);

  @Override
  public final boolean next() throws IOException {
    if (!lines.next()) {
      return false;
    }
    char[] text = lines.text().toCharArray();
    cells.begin(text);
    fill(text);
    return true;
  }

  @Override
  public final long line() {
    return lines.number();
  }

  @Override
  public final String raw() {
    return lines.text();
  }

  @Override
  public final void close() throws IOException {
    lines.close();
  }
}
