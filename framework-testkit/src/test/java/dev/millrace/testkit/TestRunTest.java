package dev.millrace.testkit;

import static dev.millrace.testkit.RowsAssert.assertRows;
import static dev.millrace.testkit.TestData.table;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.window;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.BatchTransaction;
import dev.millrace.StreamingTransaction;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;

class TestRunTest {
  @Test
  void batchTransactionGetsItsInputsParamsVariablesAndTime() throws Exception {
    BatchTransaction writer =
        (inputs, run) ->
            inputs
                .get("a")
                .withColumn(
                    "note",
                    lit(run.params().getString("x.rate") + run.variables().get("v") + run.time()));
    TestRun run =
        TestRun.of(writer)
            .param("x.rate", new BigDecimal("0.10"))
            .variable("v", "@")
            .at(Instant.parse("2024-03-01T00:00:00Z"));

    assertThatThrownBy(run.input("aa", "id int\n1")::run)
        .hasMessageContaining("no input \"a\". Did you mean \"aa\"?");
    assertRows(run.input("a", "id int\n1").run()).are("id | note\n1 | 0.10@2024-03-01T00:00:00Z");
  }

  @Test
  void streamGivesEachMicroBatchTheWindowsThatItCloses() throws Exception {
    StreamingTransaction count =
        (inputs, run) ->
            inputs
                .get("views")
                .join(inputs.get("pages"), "page")
                .groupBy(window(col("at"), "1 hour"), col("title"))
                .count()
                .drop("window");

    List<Dataset<Row>> results =
        TestRun.of(count)
            .lookup("pages", table("page int | title\n1 | Home"))
            .watermark("views", "at", Duration.ofMinutes(10))
            .input("views", "at timestamp | page int\n2024-03-01 09:00 | 1\n2024-03-01 10:05 | 1")
            .input("views", "at | page\n2024-03-01 09:59 | 1\n2024-03-01 10:10 | 1")
            .input("views", "at | page\n2024-03-01 09:30 | 1")
            .run();

    assertThat(results).hasSize(3);
    assertRows(results.get(0)).areNone();
    assertRows(results.get(1)).are("title | count\nHome | 2");
    assertRows(results.get(2)).areNone();
    assertThat(SparkExtension.session().streams().active()).isEmpty();
  }

  @Test
  void streamInUpdateModeGivesWhatChanged() throws Exception {
    StreamingTransaction total =
        (inputs, run) -> inputs.get("a").union(inputs.get("b")).groupBy("key").count();

    List<Dataset<Row>> results =
        TestRun.of(total)
            .outputMode("update")
            .input("a", "key\nx\ny")
            .input("b", "key\nx")
            .input("a", "key\ny")
            .run();

    assertRows(results.get(0)).are("key | count\nx | 2\ny | 1");
    assertRows(results.get(1)).are("key | count\ny | 2");
  }
}
