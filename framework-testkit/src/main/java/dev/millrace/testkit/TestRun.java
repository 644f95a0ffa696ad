package dev.millrace.testkit;

import dev.millrace.BatchTransaction;
import dev.millrace.StreamingTransaction;
import dev.millrace.support.spark.TransactionInputMap;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * Calls a transaction as a run would, with no config, files or state.
 *
 * <pre>{@code
 * Dataset<Row> result = TestRun.of(new Enrich()).input("orders", orders).param("rate", 0.2).run();
 * }</pre>
 */
@SuppressWarnings({
  "overloads",
  "FunctionalInterfaceClash"
}) // A transaction under test is a class, not a lambda.
public final class TestRun {
  private final BatchTransaction transaction;
  private final Map<String, Dataset<Row>> inputs = new LinkedHashMap<>();
  private UnitTestRunContext context = UnitTestRunContext.PLAIN;

  private TestRun(BatchTransaction transaction) {
    this.transaction = transaction;
  }

  /** A run of this transaction, with id 1, at the start of 1970. */
  public static TestRun of(BatchTransaction transaction) {
    return new TestRun(transaction);
  }

  /** The same for a stream. */
  public static TestStream of(StreamingTransaction transaction) {
    return new TestStream(transaction);
  }

  /** Adds an input. */
  public TestRun input(String name, Dataset<Row> rows) {
    inputs.put(name, rows);
    return this;
  }

  /** Adds an input that is written as a {@link TestData#table}. */
  public TestRun input(String name, String table) {
    return input(name, TestData.table(table));
  }

  /** Sets one of the transaction's {@code params}. */
  public TestRun param(String path, Object value) {
    context = context.withParam(path, value);
    return this;
  }

  /** As a {@code name=value} argument. */
  public TestRun variable(String name, String value) {
    context = context.withVariable(name, value);
    return this;
  }

  /** Sets the run's time. */
  public TestRun at(Instant runTime) {
    context = context.at(runTime);
    return this;
  }

  /** Calls {@code preprocess} and {@code processBatch}, and returns the result. */
  public Dataset<Row> run() throws Exception {
    transaction.preprocess(context);
    return transaction.processBatch(TransactionInputMap.of(inputs), context);
  }
}
