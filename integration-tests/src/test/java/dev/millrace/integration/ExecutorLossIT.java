package dev.millrace.integration;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.ApplicationStartup;
import dev.millrace.testing.InProject;
import dev.millrace.testing.Project;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.api.java.UDF0;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Test;

/** A Spark of several processes, one of whose executors dies in the middle of a run. */
class ExecutorLossIT extends InProject {
  private static final int ROWS = 800;

  @Test
  void randomResultWhoseExecutorIsLostFailsTheAttemptAndIsThenSplitWithoutLoss() throws Exception {
    split("double(reflect('java.lang.Math', 'random'))", "retries = 1, retryDelay = 1s");

    String output = runOnCluster();

    assertThat(ids("low", "high")).hasSize(ROWS).doesNotHaveDuplicates();
    assertThat(output).contains("an executor was lost with rows that cannot be computed again");
  }

  @Test
  void deterministicResultOutlivesItsExecutor() throws Exception {
    split("id % 10 / 10", "");

    runOnCluster();

    assertThat(ids("low", "high")).hasSize(ROWS).doesNotHaveDuplicates();
  }

  @Test
  void rejectsOfATableAreThoseOfTheScanThatIsWritten() throws Exception {
    project.workflow(
        """
        retries = 1, retryDelay = 1s
        sources.s {
          format = jdbc, url = "jdbc:h2:mem:", incremental = false
          query = "select x as id, rand() as r from system_range(1, %d)"
          partitionColumn = id, numPartitions = 8
          expect.low = "if(die_once(), r < 0.5, false)", maxRejected = 100%%, rejects.path = @/rejects
        }
        outputs.low { from = s, format = parquet, path = @/low }
        """
            .formatted(ROWS));

    runOnCluster();

    List<String> ids = ids("low");
    project.rejects().forEach(reject -> ids.add(reject.at("/values/ID").asText()));
    assertThat(ids).hasSize(ROWS).doesNotHaveDuplicates();
  }

  @Test
  void shuffleByARandomKeyLosesNoRowWhenItIsComputedAgain() throws Exception {
    deliver();
    project.workflow(
        """
        retries = 1, retryDelay = 1s
        sources.s { format = csv, path = @/in, schema = "id int" }
        transactions = [{ name = t, sql = \"""
          select id, die_once() lives from (
            select /*+ repartition(8, r) */ id, reflect('java.lang.Math', 'random') r from s)
        \""" }]
        outputs.low { from = t, format = parquet, path = @/low }
        """);

    runOnCluster();

    assertThat(ids("low")).hasSize(ROWS).doesNotHaveDuplicates();
  }

  /** Registers die_once(). It ends the first executor that calls it from a second task. */
  public static final class Functions implements ApplicationStartup {
    private static final AtomicLong FIRST_TASK = new AtomicLong(-1);

    @Override
    public void init(Context context) {
      File died = new File("died").getAbsoluteFile();
      context
          .spark()
          .udf()
          .register("die_once", (UDF0<Boolean>) () -> dieOnce(died), DataTypes.BooleanType);
    }

    private static boolean dieOnce(File died) throws IOException {
      long task = TaskContext.get().taskAttemptId();
      FIRST_TASK.compareAndSet(-1, task);
      if (FIRST_TASK.get() != task && died.createNewFile()) {
        Runtime.getRuntime().halt(1);
      }
      return true;
    }
  }

  /** The executor dies after the first output has been staged. */
  private void split(String share, String more) {
    deliver();
    project.workflow(
        """
        sources.s { format = csv, path = @/in, schema = "id int" }
        transactions = [
          { name = t, sql = "select id, %s r from s" }
          { name = small, sql = "select id from t where r < 0.5" }
          { name = large, sql = "select id, die_once() lives from t where r >= 0.5" }
        ]
        outputs.first { from = small, format = parquet, path = @/low }
        outputs.second { from = large, format = parquet, path = @/high }
        """
                .formatted(share)
            + more);
  }

  private void deliver() {
    project.write(
        "in/a.csv",
        IntStream.range(0, ROWS).mapToObj(Integer::toString).collect(joining("\n", "id\n", "")));
  }

  private String runOnCluster() throws Exception {
    String output = LocalCluster.run(project, Functions.class, 4, 0);
    assertThat(project.folder.resolve("died")).exists();
    return output;
  }

  private List<String> ids(String... outputs) {
    List<String> ids = new ArrayList<>();
    for (String output : outputs) {
      ids.addAll(Project.text(project.parquet(output).select("id")));
    }
    return ids;
  }
}
