package dev.millrace.readers.fixed;

import java.nio.charset.Charset;
import java.util.Arrays;

/** Finds positions in a line, counted in characters or in bytes. */
final class FixedWidthOffsetFinder {
  /** The place of a position that lies inside a character. */
  static final int INSIDE = -1;

  private final Charset charset;
  private final boolean bytes;
  private final boolean allAlike;
  private int[] places = new int[0];
  private boolean plain;
  private int length;

  FixedWidthOffsetFinder(Charset charset, FixedWidthFormat.Unit unit) {
    this.charset = charset;
    this.bytes = unit == FixedWidthFormat.Unit.BYTES;
    this.allAlike = !countsBytesOf(charset) || charset.newEncoder().maxBytesPerChar() == 1;
  }

  /** Whether a character's bytes do not depend on what precedes it, and one of ASCII has one. */
  static boolean countsBytesOf(Charset charset) {

    return charset.canEncode()
        && "a".getBytes(charset).length == 1
        && "日日".getBytes(charset).length == 2 * "日".getBytes(charset).length;
  }

  /** Takes the next line, and gives its length. */
  int measure(char[] line) {
    int all = 0;
    for (char c : line) {
      all |= c;
    }
    plain = all < 0x80;
    length = plain ? line.length : walk(line);
    return length;
  }

  /** The index in the line's characters of a position; the line's end for any beyond it. */
  int place(int position) {
    int within = Math.min(position, length);
    return plain ? within : places[within];
  }

  private int walk(char[] line) {
    if (places.length <= 4 * line.length) {
      places = new int[4 * line.length + 1];
    }
    int position = 0;
    for (int at = 0; at < line.length; ) {
      int c = Character.codePointAt(line, at);
      int width =
          !bytes || allAlike || c < 0x80 ? 1 : Character.toString(c).getBytes(charset).length;
      places[position] = at;
      Arrays.fill(places, position + 1, position + width, INSIDE);
      position += width;
      at += Character.charCount(c);
    }
    places[position] = line.length;
    return position;
  }
}
