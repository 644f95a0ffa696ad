package dev.millrace.readers.chars;

import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.net.URI;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A reader that remembers its latest lines. A parser reads through it, and its owner can then get a
 * record as it was written, or go back to a line. LF, CRLF and CR each end a line.
 */
public final class RewindableLineReader extends Reader {
  private static final int INITIAL_SIZE = 1 << 14;

  private static final URI MESSAGE = URI.create("message");

  private final Reader text;
  private final URI file;
  private char[] buffer;
  private int limit;
  private int position;
  private int anchor;
  private long anchorLine;
  private long keptLine;

  /** The first line of the text has the given number. */
  public RewindableLineReader(Reader text, URI file, long firstLine) {
    this(text, file, firstLine, INITIAL_SIZE);
  }

  private RewindableLineReader(Reader text, URI file, long firstLine, int size) {
    this.buffer = new char[size];
    this.text = text;
    this.file = file;
    this.anchorLine = firstLine;
    this.keptLine = firstLine;
  }

  /** The text of one message. */
  public static RewindableLineReader of(String message) {
    return new RewindableLineReader(new StringReader(message), MESSAGE, 1, message.length() + 1);
  }

  public boolean isMessage() {
    return file.equals(MESSAGE);
  }

  public URI file() {
    return file;
  }

  /** Lets the window forget the lines before this one. */
  public void keepFrom(long line) {
    keptLine = line;
  }

  /** How far the parser has read beyond the start of the line that is kept, less its buffering. */
  public int readAhead() throws IOException {
    moveAnchor(keptLine);
    return Math.max(0, position - anchor - INITIAL_SIZE);
  }

  /** Makes reading go on from the start of a line that is not forgotten. */
  public void seek(long line) throws IOException {
    keepFrom(line);
    while (anchorLine < line && hasMore(anchor)) {
      passLine();
      position = anchor;
      compact();
    }
    position = anchor;
  }

  /** The text of a line, or null after the last. Earlier lines are forgotten. */
  public @Nullable String line(long line) throws IOException {
    seek(line);
    return hasMore(anchor) ? lines(line, 1) : null;
  }

  /** The text of some lines, without the last line break. Earlier lines are forgotten. */
  public String lines(long first, int count) throws IOException {
    moveAnchor(first);
    int end = endOfLine(anchor);
    for (int i = 1; i < count; i++) {
      end = endOfLine(afterBreak(end));
    }
    return new String(buffer, anchor, end - anchor);
  }

  @Override
  public int read(char[] into, int offset, int length) throws IOException {
    if (position == limit) {
      moveAnchor(keptLine);
      compact();
    }
    if (!hasMore(position)) {
      return -1;
    }
    int count = Math.min(length, limit - position);
    System.arraycopy(buffer, position, into, offset, count);
    position += count;
    return count;
  }

  @Override
  public void close() throws IOException {
    text.close();
  }

  private void moveAnchor(long line) throws IOException {
    while (anchorLine < line && hasMore(anchor)) {
      passLine();
    }
  }

  private void passLine() throws IOException {
    anchor = afterBreak(endOfLine(anchor));
    anchorLine++;
  }

  private int endOfLine(int from) throws IOException {
    int at = from;
    while (hasMore(at)) {
      char[] chars = buffer;
      for (int end = limit; at < end; at++) {
        if (chars[at] <= '\r' && (chars[at] == '\n' || chars[at] == '\r')) {
          return at;
        }
      }
    }
    return at;
  }

  private int afterBreak(int end) throws IOException {
    if (!hasMore(end)) {
      return end;
    }
    return buffer[end] == '\r' && hasMore(end + 1) && buffer[end + 1] == '\n' ? end + 2 : end + 1;
  }

  /** Whether there is a character at this offset. It only appends, so offsets stay valid. */
  private boolean hasMore(int offset) throws IOException {
    if (offset < limit) {
      return true;
    }
    if (limit - anchor > FileSplitCharacterReader.MAX_RECORD) {
      throw FileSplitCharacterReader.tooLong(file, anchorLine);
    }
    if (limit == buffer.length) {
      buffer = Arrays.copyOf(buffer, buffer.length * 2);
    }
    int count = text.read(buffer, limit, Math.min(INITIAL_SIZE, buffer.length - limit));
    limit += Math.max(count, 0);
    return count > 0;
  }

  private void compact() {
    int start = Math.min(anchor, position);
    if (start > buffer.length / 2) {
      System.arraycopy(buffer, start, buffer, 0, limit - start);
      limit -= start;
      position -= start;
      anchor -= start;
    }
  }
}
