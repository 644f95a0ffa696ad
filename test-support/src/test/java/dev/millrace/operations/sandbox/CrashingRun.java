package dev.millrace.operations.sandbox;

import dev.millrace.internal.application.LoadedApplication;
import dev.millrace.internal.config.ConfigFolder;
import dev.millrace.internal.config.ConfigLoader;
import dev.millrace.internal.config.DeploymentEnvironment;
import dev.millrace.internal.run.LoadedWorkflow;
import dev.millrace.internal.run.PlannedReruns;
import dev.millrace.internal.run.StopSignal;
import dev.millrace.internal.run.WorkflowRunner;
import dev.millrace.internal.state.Lease;
import dev.millrace.internal.state.WorkflowState;
import dev.millrace.operations.ConfigSource;
import dev.millrace.testkit.SparkExtension;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;

/** The testkit's crashes, for a workflow that writes to its real outputs. */
public final class CrashingRun {
  private CrashingRun() {}

  /** Runs the workflow "w" once, and says whether it came to the point with this index. */
  public static boolean crashesAt(Path config, int point) {
    return new CrashInjector(point)
        .run(ConfigSource.of(config, "local", Map.of()), "w", SparkExtension.session())
        .isEmpty();
  }

  /** The same for a backfill or a replay. */
  public static boolean reworkCrashesAt(
      Path config, int point, BiFunction<LoadedWorkflow, WorkflowState, PlannedReruns> reruns) {
    return crashes(
        config,
        point,
        (application, crashes) -> {
          LoadedWorkflow workflow = application.workflows().get(0);
          Lease lease =
              Lease.tryTake(
                      crashes.around(application.store()),
                      workflow.files(),
                      "w",
                      LoadedApplication.owner())
                  .orElseThrow();
          new WorkflowRunner(workflow, lease, null, new StopSignal(), crashes)
              .rework(reruns.apply(workflow, lease.state()));
        });
  }

  private static boolean crashes(
      Path config, int point, BiConsumer<LoadedApplication, CrashInjector> work) {
    CrashInjector crashes = new CrashInjector(point);
    ConfigLoader loader =
        new ConfigLoader(
            new ConfigFolder(config), DeploymentEnvironment.choose("local"), Map.of(), Map.of());
    try (LoadedApplication application =
        LoadedApplication.load(loader, List.of("w"), SparkExtension.session(), crashes)) {
      work.accept(application, crashes);
      return false;
    } catch (CrashInjector.Crash e) {
      return true;
    }
  }
}
