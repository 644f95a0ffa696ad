package com.example;

import static org.apache.spark.sql.functions.col;

import dev.millrace.BatchTransaction;
import dev.millrace.RunContext;
import java.math.BigDecimal;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Adds each order's tax, at the rate in the workflow's {@code params}. */
public final class AddTax implements BatchTransaction {
  @Override
  public Dataset<Row> processBatch(Map<String, Dataset<Row>> inputs, RunContext run) {
    BigDecimal rate = new BigDecimal(run.params().getString("rate"));
    return inputs
        .get("orders")
        .withColumn("tax", col("amount").multiply(rate).cast("decimal(12,2)"));
  }
}
