package dev.millrace.support.records;

import dev.millrace.validation.Problem;
import dev.millrace.validation.ValueParser;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The records of one split, good and bad. What it returns is valid until the next record. */
public interface RecordReader extends Closeable {
  /** Moves to the next record, and finds all of its problems. False at the end. */
  boolean next() throws IOException;

  /**
   * The value of a column, in Spark's internal form. It is asked for only if something needs it, so
   * work that cannot fail can wait until then.
   */
  @Nullable Object value(int column);

  /** Whether {@link #value} is null. */
  default boolean isNull(int column) {
    return value(column) == null;
  }

  /** A value that is not null, as {@link ValueParser#parsePlain} gives it, if that is at hand. */
  default long plain(int column) {
    return ValueParser.NOT_PLAIN;
  }

  /**
   * Whether the format has spelled a value itself, whatever the source's patterns and separators.
   */
  default boolean isCanonical(int column) {
    return false;
  }

  /**
   * Whether the format stores a value as text, and could have stored a number or a date instead.
   */
  default boolean isStoredAsText(int column) {
    return false;
  }

  /** The line on which the record starts. */
  long line();

  /** The record as written. */
  String raw();

  /** Why the record cannot be accepted; empty if it can. */
  List<Problem> problems();

  /** The columns that the records so far had and the schema lacks. */
  default Set<String> unreadColumns() {
    return Set.of();
  }
}
