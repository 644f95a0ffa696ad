package dev.millrace.integration;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.window;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.millrace.RunContext;
import dev.millrace.StreamingTransaction;
import dev.millrace.testing.Project;
import dev.millrace.testkit.RowsAssert;
import dev.millrace.testkit.TestWorkflow;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.api.java.function.FlatMapGroupsWithStateFunction;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.GroupState;
import org.apache.spark.sql.streaming.GroupStateTimeout;
import org.apache.spark.sql.streaming.OutputMode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A stream keeps each row that it drops as late among the rejects. */
public class LateRowsTest extends InStream {
  private static final String PAID =
      "sources.paid { format = csv, path = @/paid, schema = \"at timestamp, page string\","
          + " watermark { column = at, delay = 1m }, rejects.path = @/rejects }\n";

  /** Drops repeats of a page. */
  public static final class Unique implements StreamingTransaction {
    @Override
    public Dataset<Row> processStream(Map<String, Dataset<Row>> inputs, RunContext run) {
      return inputs.get("s").dropDuplicatesWithinWatermark("page");
    }
  }

  /** Passes each page on through a function with state. */
  public static final class WithState implements StreamingTransaction {
    @Override
    public Dataset<Row> processStream(Map<String, Dataset<Row>> inputs, RunContext run) {
      FlatMapGroupsWithStateFunction<String, Row, Long, String> pass =
          (String page, Iterator<Row> rows, GroupState<Long> state) -> List.of(page).iterator();
      return inputs
          .get("s")
          .groupByKey((MapFunction<Row, String>) row -> row.getString(1), Encoders.STRING())
          .flatMapGroupsWithState(
              pass,
              OutputMode.Append(),
              Encoders.LONG(),
              Encoders.STRING(),
              GroupStateTimeout.EventTimeTimeout())
          .toDF();
    }
  }

  /** Makes new rows in Java, and gives them a watermark of its own. */
  public static final class Mapped implements StreamingTransaction {
    @Override
    public Dataset<Row> processStream(Map<String, Dataset<Row>> inputs, RunContext run) {
      Dataset<Row> rows = inputs.get("s");
      return rows.map((MapFunction<Row, Row>) row -> row, Encoders.row(rows.schema()))
          .withWatermark("at", "1 minute")
          .groupBy(window(col("at"), "2 minutes", "1 minute"), col("page"))
          .count()
          .drop("window");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "sql = \"" + COUNTS + "\"",
        "sql = \"select count(*) n from s group by window(at, '3 minutes', '1 minute')\"",
        "sql = \"select page, count(*) n from s group by session_window(at, '1 minute'), page\"",
        "sql = \"with c as (select at seen, explode(array(1, 2)) i from s) select distinct * from"
            + " (select * from c union all select * from c)\"",
        "class = dev.millrace.integration.LateRowsTest.Unique",
        "class = dev.millrace.integration.LateRowsTest.WithState"
      })
  void eachLateRowIsOneRejectWithItsFileAndLine(String transaction) {
    stream("transactions = [{ name = t, " + transaction + " }]");
    moveWatermarkTo1009();
    deliver("10:00:05,x", "10:09:30,ok", "10:00:05,x");

    assertThat(once()).containsPattern("result t +2 rows dropped as late");
    assertThat(project.reasons()).containsExactly("3.csv:2 at late", "3.csv:4 at late");
    assertThat(project.rejects().get(0).path("raw").asText()).isEqualTo("2024-03-01 10:00:05,x");
  }

  @Test
  void rowThatSeveralResultsDropIsKeptOnceMaskedAndCountsTowardNoLimit() {
    stream(
        """
        sources.s { maxRejected = 0, mask.page = "keepFirst(1)", repartition = 3, rules.page = [notNull] }
        transactions = [
          { name = t, sql = "select count(*) n from s group by window(at, '1 minute')" }
          { name = pages, sql = "select distinct at, page from s" }
          { name = days, sql = "select count(*) n from s group by window(at, '1 day')" }
        ]
        outputs.p { from = pages, format = parquet, path = @/pages }
        outputs.d { from = days, format = parquet, path = @/days }
        outputs.all { from = s, format = parquet, path = @/all }
        """);
    moveWatermarkTo1009();
    deliver(
        IntStream.range(0, 14)
            .mapToObj(i -> i == 0 ? "10:00:05," : i == 1 ? "10:09:30,ok" : "10:00:05,secret")
            .toArray(String[]::new));
    once();

    List<JsonNode> late =
        project.rejects().stream().filter(it -> it.toString().contains("\"late\"")).toList();
    assertThat(late.stream().map(it -> it.path("line").asInt()))
        .containsExactlyElementsOf(IntStream.range(4, 16).boxed().toList());
    assertThat(late.get(0).toString())
        .contains("\"page\":\"sxxxxx\"", "left out of pages, t\"")
        .doesNotContain("secret");
    assertThat(project.command("rejects", "--rule", "late").succeeded().out())
        .contains("12 rejects");
    assertThat(project.parquet("all").count()).isEqualTo(16);
  }

  @Test
  void rowThatAFilterLeavesOutIsNotLate() {
    sql("select distinct at, page from s where page != 'x'");
    moveWatermarkTo1009();
    deliver("10:00:05,x", "10:00:05,y");
    once();

    assertThat(project.reasons()).containsExactly("3.csv:3 at late");
  }

  @Test
  void rowOfAWrittenSessionStartsNoSecondSessionThatOverlapsIt() {
    sql("select page, count(*) n from s group by session_window(at, '5 minutes'), page");
    deliver("10:00:00,a", "10:07:00,z");
    once();
    deliver("10:04:00,a", "11:00:00,y");
    once();

    assertThat(project.rows()).containsExactlyInAnyOrder("a|1", "z|1");
    assertThat(project.reasons()).containsExactly("2.csv:2 at late");
  }

  @Test
  void lateRowOfEachSideOfAJoinIsARejectOfItsOwnSource() {
    stream(
        PAID
            + "transactions = [{ name = t, sql = \"select s.page from s join paid p on s.page ="
            + " p.page and p.at between s.at and s.at + interval 1 hour\" }]");
    project.write("paid/a.csv", "at,page\n2024-03-01 10:10:00,q");
    moveWatermarkTo1009();
    deliver("10:00:05,x", "10:09:30,ok");
    project.write("paid/b.csv", "at,page\n2024-03-01 10:09:40,ok\n2024-03-01 10:00:06,x");
    once();

    assertThat(project.rows()).containsExactly("ok");
    assertThat(project.reasons()).containsExactly("b.csv:3 at late", "3.csv:2 at late");
  }

  @Test
  void joinedRowWhoseWindowHasClosedIsKeptWithItsValues() {
    stream(
        PAID
            + "transactions = [{ name = t, sql = \"select page, count(*) n from s join (select page"
            + " from paid) using (page) group by window(at, '1 minute'), page\" }]");
    project.write("paid/a.csv", "at,page\n2024-03-01 10:10:00,q");
    moveWatermarkTo1009();
    project.write("paid/b.csv", "at,page\n2024-03-01 10:10:00,a");
    once();

    assertThat(project.reasons()).containsExactly("null:null late");
    assertThat(project.rejects().get(0).at("/values/page").asText()).isEqualTo("a");
  }

  @Test
  void rowsThatJavaCodeHasMadeAreKeptOnceEachWithTheirValues() {
    stream(
        "sources.s.watermark = null\n"
            + "transactions = [{ name = t, class = dev.millrace.integration.LateRowsTest.Mapped"
            + " }]");
    moveWatermarkTo1009();
    deliver("10:00:05,x", "10:00:05,x", "10:09:30,ok");
    once();

    assertThat(project.rejects().stream().map(it -> it.at("/values/page").asText()))
        .containsExactly("x", "x");
  }

  @Test
  void lateRowOfATransactionWithAWatermarkIsARejectOfThatTransaction() {
    stream(
        """
        sources.s.watermark = null
        transactions = [
          { name = parsed, sql = "select at, upper(page) page from s", watermark { column = at, delay = 1m } }
          { name = t, sql = "select count(*) n from parsed group by window(at, '1 minute')" }
        ]
        """);
    moveWatermarkTo1009();
    deliver("10:09:30,ok", "10:00:05,x");
    once();

    assertThat(project.rejects()).isEmpty();
    assertThat(project.lines(".millrace/local/w/rejects/parsed"))
        .singleElement()
        .asString()
        .contains("\"page\":\"X\"", "\"rule\":\"late\"");
  }

  @Test
  void replayLeavesLateRowsAndKeepsARejectThatHasBecomeLate() {
    String flow =
        "transactions = [{ name = t, sql = \"%s\" }]\noutputs.all { from = s, format = parquet, path = @/all }\n"
            .formatted(COUNTS);
    stream(flow + "sources.s.expect.late = \"page != 'bad'\"");
    moveWatermarkTo1009();
    deliver("10:00:05,x", "10:00:06,bad");
    once();

    assertThat(stream(flow).command("rejects replay", "--yes").succeeded().out())
        .contains("late rows stay");
    project.command("rejects replay", "--yes").succeeded();

    assertThat(project.reasons()).containsExactlyInAnyOrder("3.csv:2 at late", "3.csv:3 at late");
    assertThat(Project.text(project.parquet("all").select("page")))
        .containsExactlyInAnyOrder("a", "z", "z", "x", "bad");
  }

  @Test
  void lateRowIsKeptOnceWhereverTheDriverCrashes() throws Exception {
    stream("transactions = [{ name = t, class = dev.millrace.integration.LateRowsTest.Unique }]");
    try (TestWorkflow workflow = TestWorkflow.of(project.folder, "w")) {
      workflow.file("s", "1.csv", "at,page\n2024-03-01 10:10:00,z").run();
      workflow.file("s", "2.csv", "at,page\n2024-03-01 10:10:00,z").run();
      workflow.file("s", "3.csv", "at,page\n2024-03-01 10:00:00,x").run();

      RowsAssert.assertRows(workflow.rejects("s").select("file", "rule"))
          .are("file | rule\n3.csv | late");
      workflow.assertExactlyOnce();
    }
  }

  /** Spark drops rows by the watermark of the micro-batch before, so this takes two. */
  private void moveWatermarkTo1009() {
    deliver("10:00:00,a", "10:10:00,z");
    once();
    deliver("10:10:00,z");
    once();
  }
}
