package dev.millrace.readers.csv;

import java.io.IOException;
import java.io.Reader;

/** Lets a parser that knows only doubled quotes read escaped ones, by hiding them from it. */
final class EscapedQuoteReader extends Reader {
  /** Stands for an escaped quote. Decoded text has this character only after a high surrogate. */
  private static final char HIDDEN_QUOTE = '\uDC00';

  private final Reader text;
  private final char quote;
  private final char escape;
  private final char[] pending = new char[8192];
  private int position;
  private int limit;

  EscapedQuoteReader(Reader text, char quote, char escape) {
    this.text = text;
    this.quote = quote;
    this.escape = escape;
  }

  /** Puts the quotes back into a field. */
  static void restore(char[] field, int start, int end, char quote) {
    for (int i = start; i < end; i++) {
      if (field[i] == HIDDEN_QUOTE && (i == start || !Character.isHighSurrogate(field[i - 1]))) {
        field[i] = quote;
      }
    }
  }

  @Override
  public int read(char[] buffer, int offset, int length) throws IOException {
    int count = 0;
    while (count < length && (position < limit || (count == 0 && fill()))) {
      char c = pending[position++];
      if (c == escape
          && (position < limit || fill())
          && (pending[position] == quote || pending[position] == escape)) {
        c = pending[position++] == quote ? HIDDEN_QUOTE : escape;
      }
      buffer[offset + count++] = c;
    }
    return count == 0 ? -1 : count;
  }

  @Override
  public void close() throws IOException {
    text.close();
  }

  private boolean fill() throws IOException {
    position = 0;
    limit = Math.max(0, text.read(pending));
    return limit > 0;
  }
}
