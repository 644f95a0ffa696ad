package dev.millrace.benchmarks;

import static java.util.Objects.requireNonNull;

import dev.millrace.BatchTransaction;
import dev.millrace.RunContext;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** The least that a Java transaction can do. */
public final class PassThroughBenchmarkTransaction implements BatchTransaction {
  @Override
  public Dataset<Row> processBatch(Map<String, Dataset<Row>> inputs, RunContext run) {
    return requireNonNull(inputs.get("orders"));
  }
}
