package dev.millrace;

import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * One step of a streaming workflow: streams in, one stream out.
 *
 * <p>Implement it in a public class with a constructor that takes no arguments, or in a Scala
 * {@code object}. Its methods run on the driver, one at a time, and one instance serves all runs.
 * Each micro-batch is a run.
 */
public interface StreamingTransaction {
  /** Called before {@link #processStream}. */
  default void preprocess(RunContext run) throws Exception {}

  /**
   * Describes the result, once each time that the stream starts. It must start no query and write
   * nothing: the workflow's outputs do that, exactly once.
   *
   * @param inputs the accepted rows of each input, by name, in the order of the config. They are
   *     streaming DataFrames, except those that come only from sources that are read whole.
   * @param run the first run after the start
   */
  Dataset<Row> processStream(Map<String, Dataset<Row>> inputs, RunContext run) throws Exception;

  /**
   * Writes one micro-batch of the result to a place that no output covers. It is called at least
   * once: after a crash it is called again with the same input and the same {@link
   * RunContext#id()}, so key what you write by that id.
   */
  default void persistStream(Dataset<Row> batch, RunContext run) throws Exception {}

  /** Undoes the side effects of a failed attempt, as {@link BatchTransaction#rollbackBatch}. */
  default void rollbackStream(RunContext run) throws Exception {}
}
