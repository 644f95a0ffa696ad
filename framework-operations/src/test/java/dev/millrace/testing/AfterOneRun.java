package dev.millrace.testing;

import dev.millrace.internal.config.WorkflowConfig;
import dev.millrace.internal.run.LoadedWorkflow;
import dev.millrace.internal.state.Lease;
import dev.millrace.internal.state.StateStore;
import dev.millrace.operations.view.PlannedRepair;
import java.io.IOException;
import java.util.function.BiFunction;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.BeforeEach;

/** A test whose workflow has read the file "a", and has the file "b" waiting. */
public abstract class AfterOneRun extends InWorld {
  protected WorkflowConfig config;

  @BeforeEach
  void runOnce() {
    config = config("");
    world.deliver("a", "1");
    world.run(config);
    world.deliver("b", "2");
  }

  protected StateStore.Snapshot snapshot() {
    return world.state.connect(point -> {}).read(World.WORKFLOW).orElseThrow();
  }

  protected void loseState() throws IOException {
    world.state.restore(World.WORKFLOW, null);
    PathUtils.deleteDirectory(world.root.resolve("state"));
  }

  protected void repair(
      WorkflowConfig of, BiFunction<LoadedWorkflow, Lease, PlannedRepair> repair) {
    try (StateStore store = world.state.connect(point -> {})) {
      LoadedWorkflow workflow = world.workflow(of, point -> {});
      repair
          .apply(
              workflow, Lease.tryTake(store, workflow.files(), of.name(), "a repair").orElseThrow())
          .action()
          .run();
    }
  }
}
