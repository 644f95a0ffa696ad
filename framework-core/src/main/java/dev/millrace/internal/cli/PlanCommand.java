package dev.millrace.internal.cli;

import static java.util.stream.Collectors.joining;

import dev.millrace.internal.Application;
import dev.millrace.internal.inspect.Forecast;
import dev.millrace.internal.inspect.Trial;
import dev.millrace.internal.run.Workflow;
import dev.millrace.support.Words;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.BiConsumer;
import org.apache.commons.lang3.StringUtils;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code millrace plan}. */
@Command(
    name = "plan",
    description =
        "Tries workflows on no rows, and shows what their next runs would do. It changes nothing.")
final class PlanCommand implements Callable<Integer> {
  private final Terminal terminal;

  @Mixin private Subject subject = new Subject();

  @Parameters(
      paramLabel = "name=value",
      description = "Values for $${name} and {{name}} in the config.")
  private List<String> arguments = new ArrayList<>();

  PlanCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() throws IOException {
    List<Forecast> all = new ArrayList<>();
    try (Application application =
        subject.config.loadWithClasses(subject.config.named(), arguments)) {
      for (Workflow workflow : application.workflows()) {
        all.add(Trial.of(application, workflow));
      }
      subject.print(
          terminal,
          all.size() == 1 ? all.get(0) : all,
          () -> all.stream().flatMap(it -> lines(it).stream()).toList());
    }
    all.forEach(it -> it.problems().forEach(terminal::complain));
    return all.stream().allMatch(it -> it.problems().isEmpty()) ? 0 : Cli.FAILED;
  }

  private static List<String> lines(Forecast forecast) {
    int width =
        forecast.steps().stream()
            .mapToInt(it -> it.kind().length() + it.name().length() + 1)
            .max()
            .orElse(0);
    List<String> lines =
        new ArrayList<>(List.of(forecast.workflow() + "  plan  env " + forecast.environment()));
    BiConsumer<String, String> line =
        (label, text) -> lines.add("  " + StringUtils.rightPad(label, width) + "   " + text);
    for (Forecast.Step step : forecast.steps()) {
      line.accept(
          step.kind() + " " + step.name(),
          (step.from().isEmpty() ? "" : "from " + String.join(", ", step.from()) + ": ")
              + step.detail());
      if (!step.columns().isEmpty()) {
        line.accept(
            "",
            step.columns().stream().map(it -> it.name() + " " + it.type()).collect(joining(", ")));
      }
      if (step.kind().equals("source")) {
        line.accept("", "next run: " + forecast.next().get(step.name()));
      }
      if (step.guarantee() != null) {
        line.accept("", step.guarantee());
      }
    }
    forecast.warnings().forEach(warning -> lines.add("  warning: " + warning));
    lines.add(
        "  "
            + (forecast.problems().isEmpty()
                ? "No problem"
                : Words.count(forecast.problems().size(), "problem"))
            + " found.");
    return lines;
  }
}
