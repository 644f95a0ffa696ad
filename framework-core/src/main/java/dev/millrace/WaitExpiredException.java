package dev.millrace;

/** The longest wait ran out before the lease or an upstream workflow came. Nothing was run. */
public final class WaitExpiredException extends MillraceException {
  /** The message says what was waited for. */
  public WaitExpiredException(String message) {
    super(message);
  }
}
