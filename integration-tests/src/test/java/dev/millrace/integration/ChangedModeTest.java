package dev.millrace.integration;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A source that was read whole into an output that replaced, and then becomes incremental. */
class ChangedModeTest extends WithTarget {
  @ParameterizedTest
  @EnumSource
  void oldRowsAreNotAppendedAgain(TargetKind kind) {
    runWhole(kind);
    configure(kind, "", "");

    assertThat(project.command("plan").failedWith(1)).contains("would append them again");
    assertThat(deliver(2).run().failedWith(1)).contains("delete its folder or table");
    assertThat(kind.rows(project)).containsExactly("1");
  }

  @Test
  void sourceThatTurnsWholeIsNotAppendedAgainUntilItsPositionIsDropped() {
    configure(TargetKind.FILES, "", "");
    deliver(1).run().succeeded();

    assertThat(configure(TargetKind.FILES, "incremental = false", "").run().failedWith(1))
        .contains("is now read whole");

    project.command("state move s --drop --yes").succeeded();
    project.run().succeeded();
    assertThat(project.rows()).containsExactly("1", "1");
  }

  @Test
  void streamThatFollowsBatchRunsCountsTheirRowsAfterAReset() {
    configure(TargetKind.FILES, "", "");
    deliver(10).run().succeeded();
    deliver(5)
        .workflow(
            """
            runMode = STREAM
            sources.s { format = csv, path = @/in, schema = "id int" }
            transactions = [{ name = t, sql = "select sum(id) as total from s", outputMode = complete }]
            outputs.total { from = t, format = json, path = @/total, mode = replace }
            """);

    assertThat(project.run("--once").failedWith(1)).contains("has run as a batch");

    project.command("state reset --read-again --yes").succeeded();
    project.run("--once").succeeded();
    assertThat(project.lines("total")).containsExactly("{\"total\":15}");
  }

  @Test
  void markingTheInputAsReadMakesTheChange() {
    runWhole(TargetKind.FILES);

    configure(TargetKind.FILES, "", "").command("state reset --mark-read --yes").succeeded();
    deliver(2).run().succeeded();

    assertThat(project.rows()).containsExactlyInAnyOrder("1", "2");
  }

  @Test
  void deletingTheOutputMakesTheChange() {
    runWhole(TargetKind.FILES);
    TargetKind.FILES.delete(project);

    configure(TargetKind.FILES, "", "").run().succeeded();

    assertThat(project.rows()).containsExactly("1");
  }

  @Test
  void ledgerFromBeforeTheWholeRunsDoesNotCount() {
    configure(TargetKind.FILES, "", "");
    deliver(2).run().succeeded();
    runWhole(TargetKind.FILES);

    assertThat(configure(TargetKind.FILES, "", "").run().failedWith(1))
        .contains("would append them again", "millrace state move s --drop");
  }

  @Test
  void stateThatKnowsNoOutputsIsGuardedToo() throws IOException {
    runWhole(TargetKind.FILES);
    forgetOutputs();

    assertThat(configure(TargetKind.FILES, "", "").run().failedWith(1))
        .contains("would append them again");
  }

  private void runWhole(TargetKind kind) {
    configure(kind, "incremental = false", "mode = replace");
    deliver(1).run().succeeded();
  }
}
