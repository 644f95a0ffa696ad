package dev.millrace;

import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * One step of a batch workflow: datasets in, one dataset out.
 *
 * <p>Implement it in a public class with a constructor that takes no arguments, or in a Scala
 * {@code object}. Its methods run on the driver, and one instance serves all runs.
 */
public interface BatchTransaction {
  /** Called in each run, before {@link #processBatch}. */
  default void preprocess(RunContext run) throws Exception {}

  /**
   * Describes the result. It should write nothing: the workflow's outputs do that, exactly once.
   *
   * @param inputs the accepted rows of each input, by name, in the order of the config. Its {@code
   *     get} throws for a name that is no input.
   */
  Dataset<Row> processBatch(Map<String, Dataset<Row>> inputs, RunContext run) throws Exception;

  /**
   * Writes the result to a place that no output covers. It is called at least once: after a crash
   * it is called again with the same rows and the same {@link RunContext#id()}, so key what you
   * write by that id.
   */
  default void persistBatch(Dataset<Row> result, RunContext run) throws Exception {}

  /**
   * Undoes the side effects of a failed attempt. It may be called more than once, in a later
   * process, and for an attempt that had written nothing yet. A driver that was paused may even
   * call it after a later attempt has succeeded, so undo only what {@link RunContext#attempt()}
   * wrote.
   */
  default void rollbackBatch(RunContext run) throws Exception {}
}
