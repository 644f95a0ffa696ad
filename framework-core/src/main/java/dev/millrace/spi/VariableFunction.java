package dev.millrace.spi;

import java.time.ZonedDateTime;

/** A function for {@code {{Name argument}}}. */
public interface VariableFunction {
  /** The name that selects it; letter case does not matter. */
  String name();

  /**
   * The same for the same arguments, so that a run which is tried again gets the same values.
   *
   * @param time the run's time, in the application's zone
   * @throws IllegalArgumentException to say what is wrong with the argument
   */
  String apply(String argument, ZonedDateTime time);
}
