package dev.millrace.testkit;

import static java.util.Objects.requireNonNull;

import dev.millrace.StreamingTransaction;
import dev.millrace.operations.sandbox.SandboxMicroBatchRunner;
import dev.millrace.support.spark.TransactionInputMap;
import dev.millrace.validation.Columns;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/**
 * Runs a streaming transaction on Structured Streaming, one micro-batch after another, with no
 * waiting. {@link TestRun#of(StreamingTransaction)} makes one.
 */
public final class TestStream {

  private final StreamingTransaction transaction;
  private final Map<String, List<Dataset<Row>>> batches = new LinkedHashMap<>();
  private final Map<String, Dataset<Row>> lookups = new LinkedHashMap<>();
  private final Map<String, UnaryOperator<Dataset<Row>>> watermarks = new HashMap<>();
  private UnitTestRunContext context = UnitTestRunContext.PLAIN;
  private String mode = "append";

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
    return input(name, TextTableParser.parse(table).rows(like));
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
    mode = name;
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
    List<Dataset<Row>> results = new ArrayList<>();
    try (SandboxMicroBatchRunner running = new SandboxMicroBatchRunner(stream, mode, rowsOf(-1))) {
      int count = batches.values().stream().mapToInt(List::size).max().orElseThrow();
      for (int batch = 0; batch < count; batch++) {
        results.add(context.spark().createDataFrame(running.next(rowsOf(batch)), stream.schema()));
      }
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
                    .apply(
                        SandboxMicroBatchRunner.input(
                            context.spark(), name, rows.get(0).schema()))));
    inputs.putAll(lookups);
    transaction.preprocess(context);
    return transaction.processStream(TransactionInputMap.of(inputs), context);
  }

  /** A batch of -1 is no input. */
  private Function<String, Dataset<Row>> rowsOf(int batch) {
    return name -> {
      List<Dataset<Row>> all = requireNonNull(batches.get(name));
      List<Row> given =
          batch >= 0 && batch < all.size() ? all.get(batch).collectAsList() : List.of();
      return context.spark().createDataFrame(given, all.get(0).schema().asNullable());
    };
  }
}
