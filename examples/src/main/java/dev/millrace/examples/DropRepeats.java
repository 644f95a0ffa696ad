package dev.millrace.examples;

import static java.util.Objects.requireNonNull;

import dev.millrace.RunContext;
import dev.millrace.StreamingTransaction;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Keeps one of each reading that a sensor has sent more than once. */
public final class DropRepeats implements StreamingTransaction {
  @Override
  public Dataset<Row> processStream(Map<String, Dataset<Row>> inputs, RunContext run) {
    // With the watermark's column in the key, Spark forgets a reading once it could only be late.
    return requireNonNull(inputs.get("readings")).dropDuplicates("sensor", "at");
  }
}
