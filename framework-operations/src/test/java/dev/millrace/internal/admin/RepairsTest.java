package dev.millrace.internal.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.RunReport;
import dev.millrace.internal.config.WorkflowConfig;
import dev.millrace.testing.AfterOneRun;
import dev.millrace.testing.SteppedDriver;
import dev.millrace.testing.World;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RepairsTest extends AfterOneRun {
  @Test
  void pinnedPlanWhoseFilesChangedNeedsAbandon() {
    world.persists = true;
    world.onPersist = failing(1);
    world.run(config);
    world.deliver("b", "2", "3");
    assertThat(world.run(config).error()).contains("b changed", "state abandon");

    repair(
        config,
        (workflow, lease) -> new UnfinishedRunRepairs(workflow, lease, line -> {}).abandon());

    assertThat(world.run(config).run()).isEqualTo(3);
    assertThat(lake()).containsExactlyInAnyOrder("1", "2", "3");
  }

  @ParameterizedTest
  @CsvSource({"true, 1 3", "false, 1 1 2 3"})
  void resetSaysWhetherThePresentFilesCountAsRead(boolean markRead, String rows)
      throws IOException {
    loseState();
    repair(config, (workflow, lease) -> new StateReset(workflow, lease).prepare(markRead, 0));
    world.deliver("c", "3");

    assertThat(world.run(config).run()).isEqualTo(2);
    assertThat(lake()).containsExactlyInAnyOrder(rows.split(" "));
  }

  @Test
  void renamedSourceRefusesToStartUntilItsLedgerIsMoved() {
    WorkflowConfig renamed =
        config(
            "sources.other { format = lines, path = \"faulty://%s/in\" }, sources.fresh = null, outputs.lake.from = other"
                .formatted(world.root));
    assertThat(world.run(renamed).error()).contains("state move fresh NEW_NAME");

    repair(
        renamed, (workflow, lease) -> new PositionRepairs(workflow, lease).move("fresh", "other"));
    world.run(renamed);

    assertThat(lake()).containsExactlyInAnyOrder("1", "2");
  }

  @ParameterizedTest
  @CsvSource({"false, 1 2", "true, 1 1 2"})
  void repointedSourceRefusesToStartUntilItsLedgerIsMovedOrDropped(boolean drop, String rows)
      throws IOException {
    Files.move(world.root.resolve("in"), world.root.resolve("moved"));
    WorkflowConfig repointed =
        config("sources.fresh.path = \"faulty://%s/moved\"".formatted(world.root));
    assertThat(world.run(repointed).error()).contains("now reads", "state move fresh");

    repair(
        repointed,
        (workflow, lease) ->
            drop
                ? new PositionRepairs(workflow, lease).drop("fresh")
                : new PositionRepairs(workflow, lease).move("fresh", "fresh"));
    world.run(repointed);

    assertThat(lake()).containsExactlyInAnyOrder(rows.split(" "));
  }

  @Test
  void skipPassesOverANewFileAndAChangedOne() {
    world.deliver("a", "changed");
    world.deliver("c", "3");

    repair(
        config,
        (workflow, lease) ->
            new PositionRepairs(workflow, lease).skip(List.of("a", world.root + "/in/b")));
    world.run(config);

    assertThat(lake()).containsExactlyInAnyOrder("1", "3");
    assertThatThrownBy(
            () ->
                repair(
                    config,
                    (workflow, lease) -> new PositionRepairs(workflow, lease).skip(List.of("c"))))
        .hasMessageContaining("unread or changed file c");
  }

  @Test
  void resetUsesNoIdAgainThatTheHistoryKnows() throws IOException {
    PathUtils.deleteDirectory(world.root.resolve("w"));
    world.state.restore(World.WORKFLOW, null);

    repair(config, (workflow, lease) -> new StateReset(workflow, lease).prepare(false, 0));
    assertThat(world.run(config).run()).isEqualTo(2);
    repair(config, (workflow, lease) -> new StateReset(workflow, lease).prepare(false, 50));
    assertThat(world.run(config).run()).isEqualTo(50);
  }

  @Test
  void resetAfterHalfARunLeavesNoReaderWaitingAndNoStaging() {
    WorkflowConfig down =
        config("down", "sources.fresh.path = \"faulty://%s/w/lake\"".formatted(world.root));
    new SteppedDriver(world, config).runTo("after rename .*begin").kill();

    repair(config, (workflow, lease) -> new StateReset(workflow, lease).prepare(true, 0));
    world.run(down);

    assertThat(world.rows("down/lake")).containsExactly("1");
    assertThat(world.files("w/lake/_millrace/staging")).isEmpty();
  }

  @Test
  void resetAdoptsEveryFolderThatAVariableHasNamed() throws IOException {
    WorkflowConfig dated =
        config(
            "sources.fresh.groupFile.dateFormat = yyyyMMdd, outputs.lake.path = \"faulty://%s/days/{{run.time}}\""
                .formatted(world.root));
    world.deliver("20230101", "3");
    world.run(dated);
    loseState();

    repair(dated, (workflow, lease) -> new StateReset(workflow, lease).prepare(false, 0));

    assertThat(world.run(dated).outcome()).isEqualTo(RunReport.Outcome.SUCCEEDED);
  }

  @Test
  void moveToAPathAboveTheOldOneReadsNothingAgain() {
    WorkflowConfig wider = config("sources.fresh.path = \"faulty://%s/i*\"".formatted(world.root));

    repair(wider, (workflow, lease) -> new PositionRepairs(workflow, lease).move("fresh", "fresh"));
    world.run(wider);

    assertThat(lake()).containsExactlyInAnyOrder("1", "2");
  }
}
