package dev.millrace.support.spark;

import static org.apache.spark.sql.functions.udf;

import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.util.LongAccumulator;

/**
 * Counts rows as an action consumes them, with no second scan. The count is exact only in the last
 * stage of one action, where Spark counts each partition once however often it is tried.
 */
public final class RowCounter {
  private final LongAccumulator count;

  public RowCounter(SparkSession spark) {
    this.count = spark.sparkContext().longAccumulator();
  }

  /** The rows for which {@code keep} is true; every row that is looked at is counted. */
  public Dataset<Row> filter(Dataset<Row> rows, Column keep) {
    LongAccumulator seen = count;
    UDF1<Boolean, Boolean> tally =
        kept -> {
          seen.add(1L);
          return kept;
        };
    // Marked non-deterministic, it stays where it is in the plan and runs once for each row.
    return rows.filter(udf(tally, DataTypes.BooleanType).asNondeterministic().apply(keep));
  }

  public long value() {
    return count.sum();
  }
}
