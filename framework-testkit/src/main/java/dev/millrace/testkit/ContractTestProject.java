package dev.millrace.testkit;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.millrace.RunReport;
import dev.millrace.operations.ConfigSource;
import dev.millrace.operations.Operations;
import dev.millrace.operations.sandbox.CrashInjector;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A config folder with the one workflow of a contract test, which runs on its real sources and
 * outputs.
 */
record ContractTestProject(Path folder) {
  private static final String WORKFLOW = "contract";

  /** In the text, {@code @/} stands for the folder. */
  void configure(String app, String workflow) throws IOException {
    Files.writeString(folder.resolve("local_app_mgr.conf"), app);
    Files.writeString(folder.resolve(WORKFLOW + ".conf"), workflow.replace("@/", "${configDir}/"));
  }

  /** Runs once, and says whether the driver has crashed at the point with this index. */
  boolean crashesAt(int point) {
    Optional<List<RunReport>> reports =
        new CrashInjector(point).run(config(), WORKFLOW, SparkExtension.session());
    reports.ifPresent(it -> TestWorkflow.requireNoFailure(it, "The workflow failed"));
    return reports.isEmpty();
  }

  RunReport succeed() {
    RunReport report = run();
    TestWorkflow.requireNoFailure(List.of(report), "The workflow failed");
    return report;
  }

  /** Asserts that the run fails with a message that has this text. */
  void fail(String text) {
    String error = String.valueOf(run().error());
    assertTrue(
        error.contains(text),
        () -> "The run should fail with \"%s\", but its error is: %s".formatted(text, error));
  }

  /** As {@code state reset --mark-read}. */
  void resetState() {
    try (Operations operations = config().open(List.of(WORKFLOW))) {
      operations.workflows().get(0).repairs(Optional.empty()).reset(true, 0).action().run();
    }
  }

  private RunReport run() {
    List<RunReport> reports =
        new CrashInjector(-1).run(config(), WORKFLOW, SparkExtension.session()).orElseThrow();
    return reports.get(reports.size() - 1);
  }

  private ConfigSource config() {
    return ConfigSource.of(folder, "local", Map.of());
  }
}
