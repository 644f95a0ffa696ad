package dev.millrace.readers.chars;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.PositionedReadable;
import org.jspecify.annotations.Nullable;

/**
 * Walks over bytes from the start of one record to that of a later one, several times as fast as a
 * parser. It follows only quoting that every parser reads alike, and gives up at anything else.
 */
public final class RecordBoundaryScanner {
  /** Stands for a character that the format does not have. */
  public static final int NONE = Integer.MIN_VALUE;

  private static final int BUFFER = 1 << 17;
  private static final int LEAST_BUFFER = 1 << 12;
  private static final long EACH_BYTE = 0x0101010101010101L;
  private static final byte[] BYTE_ORDER_MARK = "\uFEFF".getBytes(UTF_8);

  /**
   * The characters that decide where a record ends.
   *
   * @param delimiter {@link #NONE} if it is not one character; then the walk gives up at any quote
   * @param padded whether spaces may precede an opening quote
   */
  public record Syntax(int delimiter, int quote, int escape, int comment, boolean padded) {
    static final Syntax LINES = new Syntax(NONE, NONE, NONE, NONE, false);
  }

  /** The start of a record. The line at which the walk began is line 1. */
  record Place(long offset, long line) {}

  private final Syntax syntax;
  private final long firstLine;
  private final long target;
  private final long quotes;
  private final long escapes;
  private @Nullable Place found;
  private long line = 1;
  private long recordLine = 1;
  private int previous = '\n';
  private boolean quoted;
  private boolean closing;
  private boolean passing;

  /** Looks for a record after {@code firstLine}, at or after the offset {@code target}. */
  RecordBoundaryScanner(Syntax syntax, long firstLine, long target) {
    this.syntax = syntax;
    this.firstLine = firstLine;
    this.target = target;
    this.quotes = EACH_BYTE * (syntax.quote() & 0xFF);
    this.escapes = EACH_BYTE * (syntax.escape() & 0xFF);
  }

  /** The first such record, unless the walk gives up or reaches the limit. */
  Optional<Place> from(PositionedReadable in, long start, long limit) throws IOException {
    if (IntStream.of(syntax.delimiter(), syntax.quote(), syntax.escape(), syntax.comment())
        .anyMatch(c -> c > Byte.MAX_VALUE)) {
      return Optional.empty();
    }
    byte[] buffer = new byte[(int) Math.min(BUFFER, target - start + LEAST_BUFFER)];
    boolean going = true;
    for (long offset = start; going && offset < limit; offset += buffer.length) {
      int count = (int) Math.min(buffer.length, limit - offset);
      in.readFully(offset, buffer, 0, count);
      int mark = BYTE_ORDER_MARK.length;
      // A byte order mark is not part of the first field.
      boolean marked = offset == 0 && Arrays.equals(buffer, 0, mark, BYTE_ORDER_MARK, 0, mark);
      going = scan(buffer, marked ? mark : 0, count, offset);
    }
    return Optional.ofNullable(found);
  }

  /** Returns false where it has found the record, or can no longer be sure. */
  private boolean scan(byte[] buffer, int from, int count, long offset) {
    ByteBuffer words = ByteBuffer.wrap(buffer).order(ByteOrder.LITTLE_ENDIAN);
    for (int i = from; i < count; i++) {
      if (!closing && previous != '\n' && previous != '\r') {
        int plain = passPlain(words, i, count);
        previous = plain > i ? buffer[plain - 1] : previous;
        i = plain;
      }
      if (i < count && !accept(buffer[i], offset + i)) {
        return false;
      }
    }
    return true;
  }

  /** Passes over bytes that change nothing, eight at a time. It may stop early. */
  private int passPlain(ByteBuffer buffer, int from, int count) {
    int at = from;
    while (at + Long.BYTES <= count) {
      long bytes = buffer.getLong(at);
      long marks = below(bytes, '\r' + 1) | below(bytes ^ quotes, 1) | below(bytes ^ escapes, 1);
      if (marks != 0) {
        return at + Long.numberOfTrailingZeros(marks) / Byte.SIZE;
      }
      at += Long.BYTES;
    }
    return at;
  }

  /** Has its lowest set bit in the first of the bytes that is less than the bound, if any is. */
  private static long below(long bytes, int bound) {
    return (bytes - EACH_BYTE * bound) & ~bytes & (EACH_BYTE << 7);
  }

  private boolean accept(int c, long offset) {
    int before = previous;
    previous = c;
    if (c == '\n' && before == '\r') {
      return true;
    }
    if (!quoted && (before == '\n' || before == '\r') && !beginRecord(c, offset)) {
      return false;
    }
    if (c == '\n' || c == '\r') {
      line++;
      closing = false;
      return true;
    }
    return passing || (c != syntax.escape() && quoting(c, before));
  }

  private boolean beginRecord(int c, long offset) {
    recordLine = line;
    passing = line < firstLine || c == syntax.comment();
    if (line > firstLine && offset >= target) {
      found = new Place(offset, line);
    }
    return found == null;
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
