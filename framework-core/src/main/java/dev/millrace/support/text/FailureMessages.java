package dev.millrace.support.text;

import static java.util.Objects.requireNonNullElse;

import dev.millrace.MillraceException;
import java.util.Arrays;
import java.util.List;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** Says in one line what went wrong. */
public final class FailureMessages {
  private static final int MAX_LENGTH = 600;

  private FailureMessages() {}

  /** The innermost cause, without Spark's error codes, query plans and stack traces. */
  public static String describe(Throwable failure) {
    Throwable cause = innermost(failure);
    String text = requireNonNullElse(cause.getMessage(), "").strip().lines().findFirst().orElse("");
    boolean speaksForItself = text.startsWith("[") || cause instanceof MillraceException;
    String plain =
        SecretRedactor.hide(SparkInputFileNameAliases.removeFrom(text))
            .replaceAll("^\\[[A-Z_.0-9]+] |\\s*SQLSTATE: \\w+", "");
    plain = StringUtils.abbreviate(plain.replaceAll("[.;\\s]+$", ""), MAX_LENGTH);
    if (speaksForItself) {
      return plain;
    }
    return cause.getClass().getSimpleName() + (plain.isEmpty() ? "" : ": " + plain);
  }

  /** The message of an expected failure; any other is a fault of Millrace's. */
  public static String messageOf(Exception failure) {
    return failure instanceof MillraceException
        ? String.valueOf(failure.getMessage())
        : "Unexpected failure: " + describe(failure) + ". The log has the stack trace.";
  }

  /** The last of the chain of causes. */
  public static Throwable innermost(Throwable failure) {
    List<Throwable> chain = ExceptionUtils.getThrowableList(failure);
    return chain.get(chain.size() - 1);
  }

  /** Where in a class a failure came from, as in " at Enrich.java:31"; or nothing. */
  public static String placeIn(Class<?> type, Throwable failure) {
    return Arrays.stream(innermost(failure).getStackTrace())
        .filter(
            frame -> frame.getClassName().startsWith(type.getName()) && frame.getLineNumber() > 0)
        .findFirst()
        .map(frame -> " at " + frame.getFileName() + ":" + frame.getLineNumber())
        .orElse("");
  }
}
