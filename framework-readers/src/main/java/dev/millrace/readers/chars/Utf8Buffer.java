package dev.millrace.readers.chars;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetEncoder;
import java.nio.charset.CodingErrorAction;
import org.apache.spark.unsafe.types.UTF8String;

/** Makes Spark's strings in one buffer, so each is valid only until the next. */
final class Utf8Buffer {
  private static final int MAX_BYTES_PER_CHAR = 3;
  private static final int LONGEST = 1 << 10;

  private final CharsetEncoder encoder =
      UTF_8.newEncoder().onMalformedInput(CodingErrorAction.REPLACE);
  private CharBuffer chars = CharBuffer.wrap(new char[0]);
  private ByteBuffer bytes = ByteBuffer.allocate(0);

  @SuppressWarnings("ByteBufferBackingArray") // It is allocated here.
  UTF8String of(char[] text, int start, int end) {
    if (end - start > LONGEST) {
      return UTF8String.fromString(new String(text, start, end - start));
    }
    if (chars.array() != text) {
      chars = CharBuffer.wrap(text);
    }
    if (bytes.capacity() < (end - start) * MAX_BYTES_PER_CHAR) {
      bytes = ByteBuffer.allocate(2 * (end - start) * MAX_BYTES_PER_CHAR);
    }
    encoder.encode(chars.limit(end).position(start), bytes.clear(), true);
    return UTF8String.fromBytes(bytes.array(), 0, bytes.position());
  }
}
