package dev.millrace.testkit;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The tests that every output must pass. Extend it for a format of your own. Each test writes rows
 * with the columns {@code id int} and {@code name string} to a real, empty target. The folder that
 * the methods are given is new for each test.
 */
public abstract class OutputContract {
  private static final String WORKFLOW =
      """
      sources.s { format = csv, path = @/in, schema = "id int, name string", settleTime = 0 }
      outputs.o { from = s, %s
        %s
      }
      """;

  /** For JUnit. */
  protected OutputContract() {}

  /** The output's keys, from {@code format} on. Its mode must keep the rows of earlier runs. */
  protected abstract String settings(Path folder) throws Exception;

  /** The {@code id} of each row that a reader of the target sees, in any order. */
  protected abstract List<Integer> publishedIds(Path folder) throws Exception;

  /** The text of the app config. */
  protected String appConfig() {
    return "";
  }

  @Test
  void eachRowArrivesOnceWhereverTheDriverCrashes(@TempDir Path folder) throws Exception {
    ContractTestProject project = configure(folder, "");
    int point = 0;
    for (boolean crashed = true; crashed; point++) {
      deliver(folder, point);
      crashed = project.crashesAt(point);
      project.succeed();
    }

    assertTrue(point > 1, "The driver never crashed");
    assertPublished(folder, IntStream.range(0, point).boxed().toList());
  }

  @Test
  void runThatFailsItsChecksPublishesNothingUntilItIsRepeated(@TempDir Path folder)
      throws Exception {
    deliver(folder, 1);
    configure(folder, "").succeed();
    deliver(folder, 2);

    configure(folder, "checks = [minRows(2)]").fail("minRows");
    assertPublished(folder, List.of(1));

    configure(folder, "").succeed();
    assertPublished(folder, List.of(1, 2));
  }

  @Test
  void lostStateStopsTheWorkflowUntilItIsReset(@TempDir Path folder) throws Exception {
    ContractTestProject project = configure(folder, "");
    deliver(folder, 1);
    project.succeed();
    Files.move(folder.resolve(".millrace"), folder.resolve("lost"));

    project.fail("state reset");
    project.resetState();
    deliver(folder, 2);
    project.succeed();

    assertPublished(folder, List.of(1, 2));
  }

  private ContractTestProject configure(Path folder, String more) throws Exception {
    ContractTestProject project = new ContractTestProject(folder);
    project.configure(appConfig(), WORKFLOW.formatted(settings(folder), more));
    return project;
  }

  private static void deliver(Path folder, int id) throws IOException {
    Files.writeString(
        Files.createDirectories(folder.resolve("in")).resolve(id + ".csv"),
        "id,name\n" + id + ",n" + id);
  }

  private void assertPublished(Path folder, List<Integer> ids) throws Exception {
    assertEquals(ids, publishedIds(folder).stream().sorted().toList(), "The ids in the target");
  }
}
