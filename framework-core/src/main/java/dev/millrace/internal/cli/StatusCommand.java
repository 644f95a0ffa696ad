package dev.millrace.internal.cli;

import dev.millrace.internal.Application;
import dev.millrace.internal.admin.Status;
import dev.millrace.internal.config.ConfigFolder;
import dev.millrace.internal.run.Workflow;
import dev.millrace.internal.state.History;
import java.io.IOException;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code millrace status}. */
@Command(
    name = "status",
    description = "Shows where workflows stand; by default all in the config folder.")
final class StatusCommand implements Callable<Integer> {
  private final Terminal terminal;

  @Mixin private ConfigOptions config = new ConfigOptions();

  @Option(
      names = "--runs",
      arity = "0..1",
      fallbackValue = "10",
      paramLabel = "N",
      description = "Also shows the last N runs; by default 10.")
  private int runs;

  @Parameters(
      paramLabel = "name=value",
      description = "Values for $${name} and {{name}} in the config.")
  private List<String> arguments = new ArrayList<>();

  StatusCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() throws IOException {
    List<String> all =
        config.workflows.isEmpty() ? new ConfigFolder(config.configDir).workflows() : List.of();
    try (Application application = config.load(all.isEmpty() ? config.named() : all, arguments)) {
      for (Workflow workflow : application.workflows()) {
        Status.of(workflow, application.store()).forEach(terminal::print);
        for (History.Entry entry : workflow.history().latest(Math.max(0, runs))) {
          terminal.print("");
          terminal.print(
              entry.at().truncatedTo(ChronoUnit.SECONDS)
                  + "  "
                  + String.join("\n", Summary.of(entry.report())));
          Optional.ofNullable(entry.report().error())
              .ifPresent(error -> terminal.print("  " + error));
        }
      }
    }
    return 0;
  }
}
