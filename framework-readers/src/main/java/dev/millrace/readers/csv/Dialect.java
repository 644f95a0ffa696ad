package dev.millrace.readers.csv;

import dev.millrace.readers.chars.Splitter;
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

  Splitter.Syntax syntax() {
    return new Splitter.Syntax(
        delimiter.length() == 1 ? delimiter.charAt(0) : Splitter.NONE,
        quote == NO_QUOTE ? Splitter.NONE : quote,
        escape == null ? Splitter.NONE : escape,
        comment == null ? Splitter.NONE : comment,
        padded);
  }

  /** The delimiter as a message shows it. */
  String label() {
    return delimiter.equals("\t") ? "a tab" : "\"" + delimiter + "\"";
  }
}
