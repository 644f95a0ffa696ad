package dev.millrace.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.testing.World;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RenamedWorkflowTest extends WithTarget {
  @ParameterizedTest
  @EnumSource
  void renamedWorkflowIsRefusedUntilItTakesTheState(TargetKind kind) {
    configure(kind, "", "");
    deliver(1).run().succeeded();
    renameFile("w", "v");
    deliver(2);

    assertThat(as("v", "plan").failedWith(1)).contains("millrace state rename w");
    assertThat(as("v", "run").failedWith(1)).contains("w.conf is gone", "millrace state rename w");
    assertThat(kind.rows(project)).containsExactly("1");

    as("v", "state rename w --yes").succeeded();
    assertThat(as("v", "run").succeeded().out()).contains("v  run 2");
    assertThat(kind.rows(project)).containsExactlyInAnyOrder("1", "2");
  }

  @Test
  void renameKeepsTheRejectsTheJournalAndTheOutputsColumns() {
    configure(TargetKind.FILES, "", "").write("in/a.csv", "id\n1\n3000000000").run().succeeded();
    renameFile("w", "v");
    as("v", "state rename w --yes").succeeded();

    assertThat(as("v", "rejects").succeeded().out()).contains("3000000000");
    as("v", "run --redo").succeeded();
    assertThat(project.rows()).containsExactly("1");
    configure(TargetKind.FILES, "schema = \"id long\"", "");
    World.io(() -> Files.deleteIfExists(project.folder.resolve("v.conf")));
    renameFile("w", "v");
    deliver(2);
    assertThat(as("v", "run").failedWith(1)).contains("\"id\" was int and is now bigint");
  }

  @Test
  void oldNameRefusesToRunAndCanTakeTheStateBack() {
    configure(TargetKind.FILES, "", "");
    deliver(1).run().succeeded();
    renameFile("w", "v");
    as("v", "state rename w --yes").succeeded();
    deliver(2);
    as("v", "run").succeeded();
    renameFile("v", "w");

    assertThat(project.run().failedWith(1)).contains("was renamed to \"v\"");

    project.command("state rename v --yes").succeeded();
    deliver(3).run().succeeded();
    assertThat(project.rows()).containsExactlyInAnyOrder("1", "2", "3");
  }

  @Test
  void renameIsNoticedWhenTheOutputsPathHasADate() {
    configure(TargetKind.FILES, "", "path = @/\"out/{{run.id}}\"");
    deliver(1).run().succeeded();
    deliver(2).run().succeeded();
    renameFile("w", "v");

    assertThat(as("v", "run").failedWith(1)).contains("millrace state rename w");
  }

  @Test
  void twoWorkflowsThatBothHaveAFileMayAppendToOneTarget() {
    configure(TargetKind.FILES, "", "");
    deliver(1).run().succeeded();
    renameFile("w", "v");
    configure(TargetKind.FILES, "", "");

    as("v", "run").succeeded();

    assertThat(project.rows()).containsExactly("1", "1");
  }

  @Test
  void successorWithOtherInputMayAppendToARetiredWorkflowsTarget() {
    configure(TargetKind.FILES, "", "");
    deliver(1).run().succeeded();
    configure(TargetKind.FILES, "path = @/other", "").write("other/a.csv", "id\n2");
    renameFile("w", "v");

    as("v", "run").succeeded();

    assertThat(project.rows()).containsExactlyInAnyOrder("1", "2");
  }

  @Test
  void damagedStateOfARetiredWorkflowStopsNoOther() {
    project.write(".millrace/local/retired/state.json", "{");
    configure(TargetKind.FILES, "", "");

    deliver(1).run().succeeded();

    assertThat(project.rows()).containsExactly("1");
  }

  @ParameterizedTest
  @EnumSource(names = {"FILES", "JDBC"})
  void backupFromBeforeTheRenameLacksOnlyTheLaterRuns(TargetKind kind) {
    configure(kind, "", "");
    deliver(1).run().succeeded();
    Runnable restore = kind.backUp(project);
    renameFile("w", "v");
    as("v", "state rename w --yes").succeeded();
    deliver(2);
    as("v", "run").succeeded();
    restore.run();

    as("v", "backfill --missing o --yes").succeeded();

    assertThat(kind.rows(project)).containsExactlyInAnyOrder("1", "2");
  }

  @Test
  void resetSaysThatAWorkflowIsANewOne() {
    configure(TargetKind.FILES, "", "");
    deliver(1).run().succeeded();
    renameFile("w", "v");

    as("v", "state reset --read-again --yes").succeeded();
    as("v", "run").succeeded();

    assertThat(project.rows()).containsExactly("1", "1");
    assertThat(as("v", "state rename w --yes").failedWith(1)).contains("has runs of its own");
    assertThat(as("v", "state rename x --yes").failedWith(2)).contains("No other workflow \"x\"");
  }
}
