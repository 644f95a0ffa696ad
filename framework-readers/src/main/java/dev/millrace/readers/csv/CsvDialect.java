package dev.millrace.readers.csv;

import dev.millrace.readers.chars.RecordBoundaryScanner;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * How one file marks its fields.
 *
 * @param escape null where a quote is escaped by doubling it
 * @param padded whether spaces around fields are to be removed
 */
record CsvDialect(
    String delimiter,
    char quote,
    @Nullable Character escape,
    @Nullable Character comment,
    boolean padded)
    implements Serializable {
  /** Half of a surrogate pair, with which no field of decoded text can start. */
  static final char NO_QUOTE = '\uDC01';

  CsvDialect withPadding() {
    return new CsvDialect(delimiter, quote, escape, comment, true);
  }

  /** Semicolons are the delimiter of countries that write a decimal comma. */
  boolean suggestsDecimalComma() {
    return delimiter.equals(";");
  }

  RecordBoundaryScanner.Syntax syntax() {
    return new RecordBoundaryScanner.Syntax(
        delimiter.length() == 1 ? delimiter.charAt(0) : RecordBoundaryScanner.NONE,
        quote == NO_QUOTE ? RecordBoundaryScanner.NONE : quote,
        escape == null ? RecordBoundaryScanner.NONE : escape,
        comment == null ? RecordBoundaryScanner.NONE : comment,
        padded);
  }

  /** The delimiter as a message shows it. */
  String label() {
    return delimiter.equals("\t") ? "a tab" : "\"" + delimiter + "\"";
  }
}
