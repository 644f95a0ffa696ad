package dev.millrace.testkit;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigValueFactory;
import dev.millrace.BatchTransaction;
import dev.millrace.RunContext;
import dev.millrace.internal.config.Variables;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Calls a transaction as a run would, with no config, files or state.
 *
 * <pre>{@code
 * Dataset<Row> result = TestRun.of(new Enrich()).input("orders", orders).param("rate", 0.2).run();
 * }</pre>
 */
public final class TestRun {
  private final BatchTransaction transaction;
  private final Map<String, Dataset<Row>> inputs = new LinkedHashMap<>();
  private Config params = ConfigFactory.empty();
  private Instant time = Instant.EPOCH;

  private TestRun(BatchTransaction transaction) {
    this.transaction = transaction;
  }

  /** A run of this transaction, with id 1, at the start of 1970. */
  public static TestRun of(BatchTransaction transaction) {
    return new TestRun(transaction);
  }

  /** Adds an input. */
  public TestRun input(String name, Dataset<Row> rows) {
    inputs.put(name, rows);
    return this;
  }

  /** Sets one of the transaction's {@code params}. */
  public TestRun param(String path, Object value) {
    params = params.withValue(path, ConfigValueFactory.fromAnyRef(value));
    return this;
  }

  /** Sets the run's time. */
  public TestRun at(Instant runTime) {
    time = runTime;
    return this;
  }

  /** Calls {@code preprocess} and {@code processBatch}, and returns the result. */
  public Dataset<Row> run() throws Exception {
    SparkSession spark =
        inputs.values().stream()
            .findFirst()
            .map(Dataset::sparkSession)
            .orElseGet(SparkExtension::session);
    RunContext run = new Context(spark, 1, time, 1, params, Variables.of(Map.of(), 1, time));
    transaction.preprocess(run);
    return transaction.processBatch(Collections.unmodifiableMap(inputs), run);
  }

  private record Context(
      SparkSession spark,
      long id,
      Instant time,
      int attempt,
      Config params,
      Map<String, String> variables)
      implements RunContext {}
}
