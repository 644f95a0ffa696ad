package dev.millrace;

import org.jspecify.annotations.Nullable;

/** An expected failure. Its message gives the cause and the remedy, and needs no stack trace. */
public class MillraceException extends RuntimeException {
  /** A failure that Millrace found itself. */
  public MillraceException(String message) {
    super(message);
  }

  /** A failure that was caused by another. */
  public MillraceException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
