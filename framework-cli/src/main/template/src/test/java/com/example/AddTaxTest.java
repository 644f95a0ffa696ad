package com.example;

import static dev.millrace.testkit.RowsAssert.assertRows;

import dev.millrace.testkit.TestRun;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;

class AddTaxTest {
  private static final String ORDERS =
      """
      id long | amount decimal(12,2)
      1       | 100.00
      2       | 10.05
      """;

  @Test
  void taxIsRoundedToCents() throws Exception {
    Dataset<Row> taxed = TestRun.of(new AddTax()).input("orders", ORDERS).param("rate", 0.19).run();

    assertRows(taxed)
        .are(
            """
            id | amount | tax
            1  | 100.00 | 19.00
            2  | 10.05  | 1.91
            """);
  }

  @Test
  void rateOfZeroGivesNoTax() throws Exception {
    Dataset<Row> taxed = TestRun.of(new AddTax()).input("orders", ORDERS).param("rate", 0).run();

    assertRows(taxed.filter("tax != 0")).areNone();
  }

  @Test
  void taxHasTheTypeOfTheAmount() throws Exception {
    Dataset<Row> taxed = TestRun.of(new AddTax()).input("orders", ORDERS).param("rate", 0.2).run();

    assertRows(taxed).haveSchema("id long, amount decimal(12,2), tax decimal(12,2)");
  }
}
