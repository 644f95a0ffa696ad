package com.example;

import static dev.millrace.testkit.RowsAssert.assertRows;

import dev.millrace.testkit.TestWorkflow;
import org.junit.jupiter.api.Test;

/** The real config, with a file of the test's own and a temporary folder for all that it writes. */
class OrdersIT {
  private static final String FILE =
      """
      id,customer,amount,day
      1,Harbour Cafe,120.00,2024-03-01
      2,Corner Books,-5,2024-03-01
      """;

  @Test
  void goodOrdersAreTaxedAndBadOnesKept() throws Exception {
    try (TestWorkflow orders = TestWorkflow.of("orders").file("orders", "march.csv", FILE)) {
      orders.run();

      assertRows(orders.output("lake").select("id", "tax")).are("id | tax \n 1 | 24.00");
      assertRows(orders.rejects("orders").select("line", "rule"))
          .are("line | rule \n 3 | minValue");
    }
  }

  @Test
  void noCrashLosesOrRepeatsAnOrder() throws Exception {
    try (TestWorkflow orders = TestWorkflow.of("orders")) {
      orders.file("orders", "march.csv", FILE).assertExactlyOnce();
    }
  }
}
