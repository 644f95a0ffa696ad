package dev.millrace.readers.csv;

import dev.millrace.readers.chars.ByteWalk;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * How one file marks its fields.
 *
 * @param escape null where a quote is escaped by doubling it
 * @param padded whether spaces around fields are to be removed
 */
record Dialect(
    String delimiter,
    char quote,
    @Nullable Character escape,
    @Nullable Character comment,
    boolean padded)
    implements Serializable {
  /** Half of a surrogate pair, with which no field of decoded text can start. */
  static final char NO_QUOTE = '\uDC01';

  Dialect withPadding() {
    return new Dialect(delimiter, quote, escape, comment, true);
  }

  /** Semicolons are the delimiter of countries that write a decimal comma. */
  boolean suggestsDecimalComma() {
    return delimiter.equals(";");
  }

  ByteWalk.Syntax syntax() {
    return new ByteWalk.Syntax(
        delimiter.length() == 1 ? delimiter.charAt(0) : ByteWalk.NONE,
        quote == NO_QUOTE ? ByteWalk.NONE : quote,
        escape == null ? ByteWalk.NONE : escape,
        comment == null ? ByteWalk.NONE : comment,
        padded);
  }

  /** The delimiter as a message shows it. */
  String label() {
    return delimiter.equals("\t") ? "a tab" : "\"" + delimiter + "\"";
  }
}
