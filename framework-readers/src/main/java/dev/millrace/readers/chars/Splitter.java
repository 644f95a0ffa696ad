package dev.millrace.readers.chars;

import dev.millrace.spi.InputFile;
import dev.millrace.support.Storage;
import dev.millrace.support.records.RecordFormat;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Finds where a file can be divided between records, and the line numbers there, in one pass over
 * its bytes. It follows only quoting that every parser reads alike. At anything else it stops, and
 * the rest of the file is one split: slower, but the same rows.
 */
public final class Splitter {
  /** Stands for a character that the format does not have. */
  public static final int NONE = Integer.MIN_VALUE;

  private static final int BUFFER = 1 << 18;

  /**
   * The characters that decide where a record ends.
   *
   * @param delimiter {@link #NONE} if it is not one character; then any quote ends the dividing
   * @param padded whether spaces may precede an opening quote
   */
  public record Syntax(int delimiter, int quote, int escape, int comment, boolean padded) {
    /** Every line break ends a record. */
    public static final Syntax LINES = new Syntax(NONE, NONE, NONE, NONE, false);
  }

  private final Syntax syntax;
  private final long firstLine;
  private final long size;
  private final boolean[] special = new boolean[256];
  private final List<RecordFormat.Split> splits = new ArrayList<>();
  private long start;
  private long startLine = 1;
  private long line = 1;
  private long recordLine = 1;
  private int previous = '\n';
  private boolean quoted;
  private boolean closing;
  private boolean passing;

  private Splitter(Syntax syntax, long firstLine, long size) {
    this.syntax = syntax;
    this.firstLine = firstLine;
    this.size = size;
    IntStream.of('\n', '\r', syntax.quote(), syntax.escape(), syntax.comment())
        .filter(c -> c != NONE)
        .forEach(c -> special[c] = true);
  }

  /** The splits of a file whose records start at {@code firstLine}. */
  public static List<RecordFormat.Split> split(
      Storage storage, InputFile file, String charset, Syntax syntax, long firstLine, long size)
      throws IOException {
    boolean ascii =
        IntStream.of(syntax.delimiter(), syntax.quote(), syntax.escape(), syntax.comment())
            .allMatch(c -> c < 128);
    // In other character sets a byte that looks like a line break or a quote may be neither.
    if (file.size() <= size
        || !ascii
        || !charset.matches("UTF-8|US-ASCII|ISO-8859-\\d+|windows-125\\d")
        || storage.isCompressed(file.path())) {
      return List.of(RecordFormat.Split.whole(file));
    }
    try (InputStream in = storage.open(file.path())) {
      return new Splitter(syntax, firstLine, size).scan(in, file.size());
    }
  }

  private List<RecordFormat.Split> scan(InputStream in, long length) throws IOException {
    byte[] buffer = new byte[BUFFER];
    long offset = 0;
    int count = in.read(buffer);
    // A byte order mark is not part of the first field.
    int from =
        count >= 3
                && buffer[0] == (byte) 0xEF
                && buffer[1] == (byte) 0xBB
                && buffer[2] == (byte) 0xBF
            ? 3
            : 0;
    while (count > 0 && start + size < length && scan(buffer, from, count, offset)) {
      offset += count;
      count = in.read(buffer);
      from = 0;
    }
    splits.add(new RecordFormat.Split(start, length, startLine));
    return List.copyOf(splits);
  }

  /** Returns false where it can no longer be sure. */
  private boolean scan(byte[] buffer, int from, int count, long offset) {
    for (int i = from; i < count; i++) {
      if (!closing && previous != '\n' && previous != '\r') {
        int plain = i;
        while (plain < count && !special[buffer[plain] & 0xFF]) {
          plain++;
        }
        previous = plain > i ? buffer[plain - 1] : previous;
        i = plain;
      }
      if (i < count && !accept(buffer[i], offset + i)) {
        return false;
      }
    }
    return true;
  }

  private boolean accept(int c, long offset) {
    int before = previous;
    previous = c;
    if (c == '\n' && before == '\r') {
      return true;
    }
    if (!quoted && (before == '\n' || before == '\r')) {
      beginRecord(c, offset);
    }
    if (c == '\n' || c == '\r') {
      line++;
      closing = false;
      return true;
    }
    return passing || (c != syntax.escape() && quoting(c, before));
  }

  private void beginRecord(int c, long offset) {
    recordLine = line;
    passing = line < firstLine || c == syntax.comment();
    if (line > firstLine && offset - start >= size) {
      splits.add(new RecordFormat.Split(start, offset, startLine));
      start = offset;
      startLine = line;
    }
  }

  private boolean quoting(int c, int before) {
    if (closing) {
      closing = false;
      quoted = c == syntax.quote();
      // Text after a closing quote makes the reader reject the record's first line.
      passing = !quoted && c != syntax.delimiter();
      return !passing || (line == recordLine && !syntax.padded());
    }
    if (c != syntax.quote()) {
      return true;
    }
    if (quoted) {
      quoted = false;
      closing = true;
      return true;
    }
    quoted = before == syntax.delimiter() || before == '\n' || before == '\r';
    return syntax.delimiter() != NONE && (quoted || !syntax.padded());
  }
}
