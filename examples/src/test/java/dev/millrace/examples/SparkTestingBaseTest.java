package dev.millrace.examples;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.holdenkarau.spark.testing.JavaDataFrameSuiteBase;
import dev.millrace.testkit.SparkExtension;
import dev.millrace.testkit.TestData;
import dev.millrace.testkit.TestRun;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;

/**
 * The assertions of spark-testing-base, on the testkit's session in place of its own JUnit 4 one.
 */
class SparkTestingBaseTest {
  private final JavaDataFrameSuiteBase suite =
      new JavaDataFrameSuiteBase() {
        @Override
        public SparkSession spark() {
          return SparkExtension.session();
        }
      };

  @Test
  void itsAssertionsPassAndFailOnATransactionsResult() throws Exception {
    Dataset<Row> tax =
        TestRun.of(new AddTax())
            .input("orders", "amount decimal(12,2)\n10.05")
            .param("rate", 0.19)
            .run()
            .selectExpr("double(tax) tax");

    suite.assertDataFrameEquals(TestData.table("tax double\n1.91"), tax);
    suite.assertDataFrameApproximateEquals(TestData.table("tax double\n1.9"), tax, 0.02);
    assertThatThrownBy(() -> suite.assertDataFrameEquals(TestData.table("tax double\n1.9"), tax))
        .isInstanceOf(AssertionError.class);
  }
}
