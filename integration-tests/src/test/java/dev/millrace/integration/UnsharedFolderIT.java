package dev.millrace.integration;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.ApplicationStartup;
import dev.millrace.connectors.delta.Deltas;
import dev.millrace.testing.InProject;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaSparkContext;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A local path on a cluster in which only one of two executors has the driver's folder. Each
 * process has a working folder of its own, which /proc/self/cwd names.
 */
@EnabledOnOs(OS.LINUX)
class UnsharedFolderIT extends InProject {
  private static final String MOUNT = "/proc/self/cwd/mount";
  private static final int ROWS = 800;

  @BeforeEach
  void deliver() {
    project.write(
        "in/a.csv",
        IntStream.range(0, ROWS).mapToObj(Integer::toString).collect(joining("\n", "id\n", "")));
  }

  @ParameterizedTest
  @ValueSource(strings = {"parquet", "delta"})
  void outputThatAnExecutorDoesNotShareFailsTheRun(String format) throws Exception {
    workflow("", "outputs.o { from = s, format = %s, path = %s/out }".formatted(format, MOUNT));

    assertThat(runOnCluster(1))
        .contains("Executor 1 on ", "does not see the driver's folder " + MOUNT + "/out,");
    assertThat(project.files("mount/out")).isEmpty();
  }

  @Test
  void rejectsThatAnExecutorDoesNotShareFailTheRun() throws Exception {
    workflow(
        "expect.even = \"id % 2 = 0\", maxRejected = 100%, rejects.path = " + MOUNT + "/rejects",
        "outputs.o { from = s, format = parquet, path = @/out }");

    assertThat(runOnCluster(1))
        .contains("The executors wrote rejects", "the driver does not see them");
    assertThat(project.files("out")).isEmpty();
  }

  @Test
  void foldersThatAllExecutorsShareAreWritten() throws Exception {
    workflow(
        "",
        """
        outputs.o { from = s, format = parquet, path = @/out }
        outputs.d { from = s, format = delta, path = @/delta, mode = upsert, key = id }
        """);

    runOnCluster(0);

    assertThat(project.rows()).hasSize(ROWS);
    assertThat(Deltas.sql(project.folder.resolve("delta"), "select count(*) from @"))
        .containsExactly(Integer.toString(ROWS));
  }

  /** Links the driver's folder "mount" into the working folder of executor 0. */
  public static final class MountOnFirstExecutor implements ApplicationStartup {
    @Override
    public void init(Context context) throws Exception {
      String shared = Files.createDirectories(Path.of("mount").toAbsolutePath()).toString();
      JavaSparkContext.fromSparkContext(context.spark().sparkContext())
          .parallelize(List.of(1, 2), 2)
          .foreach(
              task -> {
                if (SparkEnv.get().executorId().equals("0") && !Files.exists(Path.of(MOUNT))) {
                  Files.createSymbolicLink(Path.of(MOUNT), Path.of(shared));
                }
              });
    }
  }

  /** A task's second attempt could run on the executor that has the folder, and succeed. */
  private String runOnCluster(int exitCode) throws Exception {
    return LocalCluster.run(project, MountOnFirstExecutor.class, 1, exitCode);
  }

  private void workflow(String source, String outputs) {
    project.workflow(
        "sources.s { format = csv, path = @/in, schema = \"id int\"\n%s }\n%s"
            .formatted(source, outputs));
  }
}
