package dev.millrace.readers.chars;

import org.apache.spark.unsafe.types.UTF8String;

/**
 * Makes Spark's strings. Short ones of ASCII share one buffer, so each is valid only until the
 * next.
 */
final class Utf8Buffer {
  private final byte[] bytes = new byte[128];

  UTF8String of(char[] text, int start, int end) {
    int length = end - start;
    int all = length > bytes.length ? Character.MAX_VALUE : 0;
    for (int i = 0; i < Math.min(length, bytes.length); i++) {
      all |= text[start + i];
      bytes[i] = (byte) text[start + i];
    }
    return all <= Byte.MAX_VALUE
        ? UTF8String.fromBytes(bytes, 0, length)
        : UTF8String.fromString(new String(text, start, length));
  }
}
