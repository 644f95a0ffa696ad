package dev.millrace.testkit;

import dev.millrace.internal.Application;
import dev.millrace.internal.config.ConfigFolder;
import dev.millrace.internal.config.ConfigLoader;
import dev.millrace.internal.config.Environment;
import dev.millrace.internal.driver.Driver;
import dev.millrace.internal.run.Agenda;
import dev.millrace.internal.run.Interruption;
import dev.millrace.internal.run.Ticker;
import dev.millrace.internal.run.Workflow;
import dev.millrace.internal.schedule.Time;
import dev.millrace.internal.state.Lease;
import dev.millrace.internal.state.WorkflowState;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;

/** The testkit's crashes, for a workflow that writes to its real outputs. */
public final class CrashingRun {
  private CrashingRun() {}

  /** Runs the workflow "w" once, and says whether it came to the point with this index. */
  public static boolean crashesAt(Path config, int point) {
    return crashes(
        config,
        point,
        (application, crashes) ->
            new Driver(
                    application.workflows(),
                    new Driver.Setting(
                        crashes.around(application.store()),
                        Application.owner(),
                        crashes,
                        new Interruption(),
                        true,
                        Optional.empty(),
                        Optional.empty()),
                    Time.SYSTEM)
                .run());
  }

  /** The same for a backfill or a replay. */
  public static boolean reworkCrashesAt(
      Path config, int point, BiFunction<Workflow, WorkflowState, Agenda> agenda) {
    return crashes(
        config,
        point,
        (application, crashes) -> {
          Workflow workflow = application.workflows().get(0);
          Lease lease =
              Lease.tryTake(
                      crashes.around(application.store()),
                      workflow.files(),
                      "w",
                      Application.owner())
                  .orElseThrow();
          new Ticker(workflow, lease, null, new Interruption(), crashes)
              .rework(agenda.apply(workflow, lease.state()));
        });
  }

  private static boolean crashes(Path config, int point, BiConsumer<Application, Crashes> work) {
    Crashes crashes = new Crashes(point);
    ConfigLoader loader =
        new ConfigLoader(new ConfigFolder(config), Environment.choose("local"), Map.of(), Map.of());
    try (Application application =
        Application.load(loader, List.of("w"), SparkExtension.session(), crashes)) {
      work.accept(application, crashes);
      return false;
    } catch (Crashes.Crash e) {
      return true;
    }
  }
}
