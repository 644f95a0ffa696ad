package dev.millrace.testkit;

import static java.util.Objects.requireNonNull;

import dev.millrace.StreamingTransaction;
import dev.millrace.internal.config.OutputMode;
import dev.millrace.internal.files.Stamp;
import dev.millrace.internal.run.StreamMarks;
import dev.millrace.internal.spark.NamedInputs;
import dev.millrace.internal.stream.Graph;
import dev.millrace.support.Storage;
import dev.millrace.validation.Columns;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.commons.io.file.PathUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/**
 * Runs a streaming transaction on Structured Streaming, one micro-batch after another, with no
 * waiting. {@link TestRun#of(StreamingTransaction)} makes one.
 */
public final class TestStream {
  private static final String RESULT = "result";

  private final StreamingTransaction transaction;
  private final Map<String, List<Dataset<Row>>> batches = new LinkedHashMap<>();
  private final Map<String, Dataset<Row>> lookups = new LinkedHashMap<>();
  private final Map<String, UnaryOperator<Dataset<Row>>> watermarks = new HashMap<>();
  private TestContext context = TestContext.PLAIN;
  private OutputMode mode = OutputMode.APPEND;

  TestStream(StreamingTransaction transaction) {
    this.transaction = transaction;
  }

  /**
   * Adds the next micro-batch of a streaming input. An input that has fewer than others is then
   * empty.
   */
  public TestStream input(String name, Dataset<Row> rows) {
    List<Dataset<Row>> earlier = batches.computeIfAbsent(name, it -> new ArrayList<>());
    if (!earlier.isEmpty()
        && !earlier.get(0).schema().catalogString().equals(rows.schema().catalogString())) {
      throw new IllegalArgumentException(
          "Input \"%s\" was %s, and is now %s. Give each micro-batch the same columns."
              .formatted(
                  name, earlier.get(0).schema().catalogString(), rows.schema().catalogString()));
    }
    earlier.add(rows);
    return this;
  }

  /** The same as a {@link TestData#table}. After the first, columns need no types. */
  public TestStream input(String name, String table) {
    StructType like =
        batches.containsKey(name) ? batches.get(name).get(0).schema() : new StructType();
    return input(name, TextTable.parse(table).rows(like));
  }

  /** Adds a static input, as a source with {@code incremental = false} is. */
  public TestStream lookup(String name, Dataset<Row> rows) {
    lookups.put(name, rows);
    return this;
  }

  /** As {@code watermark} in the input's source. */
  public TestStream watermark(String input, String column, Duration delay) {
    watermarks.put(
        input,
        rows -> rows.withWatermark(Columns.quote(column), delay.toMillis() + " milliseconds"));
    return this;
  }

  /** As {@code outputMode}: append, update or complete. */
  public TestStream outputMode(String name) {
    mode = OutputMode.valueOf(name.toUpperCase(Locale.ROOT));
    return this;
  }

  /** Sets one of the transaction's {@code params}. */
  public TestStream param(String path, Object value) {
    context = context.withParam(path, value);
    return this;
  }

  /** As a {@code name=value} argument. */
  public TestStream variable(String name, String value) {
    context = context.withVariable(name, value);
    return this;
  }

  /** Sets the time that {@code processStream} is told. */
  public TestStream at(Instant runTime) {
    context = context.at(runTime);
    return this;
  }

  /** Returns what the stream gives for each micro-batch, with the windows that this one closes. */
  public List<Dataset<Row>> run() throws Exception {
    Dataset<Row> stream = stream();
    Path folder = Files.createTempDirectory("millrace-stream");
    Storage storage = new Storage(context.spark().sparkContext().hadoopConfiguration());
    List<Dataset<Row>> results = new ArrayList<>();
    try (Graph graph = new Graph(storage, storage.qualify(folder.toUri().toString()))) {
      graph.add(RESULT, stream, mode, run(0, -1));
      int count = batches.values().stream().mapToInt(List::size).max().orElseThrow();
      for (int batch = 0; batch < count; batch++) {
        Graph.Run run = run(2L * batch + 1, batch);
        List<Row> rows = new ArrayList<>(graph.next(RESULT, run).collectAsList());
        if (graph.end(run).marks().values().stream().anyMatch(StreamMarks.Query::unfinished)) {
          Graph.Run empty = run(2L * batch + 2, -1);
          rows.addAll(graph.next(RESULT, empty).collectAsList());
          graph.end(empty);
        }
        results.add(context.spark().createDataFrame(rows, stream.schema()));
      }
    } finally {
      PathUtils.deleteDirectory(folder);
    }
    return results;
  }

  private Dataset<Row> stream() throws Exception {
    if (batches.isEmpty() || !batches.keySet().containsAll(watermarks.keySet())) {
      throw new IllegalStateException(
          "The streaming inputs are %s, and those with a watermark %s. Give each with input(name, rows)."
              .formatted(batches.keySet(), watermarks.keySet()));
    }
    Map<String, Dataset<Row>> inputs = new LinkedHashMap<>();
    batches.forEach(
        (name, rows) ->
            inputs.put(
                name,
                watermarks
                    .getOrDefault(name, UnaryOperator.identity())
                    .apply(Graph.feed(context.spark(), name, rows.get(0).schema()))));
    inputs.putAll(lookups);
    transaction.preprocess(context);
    Dataset<Row> stream = transaction.processStream(NamedInputs.of(inputs), context);
    if (!Graph.isFed(stream)) {
      throw new IllegalStateException(
          "processStream must give a stream that is made from its inputs alone.");
    }
    return stream;
  }

  /** A batch of -1 is no input. */
  private Graph.Run run(long id, int batch) {
    Function<String, Dataset<Row>> rows =
        name -> {
          List<Dataset<Row>> all = requireNonNull(batches.get(name));
          List<Row> given =
              batch >= 0 && batch < all.size() ? all.get(batch).collectAsList() : List.of();
          return context.spark().createDataFrame(given, all.get(0).schema().asNullable());
        };
    return new Graph.Run(
        new Stamp(RESULT, "", 1, id, id), Instant.now(), StreamMarks.NONE, rows, held -> {});
  }
}
