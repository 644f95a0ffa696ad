package dev.millrace.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.RunContext;
import dev.millrace.StreamingTransaction;
import dev.millrace.testing.BackgroundDriver;
import dev.millrace.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a stream does after failures, and when its checkpoint and its state disagree. */
public class StreamRecoveryTest extends InStream {
  private static final AtomicInteger FAILURES = new AtomicInteger();
  private static final List<String> CALLS = new CopyOnWriteArrayList<>();

  private static volatile Runnable whilePersisting;

  /** Drops repeats, and fails to persist as often as the test says. */
  public static final class Fickle implements StreamingTransaction {
    @Override
    public Dataset<Row> processStream(Map<String, Dataset<Row>> inputs, RunContext run) {
      CALLS.add("process " + inputs.get("s").isStreaming());
      return inputs.get("s").dropDuplicatesWithinWatermark("page");
    }

    @Override
    public void persistStream(Dataset<Row> batch, RunContext run) {
      whilePersisting.run();
      batch.createOrReplaceTempView("batch");
      CALLS.add(
          "persist %s.%s %s"
              .formatted(
                  run.id(),
                  run.attempt(),
                  Project.text(run.spark().sql("select page from batch order by 1"))));
      if (FAILURES.getAndDecrement() > 0) {
        throw new IllegalStateException("the table is locked");
      }
    }

    @Override
    public void rollbackStream(RunContext run) {
      CALLS.add("rollback " + run.id() + "." + run.attempt());
    }
  }

  @BeforeEach
  void forget() {
    FAILURES.set(0);
    whilePersisting = () -> {};
    CALLS.clear();
  }

  @Test
  void microBatchThatSparkCommittedAndNoRunDecidedIsComputedAgain() {
    stream(
        "transactions = [{ name = t, class = dev.millrace.integration.StreamRecoveryTest.Fickle"
            + " }]");
    deliver("10:00:00,a", "10:00:00,a");
    once();
    deliver("10:00:01,a", "10:00:01,b");
    FAILURES.set(1);
    assertThat(project.run("--once").failedWith(1))
        .contains("failed in persistStream", "the table is locked");
    deliver("10:00:02,b", "10:00:02,c");
    once();

    assertThat(Project.text(project.parquet("out").select("page")))
        .containsExactlyInAnyOrder("a", "b", "c");
    assertThat(CALLS)
        .containsExactly(
            "process true",
            "persist 1.1 [a]",
            "process true",
            "persist 2.1 [b]",
            "rollback 2.1",
            "process true",
            "persist 2.2 [b]",
            "persist 3.1 [c]");
  }

  @Test
  void stateOfAnAbandonedRunIsUndone() throws IOException {
    stream(
        "transactions = [{ name = t, class = dev.millrace.integration.StreamRecoveryTest.Fickle"
            + " }]");
    deliver("10:00:00,a");
    once();
    Path withdrawn = deliver("10:00:01,b");
    FAILURES.set(1);
    project.run("--once").failedWith(1);
    Files.delete(withdrawn);
    assertThat(project.run("--once").failedWith(1)).contains("state abandon");
    project.command("state abandon", "--yes").succeeded();
    deliver("10:00:02,c");
    once();
    deliver("10:00:03,a", "10:00:03,b", "10:00:03,c");
    once();

    assertThat(Project.text(project.parquet("out").select("page")))
        .containsExactlyInAnyOrder("a", "b", "c");
  }

  @ParameterizedTest
  @ValueSource(strings = {"HDFSBacked", "RocksDB"})
  void whatAnEarlierDriverWritesAfterItsLastDecisionNeverCounts(String store) throws IOException {
    String key = "spark.sql.streaming.stateStore.providerClass";
    Project.spark()
        .conf()
        .set(key, "org.apache.spark.sql.execution.streaming.state." + store + "StateStoreProvider");
    try {
      sql("select distinct at, page from s");
      deliver("10:00:00,a");
      once();
      try (Stream<Path> all = Files.walk(checkpoints().get(0))) {
        for (Path folder :
            all.filter(it -> it.toString().matches(".*/(commits|offsets|state/0/[0-9]+)"))
                .toList()) {
          for (String name :
              folder.toString().endsWith("s")
                  ? List.of("2")
                  : List.of("3.snapshot", "3.delta", "3.zip")) {
            Files.writeString(folder.resolve(name), "undecided");
          }
        }
      }
      deliver("10:00:00,a", "10:00:00,b");
      once();
      deliver("10:00:00,b", "10:05:00,z");
      once();
    } finally {
      Project.spark().conf().unset(key);
    }

    assertThat(Project.text(project.parquet("out").select("page")))
        .containsExactlyInAnyOrder("a", "b");
    assertThat(checkpoints()).hasSize(1);
  }

  @Test
  void lookupThatChangesDuringARunOrBeforeItsRetryStopsNothing() throws Exception {
    stream(
"""
batchTime = 20ms
sources.names { format = csv, path = @/names.csv, incremental = false }
transactions = [
  { name = kept, class = dev.millrace.integration.StreamRecoveryTest.Fickle, inputs = [s] }
  { name = t, sql = "select page, name from kept join names using (page)" }
]
""")
        .write("names.csv", "page,name\na,old");
    deliver("10:00:00,a");
    FAILURES.set(1);
    project.run("--once").failedWith(1);
    project.write("names.csv", "page,name\na,new\nb,new");
    try (BackgroundDriver running = new BackgroundDriver(project)) {
      running.awaitRuns(1);
      whilePersisting = () -> project.write("names.csv", "page,name\nb,newest\nc,newest");
      deliver("10:00:00,b");
      running.awaitRuns(2);
      whilePersisting = () -> {};
      deliver("10:00:00,c");
      running.awaitRuns(3);
    }

    assertThat(project.rows()).containsExactlyInAnyOrder("a|new", "b|new", "c|newest");
  }

  @Test
  void deletedCheckpointStopsAStatefulStreamUntilItsStateIsGivenUp() throws IOException {
    sql(COUNTS);
    deliver("10:00:00,a");
    once();
    PathUtils.deleteDirectory(checkpoints().get(0));
    deliver("10:00:01,a", "10:05:00,z");

    // With no --once too: trying again could not help.
    assertThat(project.run().failedWith(1))
        .contains("The checkpoint of \"t\"", "is missing", "millrace state forget t");
    assertThat(project.command("state forget", "t", "--yes").succeeded().out())
        .contains("open windows");
    once();
    assertThat(project.rows()).containsExactly("10:00|a|1");
  }

  @Test
  void deletedCheckpointCostsAStatelessStreamNothing() throws IOException {
    sql("select page from s");
    deliver("10:00:00,a");
    once();
    PathUtils.deleteDirectory(checkpoints().get(0));
    deliver("10:00:01,b");
    once();
    deliver("10:00:01,c");
    once();

    assertThat(project.rows()).containsExactlyInAnyOrder("a", "b", "c");
    assertThat(checkpoints()).as("those of earlier starts are swept").hasSize(1);
  }

  @Test
  void stateIsNotLeftBehindWhenItsQueryChanges() {
    sql(COUNTS);
    deliver("10:00:00,a");
    once();
    deliver("10:00:01,a");

    assertThat(sql(COUNTS.replace(", page", "")).run("--once").failedWith(1))
        .contains("millrace state forget t");
    assertThat(sql("select 'x' minute, page, 1L n from s").run("--once").failedWith(1))
        .contains("has kept state", "millrace state forget t");
  }

  @Test
  void failingStreamIsRestartedWithBackOffAndThenExits() {
    stream(
        "retries = 2, retryDelay = 100ms\n"
            + "transactions = [{ name = t, class ="
            + " dev.millrace.integration.StreamRecoveryTest.Fickle }]");
    deliver("10:00:00,a");
    FAILURES.set(Integer.MAX_VALUE);

    Project.Outcome outcome = project.run();

    assertThat(outcome.failedWith(1)).contains("the table is locked");
    assertThat(outcome.out()).contains("retry 1 of 2, in 0.1 s", "retry 2 of 2, in 0.2 s");
    assertThat(CALLS)
        .filteredOn(call -> call.startsWith("persist"))
        .containsExactly("persist 1.1 [a]", "persist 1.2 [a]", "persist 1.3 [a]");
  }

  private List<Path> checkpoints() throws IOException {
    try (Stream<Path> all = Files.list(project.folder.resolve(".millrace/local/w/checkpoints"))) {
      return all.toList();
    }
  }
}
