package dev.millrace.internal.state;

import dev.millrace.MillraceException;
import org.jspecify.annotations.Nullable;

/** The state store failed or refused. Whether the operation took effect is not known. */
public final class StateException extends MillraceException {
  public StateException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }

  static StateException overtaken(String workflow, @Nullable Throwable cause) {
    return new StateException(
        "The state of \"%s\" is not as this driver left it; another may have taken over."
            .formatted(workflow),
        cause);
  }
}
