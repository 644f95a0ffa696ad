package dev.millrace.internal.run;

import dev.millrace.RunReport;
import dev.millrace.internal.files.Manifest;
import dev.millrace.internal.files.Stamp;
import java.util.List;
import java.util.Map;

/** Does a run's work on rows. It changes no state and publishes nothing. */
public interface Engine {
  /**
   * Prepares an attempt, without doing anything yet.
   *
   * @param schemas as the last {@link Decision} gave them
   */
  Attempt begin(Plan plan, int attempt, Stamp stamp, Map<String, String> schemas);

  /** Calls every transaction's rollback, last first. One that fails does not stop the others. */
  void rollback(Plan plan, int attempt);

  /** One try at a plan. */
  interface Attempt extends AutoCloseable {
    /** Validates the sources, runs the transactions, and stages and audits each output. */
    Staged stage();

    /** Whether there is a {@code persistBatch} to call. */
    boolean persists();

    /** Calls each {@code persistBatch}. */
    void persist();

    /** Whether any transaction's code has run, so that there may be something to roll back. */
    boolean hasRunUserCode();

    /** The counts of the datasets that are validated so far. */
    List<RunReport.Counts> counts();

    /** Ends any of its work that is still under way, and frees what Spark holds for it. */
    @Override
    void close();
  }

  /** What an attempt has staged. */
  record Staged(
      List<Manifest> manifests,
      List<RunReport.Output> outputs,
      List<String> notes,
      Map<String, String> schemas) {}
}
