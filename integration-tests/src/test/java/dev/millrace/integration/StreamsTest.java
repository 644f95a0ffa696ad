package dev.millrace.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.RunContext;
import dev.millrace.StreamingTransaction;
import dev.millrace.testing.BackgroundDriver;
import dev.millrace.testing.Project;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Streams over files, which need no server. */
public class StreamsTest extends InStream {

  /** Reads a stream whose offsets no run holds. */
  public static final class Stray implements StreamingTransaction {
    @Override
    public Dataset<Row> processStream(Map<String, Dataset<Row>> inputs, RunContext run) {
      return inputs
          .get("s")
          .select("at")
          .union(run.spark().readStream().format("rate").load().select("timestamp"));
    }
  }

  @Test
  void windowsCloseOnceAcrossRestartsAndLateRowsAreCountedOneByOne() {
    sql(COUNTS);
    deliver("10:00:01,a", "10:00:59,a", "10:01:10,b");
    once();
    assertThat(project.rows()).isEmpty();

    deliver("10:00:30,a", "10:03:00,c");
    once();
    assertThat(project.rows()).containsExactlyInAnyOrder("10:00|a|3", "10:01|b|1");

    deliver("10:00:02,a", "10:00:03,a", "10:00:04,a", "10:02:30,c");
    assertThat(once()).containsPattern("result t +3 rows dropped as late");
    assertThat(once()).contains("nothing new");
    assertThat(project.command("status").succeeded().out())
        .contains("keeps state; watermark 2024-03-01T10:02:00Z");

    deliver("10:09:00,z");
    once();
    assertThat(project.rows())
        .containsExactlyInAnyOrder("10:00|a|3", "10:01|b|1", "10:02|c|1", "10:03|c|1");
  }

  @Test
  void rowWithNoTimeOrFromTheFarFutureIsARejectAndMakesNoOtherLate() {
    sql(COUNTS).write("in/0.csv", "at,page\n,a\n2204-03-01 10:00:00,a\n2024-03-01 10:00:00,a");
    once();
    deliver("10:00:05,a", "10:05:00,z");
    once();

    assertThat(project.rows()).containsExactly("10:00|a|2");
    assertThat(project.reasons()).containsExactly("0.csv:2 at notNull", "0.csv:3 at maxAhead");
  }

  @Test
  void sameBytesGiveTheSameRowsAndRejectsAsInABatchHoweverManyQueriesReadThem(@TempDir Path other) {
    String flow =
        """
        sources.s { format = csv, path = @/in, schema = "id int, amount decimal(5,2)", rules.id = [minValue(1)], rejects.path = @/rejects }
        transactions = [
          { name = t, sql = "select * from s" }
          { name = twice, sql = "select id from s union all select id from t" }
          { name = why, sql = "select line from s_rejected" }
        ]
        outputs { o { from = t, format = parquet, path = @/out }, b { from = twice, format = parquet, path = @/b }, c { from = why, format = json, path = @/c } }
        """;
    String file = "\uFEFFExport\r\nAmount;ID\r\n7,25;1\r\n\r\nx;2\r\n1;0\r\n";
    Project batch = new Project(other).workflow(flow).write("in/a.csv", file);
    batch.run().succeeded();
    project.workflow("runMode = STREAM\n" + flow).write("in/a.csv", file);
    once();

    assertThat(project.rows()).isEqualTo(batch.rows()).containsExactly("1|7.25");
    assertThat(project.lines("rejects")).isEqualTo(batch.lines("rejects")).hasSize(2);
    assertThat(project.lines("c")).isEqualTo(batch.lines("c")).hasSize(2);
    assertThat(project.parquet("b").count()).isEqualTo(2);
  }

  @Test
  void runningStreamTakesUpAChangedLookupAndKeepsItsRejectsOnce() throws Exception {
    stream(
            """
            batchTime = 20ms
            sources.names { format = csv, path = @/names, schema = "page string, code int", incremental = false, rejects.path = @/bad }
            transactions = [{ name = t, sql = "select page, code from s join names using (page)" }]
            """)
        .write("names/n.csv", "page,code\na,1\nb,x");
    deliver("10:00:00,a");
    try (BackgroundDriver running = new BackgroundDriver(project)) {
      running.awaitRuns(1);
      deliver("10:00:01,a");
      running.awaitRuns(2);
      project.write("names/.m", "page,code\nb,2");
      Files.move(project.folder.resolve("names/.m"), project.folder.resolve("names/m.csv"));
      deliver("10:00:02,b");
      running.awaitRuns(3);
    }
    deliver("10:00:03,b");
    once();

    assertThat(project.rows()).containsExactlyInAnyOrder("a|1", "a|1", "b|2", "b|2");
    assertThat(project.lines("bad")).as("once for each content of the source").hasSize(2);
    assertThat(Project.spark().streams().active()).isEmpty();
  }

  @Test
  void onceReadsTheWholeBacklogAndCompleteModeReplaces() {
    stream(
        """
        sources.s { maxFilesPerRun = 1, repartition = 2 }
        transactions = [{ name = t, sql = "select page, count(*) from s group by page" }]
        outputs.o { outputMode = complete, mode = replace }
        """);
    deliver("10:00:00,a");
    deliver("11:00:00,a", "11:00:00,b");
    deliver("09:00:00,a");

    assertThat(once()).contains("run 3").doesNotContain("run 4");
    assertThat(project.rows()).containsExactlyInAnyOrder("a|3", "b|1");
  }

  @Test
  void rulesAndWatermarkOfATransactionApplyBeforeLaterOnes() {
    project
        .workflow(
            """
            runMode = STREAM
            sources.s { format = text, path = @/in }
            transactions = [
              { name = parsed, sql = "select try_to_timestamp(value) at from s", watermark { column = at, delay = 0 }, rejects.path = @/rejects }
              { name = t, sql = "select count(*) n from parsed group by window(at, '1 hour')" }
            ]
            outputs.o { from = t, format = parquet, path = @/out }
            """)
        .write("in/a.txt", "2024-03-01 10:00\nnever\n2024-03-01 10:30\n2024-03-01 11:00");
    once();

    assertThat(project.rows()).containsExactly("2");
    assertThat(project.reasons()).containsExactly("null:null at notNull");
  }

  @Test
  void twoStreamsAreJoinedAcrossMicroBatches() {
    stream(
            """
            sources.paid { format = csv, path = @/paid, schema = "at timestamp, page string", watermark { column = at, delay = 1m } }
            transactions = [{ name = t, sql = "select s.page from s join paid p on s.page = p.page and p.at between s.at and s.at + interval 1 hour" }]
            """)
        .write("paid/.keep", "");
    deliver("10:00:00,a", "10:00:00,b");
    once();
    project.write("paid/1.csv", "at,page\n2024-03-01 10:20:00,b");
    once();

    assertThat(project.rows()).containsExactly("b");
  }

  @Test
  void batchThatDependsOnAStreamRunsAfterItsWindowsHaveClosed() {
    sql(COUNTS)
        .write(
            "down.conf",
            """
            dependentWorkflows.workflows = [w]
            sources.s { format = parquet, path = ${configDir}/out }
            outputs.o { from = s, format = parquet, path = ${configDir}/copy }
            """);
    deliver("10:00:00,a", "10:05:00,z");

    project.run("--workflow", "down", "--once").succeeded();

    assertThat(Project.text(project.parquet("copy"))).containsExactly("10:00|a|1");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "select page from s where page in (select page from s where page > 'a')",
        "select page, (select count(*) from s) n from s"
      })
  void subqueryOnAStreamIsRefusedByPlanAndRun(String query) {
    sql(query);
    deliver("10:00:00,a", "10:00:00,b");

    assertThat(project.run("--once").failedWith(1)).contains("subquery");
    assertThat(project.command("plan").failedWith(1)).contains("subquery");
  }

  @Test
  void whatSparkCannotStreamIsExplained() {
    deliver("10:00:00,a");

    assertThat(sql("select page, count(*) n from s group by page").run().failedWith(1))
        .contains("transaction \"t\"", "has the watermark: \"at\"", "outputMode")
        .containsOnlyOnce("outputMode");
    assertThat(
            stream(
                    "transactions = [{ name = t, class = dev.millrace.integration.StreamsTest.Stray"
                        + " }]")
                .run("--once")
                .failedWith(1))
        .contains("made from its inputs alone");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "outputs.o.outputMode = update | Write to Kafka with a keyColumn",
        "outputs.o.outputMode = complete | Set mode = replace",
        "sources.s.watermark.column = page | Make it a timestamp",
        "sources.s.watermark.column = att | Did you mean \"at\"?",
        "sources.s.incremental = false | a stream needs a source with incremental = true",
        "runMode = BATCH | watermark needs runMode = STREAM",
        "transactions = [{ name = t, sql = \"select {{run.id}} from s\" }] | would never change",
        "transactions = [{ name = t, sql = \"select 1\" }] | would write it again",
        "transactions = [{ name = t, class = dev.millrace.examples.AddTax }] | must implement"
            + " dev.millrace.StreamingTransaction, because runMode is STREAM"
      })
  void wrongStreamIsRefusedBeforeItStarts(String change, String message) {
    stream("transactions = [{ name = t, sql = \"select * from s\" }]\n" + change);

    assertThat(project.run().failedWith(2)).contains(message);
  }
}
