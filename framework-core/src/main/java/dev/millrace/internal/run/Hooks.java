package dev.millrace.internal.run;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.millrace.MillraceException;
import dev.millrace.RunListener;
import dev.millrace.RunReport;
import dev.millrace.internal.config.Hook;
import dev.millrace.internal.config.Outlet;
import dev.millrace.internal.config.SourceConfig;
import dev.millrace.internal.files.Manifest;
import dev.millrace.internal.state.Lease;
import dev.millrace.internal.tasks.TaskList;
import dev.millrace.support.Storage;
import dev.millrace.support.Variables;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;

/** Runs a workflow's tasks at their moments, and keeps word of them for the next report. */
final class Hooks {
  private final Workflow workflow;
  private final Lease lease;
  private final Interruption interruption;
  private final TaskList.Setting setting;
  private final Queue<RunReport.TaskRun> ended = new ConcurrentLinkedQueue<>();

  Hooks(Workflow workflow, Lease lease, Interruption interruption, RunListener listener) {
    this.workflow = workflow;
    this.lease = lease;
    this.interruption = interruption;
    this.setting =
        new TaskList.Setting(
            workflow.storage(),
            new Path(workflow.home(), "tasks"),
            variables -> new UnreadFiles(workflow, lease, variables),
            workflow.config().passwords(),
            name -> listener.step(workflow.name(), "task " + name),
            ended::add);
  }

  /** The report, with the tasks that have ended since the last. */
  RunReport attach(RunReport report) {
    return report.withTasks(Stream.generate(ended::poll).takeWhile(Objects::nonNull).toList());
  }

  /** Runs the tasks that precede a tick, whose results its runs then have. */
  void before(Instant time) {
    workflow.arguments().setResults(Map.of());
    for (Hook hook : workflow.config().hooks(Hook.Moment.BEFORE)) {
      TaskList tasks = new TaskList(setting, hook, workflow.nextVariables(lease.state(), time));
      try {
        interruption.allow(tasks::run);
      } finally {
        workflow.arguments().setResults(tasks.results());
      }
    }
  }

  /** Runs the tasks that the last run is owed, if it is, and then gives its report. */
  Optional<RunReport> settle() {
    if (lease.state().owed() == null) {
      return Optional.empty();
    }
    Decision decision = workflow.lastDecision(lease.state()).orElseThrow();
    RunReport report = decision.report();
    Map<String, String> variables =
        new TreeMap<>(
            workflow
                .arguments()
                .ofRun(decision.variables(), requireNonNull(report.run()), report.time()));
    for (SourceConfig source : workflow.config().sources()) {
      variables.putAll(Hook.ofSource(source.name(), 0, 0, 0));
    }
    report
        .datasets()
        .forEach(
            it ->
                variables.putAll(
                    Hook.ofSource(it.name(), it.read(), it.accepted(), it.rejected())));
    workflow
        .config()
        .outlets()
        .forEach(it -> variables.putAll(ofOutput("outputs." + it.entry(), it.entry(), decision)));
    try {
      for (Hook hook : workflow.config().hooks(Hook.Moment.ON_SUCCESS)) {
        if (hook.output().map(name -> !written(name, report).isEmpty()).orElse(true)) {
          Map<String, String> own = new TreeMap<>(variables);
          hook.output().ifPresent(name -> own.putAll(ofOutput("output", name, decision)));
          run(hook, own);
        }
      }
    } catch (MillraceException e) {
      throw new Owed(
          report,
          workflow.config().noticesNews()
              ? ""
              : " with --time " + report.time() + ", which starts no new run",
          e);
    }
    lease.write(lease.state().withOwed(null));
    return Optional.of(report);
  }

  /**
   * Runs the tasks that follow a failure, and gives its message with those of their own failures.
   */
  String afterFailure(RunReport report) {
    Map<String, String> variables =
        new TreeMap<>(
            Variables.of(
                workflow.arguments().current(),
                requireNonNullElse(report.run(), lease.state().nextRun()),
                report.time()));
    variables.put(Hook.ERROR, requireNonNull(report.error()));
    StringBuilder message = new StringBuilder(report.error());
    for (Hook hook : workflow.config().hooks(Hook.Moment.ON_FAILURE)) {
      // An output's own concern only a run that has not published it.
      if (!interruption.isRequested()
          && (hook.output().isEmpty() || (report.run() != null && lease.state().owed() == null))) {
        try {
          run(hook, variables);
        } catch (MillraceException e) {
          message.append('\n').append(e.getMessage());
        }
      }
    }
    return message.toString();
  }

  private void run(Hook hook, Map<String, String> variables) {
    Map<String, String> own = new TreeMap<>(variables);
    hook.output().ifPresent(name -> own.put("output.name", name));
    interruption.allow(new TaskList(setting, hook, own)::run);
  }

  private List<RunReport.Output> written(String entry, RunReport report) {
    List<String> names =
        workflow.config().outlets().stream()
            .filter(it -> it.entry().equals(entry))
            .map(Outlet::name)
            .toList();
    return report.outputs().stream().filter(it -> names.contains(it.name())).toList();
  }

  private Map<String, String> ofOutput(String prefix, String name, Decision decision) {
    List<RunReport.Output> outputs = written(name, decision.report());
    Optional<Manifest> manifest =
        decision.manifests().stream().filter(it -> it.name().equals(name)).findFirst();
    ArrayNode files = JsonNodeFactory.instance.arrayNode();
    manifest.ifPresent(
        it -> it.adds().forEach(add -> files.add(Storage.absolute(it.resolve(add.to())))));
    return Hook.ofOutput(
        prefix,
        manifest
            .map(it -> Storage.absolute(new Path(it.target())))
            .orElse(outputs.stream().map(RunReport.Output::path).collect(joining(", "))),
        outputs.stream().mapToLong(RunReport.Output::rows).sum(),
        files);
  }

  /** A run is published, and the tasks that follow it are not done. */
  static final class Owed extends MillraceException {
    private final transient RunReport report;

    Owed(RunReport report, String how, MillraceException cause) {
      super(
          "%s\nRun %s is published, and nothing new is read until its onSuccess has succeeded. Run again%s, or give that up with \"millrace state abandon\"."
              .formatted(cause.getMessage(), report.run(), how),
          cause);
      this.report = report;
    }

    RunReport report() {
      return report;
    }
  }
}
