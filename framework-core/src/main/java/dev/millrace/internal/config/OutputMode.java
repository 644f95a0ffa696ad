package dev.millrace.internal.config;

import dev.millrace.spi.Option;

/** Which rows of a stream's result each micro-batch gives. */
public enum OutputMode {
  /** Each row once, when it is final. */
  APPEND,
  /** Each row that has changed. */
  UPDATE,
  /** All rows. */
  COMPLETE;

  static final Option<OutputMode> OPTION =
      Option.choice(
          "outputMode", OutputMode.class, "In a stream: which rows each micro-batch gives.");
}
