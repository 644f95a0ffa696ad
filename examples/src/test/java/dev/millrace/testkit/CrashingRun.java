package dev.millrace.testkit;

import dev.millrace.internal.Application;
import dev.millrace.internal.config.ConfigFolder;
import dev.millrace.internal.config.ConfigLoader;
import dev.millrace.internal.config.Environment;
import dev.millrace.internal.driver.Driver;
import dev.millrace.internal.run.Interruption;
import dev.millrace.internal.schedule.Time;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The testkit's crashes, for a workflow that writes to its real outputs. */
public final class CrashingRun {
  private CrashingRun() {}

  /** Runs the workflow "w" once, and says whether it came to the point with this index. */
  public static boolean crashesAt(Path config, int point) {
    Crashes crashes = new Crashes(point);
    ConfigLoader loader =
        new ConfigLoader(new ConfigFolder(config), Environment.choose("local"), Map.of(), Map.of());
    try (Application application =
        Application.load(loader, List.of("w"), SparkExtension.session(), crashes)) {
      Driver.Setting setting =
          new Driver.Setting(
              crashes.around(application.store()),
              Application.owner(),
              crashes,
              new Interruption(),
              true,
              Optional.empty(),
              Optional.empty());
      new Driver(application.workflows(), setting, Time.SYSTEM).run();
      return false;
    } catch (Crashes.Crash e) {
      return true;
    }
  }
}
