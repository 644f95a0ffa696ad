package dev.millrace.validation;

import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.LongType;

/**
 * A value does not fit its type exactly. The message never holds the value, so it is safe to log
 * and equal for all rows with the same fault.
 */
public final class Misfit extends RuntimeException {
  private final boolean twoMeanings;

  /** Has no stack trace: one is thrown for each bad value. */
  public Misfit(String message) {
    this(message, false);
  }

  private Misfit(String message, boolean twoMeanings) {
    super(message, null, false, false);
    this.twoMeanings = twoMeanings;
  }

  /** The text is of the type, but a setting must say which value it is. */
  static Misfit ofTwoMeanings(String message) {
    return new Misfit(message, true);
  }

  boolean hasTwoMeanings() {
    return twoMeanings;
  }

  /** The plain case, as in "not an int". */
  public static Misfit of(DataType type) {
    String name = type instanceof LongType ? "long" : type.simpleString();
    return new Misfit((name.startsWith("i") || name.startsWith("a") ? "not an " : "not a ") + name);
  }
}
