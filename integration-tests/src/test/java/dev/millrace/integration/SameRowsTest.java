package dev.millrace.integration;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.testing.Project;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import org.apache.spark.sql.api.java.UDF0;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** All consumers of a result see the same rows. {@link ExecutorLossIT} loses executors too. */
class SameRowsTest extends InStream {
  private static final String RANDOM = "double(reflect('java.lang.Math', 'random'))";
  private static final String DISTINCT_WITH_UUID =
      "select *, uuid() id from (select distinct * from s)";

  @ParameterizedTest
  @ValueSource(strings = {RANDOM, "dice()"})
  void outputsOfAnUncachedRandomResultAgree(String random) {
    Project.spark()
        .udf()
        .register(
            "dice",
            (UDF0<Double>) () -> ThreadLocalRandom.current().nextDouble(),
            DataTypes.DoubleType);

    batch(
        """
        transactions = [{ name = t, sql = "select id, %s r from s", cache = false }]
        outputs.copy { from = t, format = parquet, path = @/copy }
        """
            .formatted(random));

    assertThat(project.rows()).hasSize(100).hasSameElementsAs(rowsOf("copy"));
  }

  @Test
  void transactionThatReadsARandomResultTwiceGetsEachRowOnce() {
    batch(
        """
        transactions = [
          { name = drawn, sql = "select id, %s r from s" }
          { name = t, sql = "select id from drawn where r < 0.5 union all select id from drawn where r >= 0.5" }
        ]
        """
            .formatted(RANDOM));

    assertThat(project.rows()).hasSize(100).doesNotHaveDuplicates();
  }

  @Test
  void checkLooksKeysUpInTheRowsThatWereWritten() {
    batch(
        """
        transactions = [{ name = t, sql = "select %s r from s" }]
        outputs.o.checks = ["references(r, t.r)"]
        """
            .formatted(RANDOM));

    assertThat(project.rows()).hasSize(100);
  }

  @Test
  void laterTransactionsOfAStreamSeeTheSameUuidsAndKeepTheWatermark() {
    withTwoConsumers("select *, uuid() id from s", "");
    deliver("10:00:10,a");
    once();
    deliver("10:05:00,b");
    once();

    assertThat(rowsOf("copy")).hasSize(2).containsAll(project.rows());
    assertThat(project.rows()).hasSize(1);
  }

  @Test
  void randomStreamWithStateAndSeveralConsumersIsRefused() {
    deliver("10:00:10,a");

    assertThat(withTwoConsumers(DISTINCT_WITH_UUID, "").run("--once").failedWith(1))
        .contains("Transaction \"tagged\" keeps state", "Add expect.once = \"true\"");
    assertThat(project.files("copy")).isEmpty();
  }

  @Test
  void randomStreamWithStateIsComputedOnceIfItHasARule() {
    deliver("10:00:10,a", "10:05:00,b", "10:10:00,c");
    withTwoConsumers(
        DISTINCT_WITH_UUID, "expect.once = \"true\", watermark { column = at, delay = 1m }");

    once();
    deliver("10:10:01,c");
    once();

    assertThat(rowsOf("copy")).hasSize(2).containsAll(project.rows());
    assertThat(project.rows()).hasSize(1);
  }

  @Test
  void randomLookupOfAStreamIsTheSameForEachQuery() {
    project.write("pages/a.csv", "page\na");
    deliver("10:00:10,a");
    stream(
        """
        sources.pages { format = csv, path = @/pages, incremental = false }
        transactions = [
          { name = drawn, sql = "select page, %s r from pages" }
          { name = t, sql = "select r from s join drawn using (page)" }
          { name = again, sql = "select r from s join drawn using (page)" }
        ]
        outputs.copy { from = again, format = parquet, path = @/copy }
        """
            .formatted(RANDOM));

    once();

    assertThat(project.rows()).hasSize(1).isEqualTo(rowsOf("copy"));
  }

  private Project withTwoConsumers(String sql, String more) {
    return stream(
        """
        transactions = [
          { name = tagged, sql = "%s", %s }
          { name = ids, sql = "select id from tagged" }
          { name = t, sql = "select max(id) id from tagged group by window(at, '1 minute')" }
        ]
        outputs.copy { from = ids, format = parquet, path = @/copy }
        """
            .formatted(sql, more));
  }

  private void batch(String more) {
    project
        .write(
            "in/a.csv",
            IntStream.range(0, 100).mapToObj(Integer::toString).collect(joining("\n", "id\n", "")))
        .workflow(
            """
            sources.s { format = csv, path = @/in }
            outputs.o { from = t, format = parquet, path = @/out }
            """
                + more)
        .run()
        .succeeded();
  }

  private List<String> rowsOf(String output) {
    return Project.text(project.parquet(output));
  }
}
