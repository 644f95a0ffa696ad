package dev.millrace;

/** A failure that trying again cannot mend. Its message names the command that does. */
public final class RepairNeededException extends MillraceException {
  public RepairNeededException(String message) {
    super(message);
  }
}
