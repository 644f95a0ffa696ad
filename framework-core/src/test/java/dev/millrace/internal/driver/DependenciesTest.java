package dev.millrace.internal.driver;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.RunReport;
import dev.millrace.WaitExpiredException;
import dev.millrace.internal.config.WorkflowConfig;
import dev.millrace.internal.state.StateStore;
import dev.millrace.testing.InWorld;
import dev.millrace.testing.SteppedDriver;
import dev.millrace.testing.World;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class DependenciesTest extends InWorld {
  private static final String AFTER_UP = "dependentWorkflows.workflows = [up]\n";

  @Test
  void workflowSaysWhatItWaitsForUntilTheWaitRunsOut() {
    config("up", "");

    assertThatThrownBy(() -> world.run(config(AFTER_UP)))
        .isInstanceOf(WaitExpiredException.class)
        .hasMessageContaining("workflow \"up\", which has never been up to date");
    assertThat(world.reports).isEmpty();
  }

  @Test
  void eachRunNeedsAnUpstreamTickOfItsOwnEvenOneThatFoundNothing() {
    WorkflowConfig up = config("up", "");
    WorkflowConfig down = config(AFTER_UP);
    world.run(up);
    world.run(down);

    assertThatThrownBy(() -> world.run(down)).hasMessageContaining("since this workflow last ran");
    assertThat(world.run(up).outcome()).isEqualTo(RunReport.Outcome.NOTHING_NEW);
    assertThat(world.run(down).workflow()).isEqualTo("w");
  }

  @Test
  void waitingWorkflowIsWokenByItsUpstreamNotByTheClock() {
    WorkflowConfig up = config("up", "");
    world.time.after(Duration.ofSeconds(7), () -> world.run(up));

    world.runFor(
        Duration.ofSeconds(30),
        config(AFTER_UP + "batchTime = 1s, dependentWorkflows.frequencyToCheck = 1h"));

    assertThat(reports()).containsExactly("up nothingNew 00:00:07", "w nothingNew 00:00:07");
  }

  @Test
  void upstreamThatFailedOrHasABacklogHoldsBackItsDependents() {
    WorkflowConfig up = config("up", "sources.fresh.maxFilesPerRun = 1");
    WorkflowConfig down = config(AFTER_UP);
    world.deliver("a", "1");
    world.deliver("b", "2");
    world.onStage = failing(1);

    world.run(up);
    assertThatThrownBy(() -> world.run(down)).hasMessageContaining("its last run failed");
    assertThatThrownBy(() -> world.run(up, down)).hasMessageContaining("it has more files to read");
    assertThat(world.run(up, down).workflow()).isEqualTo("w");
  }

  @Test
  void inOneDriverAnUpstreamThatFailsStopsItsDependentsWhateverItDidBefore() {
    WorkflowConfig up = config("up", "");
    world.run(up);
    world.deliver("a", "1");
    world.onStage = failing(1);

    assertThat(world.run(up, config(AFTER_UP)).error())
        .contains("\"w\" did not run, because \"up\" failed");
    assertThat(lake()).isEmpty();
  }

  @Test
  void inOneDriverAWorkflowGoesAfterAnUpstreamThatWaitsForItsLease() {
    WorkflowConfig up = config("up", "");
    world.run(up);
    StateStore other = world.state.connect(point -> {});
    other.tryLock("up", "another driver");
    world.time.after(Duration.ofSeconds(20), other::close);

    world.runFor(Duration.ofMinutes(5), up, config(AFTER_UP));

    assertThat(reports()).endsWith("up nothingNew 00:00:20", "w nothingNew 00:00:20");
  }

  @Test
  void underCronAnUpstreamTickBeforeTheScheduledTimeDoesNotCount() {
    WorkflowConfig up = config("up", "");
    world.time.after(Duration.ofMinutes(110), () -> world.run(up));
    world.time.after(Duration.ofMinutes(140), () -> world.run(up));

    world.runFor(Duration.ofHours(3), config(AFTER_UP + "cron = \"0 2 * * *\""));

    assertThat(reports())
        .containsExactly(
            "up nothingNew 01:50:00", "up nothingNew 02:20:00", "w nothingNew 02:00:00");
    assertThat(world.waits).anyMatch(wait -> wait.contains("since 2024-01-01T02:00:00Z"));
  }

  @Test
  void rerunAfterACrashCompletesTheRunWithoutWaitingForAnotherUpstreamTick() {
    world.deliver("a", "1");
    world.run(config("up", ""));
    WorkflowConfig down = config(AFTER_UP);
    new SteppedDriver(world, down).runTo("after rename .*/w/lake/p=.*").kill();

    assertThat(world.run(down).outcome()).isEqualTo(RunReport.Outcome.SUCCEEDED);
    assertThat(lake()).containsExactly("1");
  }

  @Test
  void upstreamWhoseStateIsDamagedIsWaitedFor() {
    config("up", "");
    world.state.restore("up", new StateStore.Snapshot("?", 0));

    world.runFor(Duration.ofMinutes(5), config(AFTER_UP + "batchTime = 1m"));

    assertThat(world.waits).singleElement().asString().contains("is damaged");
  }

  @Test
  void cyclesAndUnknownNamesAreConfigErrors() {
    config(World.WORKFLOW, "");
    config("up", "dependentWorkflows.workflows = [w]");

    assertThatThrownBy(() -> config(AFTER_UP)).hasMessageContaining("w -> up -> w");
    assertThatThrownBy(() -> config("dependentWorkflows.workflows = [upp]"))
        .hasMessageContaining("no upp.conf")
        .hasMessageContaining("Did you mean \"up\"?");
  }
}
