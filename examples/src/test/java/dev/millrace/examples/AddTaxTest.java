package dev.millrace.examples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.testing.Project;
import dev.millrace.testkit.SparkExtension;
import dev.millrace.testkit.TestRun;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SparkExtension.class)
class AddTaxTest {
  @Test
  void taxIsRoundedToCentsAndAddedToTheAmount(SparkSession spark) throws Exception {
    Dataset<Row> orders = spark.sql("select cast(10.05 as decimal(12,2)) as amount");

    Dataset<Row> taxed = TestRun.of(new AddTax()).input("orders", orders).param("rate", 0.19).run();

    assertThat(Project.text(taxed)).containsExactly("10.05|1.91|11.96");
  }
}
