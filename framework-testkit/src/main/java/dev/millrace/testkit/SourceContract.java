package dev.millrace.testkit;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.millrace.RunReport;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The tests that every source must pass. Extend it for a format of your own. Each test reads rows
 * with the columns {@code id int} and {@code name string} from a real place that is empty at first.
 * The folder that the methods are given is new for each test.
 */
public abstract class SourceContract {
  private static final String WORKFLOW =
      """
      sources.s { %s
        rules.id = [minValue(1)], mask.name = keepLast(1), rejects.path = @/rejects
      }
      transactions = [{ name = t, sql = "select id, name from s where %s" }]
      outputs.o { from = t, format = parquet, path = @/out, mode = %s }
      """;

  /** For JUnit. */
  protected SourceContract() {}

  /** The source's keys, from {@code format} on. */
  protected abstract String settings(Path folder) throws Exception;

  /** Adds one row to what the source reads. The ids of one test rise. */
  protected abstract void add(Path folder, int id, String name) throws Exception;

  /** Whether a run reads only what is new. */
  protected boolean isIncremental() {
    return true;
  }

  /** The text of the app config. */
  protected String appConfig() {
    return "";
  }

  @Test
  void eachRowIsReadOnceWhereverTheDriverCrashes(@TempDir Path folder) throws Exception {
    ContractTestProject project = configure(folder, "true");
    List<String> expected = new ArrayList<>();
    int point = 0;
    for (boolean crashed = true; crashed; point++) {
      if (isIncremental() || point == 0) {
        add(folder, point + 1, "a");
        expected.add(String.valueOf(point + 1));
      }
      crashed = project.crashesAt(point);
      project.succeed();
    }

    assertTrue(point > 1, "The driver never crashed");
    assertEquals(expected, published(folder, "id"), "The ids in the output");
  }

  @Test
  void rulesAndMasksApplyToItsRows(@TempDir Path folder) throws Exception {
    add(folder, 0, "secret-b");
    add(folder, 1, "secret-a");

    RunReport.Counts counts = configure(folder, "true").succeed().datasets().get(0);

    assertEquals(
        List.of(2L, 1L),
        List.of(counts.read(), counts.rejected()),
        "The rows that were read and rejected");
    assertEquals(List.of("xxxxxxxa"), published(folder, "name"));
    String reject =
        SparkExtension.session().read().textFile(folder.resolve("rejects").toString()).first();
    assertTrue(reject.contains("xxxxxxxb") && !reject.contains("secret"), reject);
  }

  @Test
  void rowsOfARunThatFailsAreReadAgain(@TempDir Path folder) throws Exception {
    add(folder, 1, "a");

    configure(folder, "assert_true(id < 0, 'on purpose') is null").fail("on purpose");
    configure(folder, "true").succeed();

    assertEquals(List.of("1"), published(folder, "id"));
  }

  private ContractTestProject configure(Path folder, String condition) throws Exception {
    ContractTestProject project = new ContractTestProject(folder);
    project.configure(
        appConfig(),
        WORKFLOW.formatted(settings(folder), condition, isIncremental() ? "append" : "replace"));
    return project;
  }

  private static List<String> published(Path folder, String column) {
    return SparkExtension.session()
        .read()
        .parquet(folder.resolve("out").toString())
        .orderBy("id")
        .select(column)
        .collectAsList()
        .stream()
        .map(row -> row.mkString())
        .toList();
  }
}
