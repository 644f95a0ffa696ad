package dev.millrace.internal.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.millrace.internal.Application;
import dev.millrace.internal.config.ConfigFolder;
import dev.millrace.internal.inspect.Fate;
import dev.millrace.internal.inspect.Standing;
import dev.millrace.internal.inspect.Status;
import dev.millrace.internal.run.Workflow;
import dev.millrace.internal.state.History;
import dev.millrace.internal.state.Json;
import dev.millrace.support.Words;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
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

  @Mixin private Subject subject = new Subject();

  @Option(
      names = "--why",
      paramLabel = "FILE",
      description = "Says in which run this file was read, or why it was not.")
  private @Nullable String why;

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
    ConfigOptions config = subject.config;
    List<String> all =
        config.workflows.isEmpty() ? new ConfigFolder(config.configDir).workflows() : List.of();
    try (Application application = config.load(all.isEmpty() ? config.named() : all, arguments)) {
      if (why != null) {
        explain(application, why);
      } else if (subject.json) {
        terminal.json(json(application));
      } else {
        describe(application);
      }
    }
    return 0;
  }

  private void explain(Application application, String file) {
    List<Fate> all =
        application.workflows().stream()
            .flatMap(
                workflow ->
                    Standing.reading(
                        workflow, application.store(), state -> Fate.of(workflow, state, file))
                        .stream())
            .toList();
    List<Fate> fates =
        all.stream()
            .filter(
                it -> it.source() != null || all.stream().allMatch(other -> other.source() == null))
            .toList();
    subject.print(
        terminal,
        fates,
        () ->
            fates.stream()
                .map(
                    it ->
                        "%s%s  %s: %s"
                            .formatted(
                                it.workflow(),
                                it.source() == null ? "" : "  source " + it.source(),
                                it.file(),
                                it.answer()))
                .toList());
  }

  private List<JsonNode> json(Application application) throws IOException {
    List<JsonNode> all = new ArrayList<>();
    for (Workflow workflow : application.workflows()) {
      ObjectNode standing = (ObjectNode) Json.view(Standing.of(workflow, application.store()));
      all.add(
          runs > 0 ? standing.set("runs", Json.view(workflow.history().latest(runs))) : standing);
    }
    return all;
  }

  private void describe(Application application) throws IOException {
    for (Workflow workflow : application.workflows()) {
      Status.of(workflow, application.store()).forEach(terminal::print);
      for (History.Entry entry : workflow.history().latest(Math.max(0, runs))) {
        terminal.print("");
        terminal.print(
            Words.time(entry.at()) + "  " + String.join("\n", Summary.of(entry.report())));
        Optional.ofNullable(entry.report().error())
            .ifPresent(error -> terminal.print("  " + error));
      }
    }
  }
}
