package dev.millrace.readers.cobol;

import java.io.Serializable;
import java.nio.ByteBuffer;

/**
 * How a file is divided into records.
 *
 * @param length of each record, if they are fixed
 * @param countsItself whether the length in a descriptor word includes the word's four bytes
 */
record CobolRecordLengthFormat(Kind kind, int length, Order order, boolean countsItself)
    implements Serializable {
  /** The size of a descriptor word. */
  static final int WORD = 4;

  /** The record formats of z/OS. In a file that has been copied from there, F and FB are alike. */
  enum Kind {
    F,
    FB,
    V,
    VB
  }

  /** Where a descriptor word has its length: in its first two bytes, or its last two. */
  enum Order {
    BIG_ENDIAN,
    LITTLE_ENDIAN,
    LITTLE_ENDIAN_LAST
  }

  boolean isFixed() {
    return kind == Kind.F || kind == Kind.FB;
  }

  /** The number of bytes that follow a descriptor word; negative if it is none. */
  int lengthIn(byte[] word, boolean ofBlock) {
    int whole = ByteBuffer.wrap(word).getInt();
    int swapped = Integer.reverseBytes(whole);
    if (ofBlock && order == Order.BIG_ENDIAN && whole < 0) {
      // The extended form, for large blocks.
      return (whole & Integer.MAX_VALUE) - (countsItself ? WORD : 0);
    }
    int stated =
        order == Order.BIG_ENDIAN
            ? whole >>> 16
            : order == Order.LITTLE_ENDIAN ? swapped & 0xFFFF : swapped >>> 16;
    int rest = order == Order.LITTLE_ENDIAN_LAST ? whole >>> 16 : whole & 0xFFFF;
    return rest != 0 ? -1 : stated - (countsItself ? WORD : 0);
  }
}
