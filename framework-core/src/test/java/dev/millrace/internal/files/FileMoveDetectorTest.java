package dev.millrace.internal.files;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.RunReport;
import dev.millrace.internal.config.WorkflowConfig;
import dev.millrace.testing.InWorld;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which files count as moved, and which as new. The clock stands, so all files share one time. */
class FileMoveDetectorTest extends InWorld {
  @Test
  void fileThatIsMovedAgainAndAgainIsReadOnce() throws IOException {
    WorkflowConfig config = config("");
    world.deliver("a.csv", "1");
    world.run(config);

    move("a.csv", "archive/a.csv");
    RunReport report = world.run(config);
    assertThat(report.outcome()).isEqualTo(RunReport.Outcome.NOTHING_NEW);
    assertThat(report.notes())
        .singleElement()
        .asString()
        .contains("already read under another path", "in/archive/a.csv");
    assertThat(world.run(config).notes()).isEmpty();

    move("archive/a.csv", "archive/2024/a.csv");
    world.deliver("b.csv", "2");
    world.run(config);
    move("archive/2024/a.csv", "a.csv");
    world.run(config);

    assertThat(lake()).containsExactlyInAnyOrder("1", "2");
  }

  @ParameterizedTest
  @CsvSource({
    "another name, day=1/2024-01-01/b.csv, 1, 0",
    "other content, day=1/2024-01-01/x/a.csv, 2, 0",
    "another time, day=1/2024-01-01/x/a.csv, 1, 1",
    "another partition, day=2/2024-01-01/a.csv, 1, 0",
    "another date, day=1/2023-12-31/a.csv, 1, 0"
  })
  void fileThatDiffersFromAGoneOneIsNew(String difference, String name, String row, int seconds)
      throws IOException {
    WorkflowConfig config = config("sources.fresh.groupFile.dateFormat = yyyy-MM-dd");
    Path first = world.deliver("day=1/2024-01-01/a.csv", "1");
    world.run(config);

    Files.delete(first);
    world.time.advance(Duration.ofSeconds(seconds));
    world.deliver(name, row);
    world.run(config);

    assertThat(lake()).as(difference).containsExactlyInAnyOrder("1", row);
  }

  @Test
  void goneFileAccountsForOnlyOneNewPath() throws IOException {
    WorkflowConfig config = config("");
    world.deliver("a.csv", "1");
    world.run(config);

    move("a.csv", "archive/a.csv");
    world.deliver("copy/a.csv", "1");
    world.run(config);
    assertThat(lake()).hasSize(2);

    world.deliver("later/a.csv", "1");
    world.run(config);
    assertThat(lake()).hasSize(3);
  }

  @Test
  void copyOfAFileThatThePathNoLongerMatchesIsNew() {
    world.deliver("x/a.csv", "1");
    world.deliver("y/a.csv", "1");
    String path = "sources.fresh.path = \"faulty://" + world.root + "/in/{{folder:-%s}}\"";

    world.run(config(path.formatted("x")));
    world.run(config(path.formatted("y")));

    assertThat(lake()).containsExactly("1", "1");
  }

  @Test
  void dailyFileThatIsArchivedBeforeEachDeliveryIsReadOnceADay() throws IOException {
    WorkflowConfig config = config("sources.fresh.onChange = reread");
    world.deliver("daily.csv", "1");
    world.run(config);

    for (String row : new String[] {"2", "3"}) {
      Files.deleteIfExists(world.root.resolve("in/archive/daily.csv"));
      move("daily.csv", "archive/daily.csv");
      world.time.advance(Duration.ofDays(1));
      world.deliver("daily.csv", row);
      world.run(config);
    }

    assertThat(lake()).containsExactlyInAnyOrder("1", "2", "3");
  }

  @Test
  void movedFileDoesNotWaitForAMarker() throws IOException {
    WorkflowConfig config = config("sources.fresh.readyMarker = .done");
    world.deliver("a.csv", "1");
    world.deliver("a.done");
    world.run(config);

    move("a.csv", "archive/a.csv");
    world.run(config);

    assertThat(world.run(config).notes()).isEmpty();
    assertThat(lake()).containsExactly("1");
  }

  @Test
  void movedFileThatChangesLaterFailsTheRun() throws IOException {
    WorkflowConfig config = config("");
    world.deliver("a.csv", "1");
    world.run(config);
    move("a.csv", "archive/a.csv");
    world.run(config);

    world.deliver("archive/a.csv", "1", "2");

    assertThat(world.run(config).error()).contains("archive/a.csv changed");
    assertThat(lake()).containsExactly("1");
  }

  private void move(String from, String to) throws IOException {
    Path target = world.root.resolve("in").resolve(to);
    Files.createDirectories(target.getParent());
    Files.move(world.root.resolve("in").resolve(from), target);
  }
}
