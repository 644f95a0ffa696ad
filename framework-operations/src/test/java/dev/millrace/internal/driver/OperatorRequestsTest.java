package dev.millrace.internal.driver;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.internal.config.WorkflowConfig;
import dev.millrace.internal.rerun.RejectReplayPlanner;
import dev.millrace.internal.state.OperatorRequests;
import dev.millrace.testing.InWorld;
import dev.millrace.testing.World;
import java.time.Duration;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What an operator's orders do to a schedule. */
class OperatorRequestsTest extends InWorld {
  @BeforeEach
  void planReplaysAsTheProductDoes() {
    world.replays = RejectReplayPlanner::ofRequest;
  }

  @Test
  void runNowTakesThePlaceOfARetryAndLeavesTheScheduleAlone() {
    WorkflowConfig config =
        config("cron = \"0 * * * *\", retryDelay = 10m, sources.fresh.incremental = false");
    world.deliver("a", "1");
    world.onStage = failing(1);
    order(
        Duration.ofMinutes(62),
        orders ->
            orders.asking(new OperatorRequests.Request("first", "a test", false, null, null)));
    order(
        Duration.ofMinutes(90),
        orders ->
            orders.asking(new OperatorRequests.Request("second", "a test", false, null, null)));
    order(
        Duration.ofMinutes(100),
        orders ->
            orders.asking(
                new OperatorRequests.Request("third", "an earlier driver", false, null, null)));
    world.time.advance(Duration.ofMinutes(1));

    world.runFor(Duration.ofMinutes(125), config);

    assertThat(reports())
        .containsExactly(
            "w failed 01:00:00",
            "w succeeded 01:00:00",
            "w succeeded 01:30:00",
            "w succeeded 02:00:00");
  }

  @Test
  void pauseHoldsTicksBackUntilItEnds() {
    WorkflowConfig config = config("batchTime = 10m, sources.fresh.incremental = false");
    world.deliver("a", "1");
    order(Duration.ofMinutes(5), orders -> orders.paused("ann"));
    order(Duration.ofMinutes(35), orders -> orders.paused(null));

    world.runFor(Duration.ofMinutes(45), config);

    assertThat(reports())
        .containsExactly("w succeeded 00:00:00", "w succeeded 00:30:00", "w succeeded 00:40:00");
    assertThat(world.waits).filteredOn(wait -> wait.contains("ann has paused it")).hasSize(1);
  }

  private void order(Duration after, UnaryOperator<OperatorRequests> change) {
    world.time.after(
        after,
        () -> OperatorRequests.change(world.state.connect(point -> {}), World.WORKFLOW, change));
  }
}
