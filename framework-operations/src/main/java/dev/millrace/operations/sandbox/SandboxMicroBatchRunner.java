package dev.millrace.operations.sandbox;

import dev.millrace.internal.catalyst.stream.WorkflowStreamingQueries;
import dev.millrace.internal.config.StreamOutputMode;
import dev.millrace.internal.run.StreamProgress;
import dev.millrace.spi.output.WritingRunIdentity;
import dev.millrace.support.Storage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.apache.commons.io.file.PathUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/**
 * Runs one streaming DataFrame by itself, one micro-batch after another, with its state in a
 * temporary folder.
 */
public final class SandboxMicroBatchRunner implements AutoCloseable {
  private static final String RESULT = "result";

  private final Path folder = Files.createTempDirectory("millrace-stream");
  private final Function<String, Dataset<Row>> noRows;
  private final WorkflowStreamingQueries graph;
  private long runs;

  /**
   * Starts the stream.
   *
   * @param stream made from {@link #input}s
   * @param outputMode append, update or complete
   * @param noRows gives each input's columns
   */
  public SandboxMicroBatchRunner(
      Dataset<Row> stream, String outputMode, Function<String, Dataset<Row>> noRows)
      throws Exception {
    Storage storage = new Storage(stream.sparkSession().sparkContext().hadoopConfiguration());
    this.noRows = noRows;
    this.graph = new WorkflowStreamingQueries(storage, storage.qualify(folder.toUri().toString()));
    try {
      if (!WorkflowStreamingQueries.isFed(stream)) {
        throw new IllegalStateException(
            "processStream must give a stream that is made from its inputs alone.");
      }
      graph.add(
          RESULT,
          stream,
          StreamOutputMode.valueOf(outputMode.toUpperCase(Locale.ROOT)),
          run(noRows));
    } catch (Exception e) {
      close();
      throw e;
    }
  }

  /** A streaming DataFrame that gets its rows from {@link #next}. */
  public static Dataset<Row> input(SparkSession spark, String name, StructType columns) {
    return WorkflowStreamingQueries.feed(spark, name, columns);
  }

  /** What the stream gives for one micro-batch of each input, with the windows that this closes. */
  public List<Row> next(Function<String, Dataset<Row>> inputs) throws Exception {
    WorkflowStreamingQueries.Run run = run(inputs);
    List<Row> rows = new ArrayList<>(graph.next(RESULT, run).collectAsList());
    if (graph.end(run).marks().values().stream().anyMatch(StreamProgress.Query::unfinished)) {
      WorkflowStreamingQueries.Run empty = run(noRows);
      rows.addAll(graph.next(RESULT, empty).collectAsList());
      graph.end(empty);
    }
    return rows;
  }

  @Override
  public void close() throws IOException {
    graph.close();
    PathUtils.deleteDirectory(folder);
  }

  private WorkflowStreamingQueries.Run run(Function<String, Dataset<Row>> inputs) {
    long id = runs++;
    return new WorkflowStreamingQueries.Run(
        new WritingRunIdentity(RESULT, "", 1, id, id),
        Instant.now(),
        StreamProgress.NONE,
        inputs,
        held -> {});
  }
}
