package dev.millrace;

/** Is told what a driver is doing. The command line prints from one of these. */
public interface RunListener {
  /** A step of a run begins, such as "validating orders". */
  default void step(String workflow, String step) {}

  /** The driver waits, and this says for what. */
  default void waiting(String workflow, String reason) {}

  /** A run ended. That includes a run which another driver had decided and this one completed. */
  default void finished(RunReport report) {}
}
