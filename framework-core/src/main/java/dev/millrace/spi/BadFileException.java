package dev.millrace.spi;

import dev.millrace.MillraceException;
import dev.millrace.support.text.FailureMessages;
import java.net.URI;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** A file cannot be read as a whole. A bad row is no such case: it is a reject. */
public final class BadFileException extends RuntimeException {
  private static final String ADVICE =
      ". Check that the file is complete, and that format is right";

  private final URI file;

  /**
   * The reason says what is wrong and then what to do, as in "line 3 is not UTF-8. Set charset".
   */
  public BadFileException(URI file, String reason) {
    this(file, reason, null);
  }

  /** As above, with the failure that showed it. */
  public BadFileException(URI file, String reason, @Nullable Throwable cause) {
    super(reason, cause);
    this.file = file;
  }

  /**
   * Attributes to a file any failure in reading it. One of Millrace's own brings its advice along.
   */
  public static BadFileException of(URI file, Throwable failure) {
    BadFileException known = ExceptionUtils.throwableOfType(failure, BadFileException.class);
    if (known != null) {
      return known;
    }
    return failure instanceof MillraceException
        ? new BadFileException(file, FailureMessages.describe(failure))
        : new BadFileException(file, FailureMessages.describe(failure) + ADVICE, failure);
  }

  /** A file that a library has failed on, with no more than this to say why. */
  public static BadFileException unexplained(URI file, String failure) {
    return new BadFileException(file, failure + ADVICE);
  }

  public URI file() {
    return file;
  }
}
