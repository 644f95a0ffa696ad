package dev.millrace.operations.sandbox;

import com.typesafe.config.Config;
import dev.millrace.RunReport;
import dev.millrace.internal.config.ConfigFolder;
import dev.millrace.internal.config.ConfigLoader;
import dev.millrace.internal.config.DeploymentEnvironment;
import dev.millrace.internal.config.SourceSpec;
import dev.millrace.internal.config.TransactionConfig;
import dev.millrace.internal.config.WorkflowConfig;
import dev.millrace.operations.ConfigSource;
import dev.millrace.support.text.NameSuggestions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.io.file.PathUtils;

/** A workflow's real config, with all that a test has changed. */
public final class WorkflowTestScenario {
  private final ConfigLoader.Loaded real;
  private final Map<String, WorkflowSandbox.Fixture> fixtures;
  private final Map<String, Config> params;
  private final Optional<String> zooKeeper;

  /** A file that a test gives a source. */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared or changed.
  public record Arrival(String source, String name, byte[] content) {}

  /** One start of the driver, with its config, what arrives before it, and its time. */
  public record Round(WorkflowTestScenario script, List<Arrival> arrivals, Instant time) {
    public List<RunReport> play(WorkflowSandbox sandbox, CrashInjector crashes) throws IOException {
      return script.play(sandbox, this, crashes);
    }
  }

  /**
   * Loads the config.
   *
   * @param params for each transaction, what replaces its own
   * @param zooKeeper the server's address, if the state is to be in one
   */
  public WorkflowTestScenario(
      ConfigSource config,
      String workflow,
      Map<String, WorkflowSandbox.Fixture> fixtures,
      Map<String, Config> params,
      Optional<String> zooKeeper) {
    this.real = loaderOf(config).load(List.of(workflow));
    this.fixtures = Map.copyOf(fixtures);
    this.params = Map.copyOf(params);
    this.zooKeeper = zooKeeper;
  }

  /** Refuses a test that names what the workflow lacks, or that would touch a real source. */
  public void check(WorkflowSandbox sandbox) {
    in(sandbox);
  }

  /** The transactions that persist or roll back rows themselves. */
  public List<String> persistingTransactions() {
    return real.workflows().get(0).transactions().stream()
        .filter(it -> it.persists() || it.overrides("rollback"))
        .map(TransactionConfig::name)
        .toList();
  }

  /** What the runs so far have left in a sandbox. */
  public SandboxOutputReader resultsIn(WorkflowSandbox sandbox) {
    return new SandboxOutputReader(sandbox, real.workflows().get(0), real.app());
  }

  static ConfigLoader loaderOf(ConfigSource config) {
    return new ConfigLoader(
        new ConfigFolder(config.folder().orElse(null)),
        DeploymentEnvironment.choose(config.environment()),
        config.arguments(),
        System.getenv());
  }

  static IllegalArgumentException unknown(String kind, String name, Collection<String> known) {
    String hint = NameSuggestions.suggest(name, known);
    return new IllegalArgumentException(
        "The workflow has no %s \"%s\". %s%s"
            .formatted(kind, name, hint, hint.endsWith("?") ? "" : "."));
  }

  WorkflowConfig in(WorkflowSandbox sandbox) {
    WorkflowConfig workflow = real.workflows().get(0);
    requireKnown(
        "source", fixtures.keySet(), workflow.sources().stream().map(SourceSpec::name).toList());
    requireKnown(
        "transaction",
        params.keySet(),
        workflow.transactions().stream().map(TransactionConfig::name).toList());
    return sandbox.workflow(workflow, fixtures, params, real.app());
  }

  /**
   * Delivers a round's files, and runs until all are read. A driver that crashes is followed by
   * another.
   */
  private List<RunReport> play(WorkflowSandbox sandbox, Round round, CrashInjector crashes)
      throws IOException {
    for (SourceSpec source : in(sandbox).sources()) {
      Path folder = Files.createDirectories(sandbox.input(source.name()));
      if (!source.isIncremental()
          && round.arrivals().stream().anyMatch(it -> it.source().equals(source.name()))) {
        PathUtils.cleanDirectory(folder);
      }
    }
    for (Arrival arrival : round.arrivals()) {
      Path file = sandbox.input(arrival.source()).resolve(arrival.name());
      Files.createDirectories(file.getParent());
      Files.write(file, arrival.content());
    }
    List<RunReport> reports = new ArrayList<>();
    try {
      drive(sandbox, round.time(), crashes, reports);
    } catch (CrashInjector.Crash e) {
      // Without an incremental source, each start is a run of its own: after the last step there is
      // none to recover.
      boolean done = crashes.points().get(crashes.points().size() - 1).equals(CrashInjector.DONE);
      if (!done || in(sandbox).sources().stream().anyMatch(source -> source.isIncremental())) {
        drive(sandbox, round.time(), crashes, reports);
      }
    }
    return reports;
  }

  private void drive(
      WorkflowSandbox sandbox, Instant time, CrashInjector crashes, List<RunReport> reports) {
    ConfigLoader.Loaded loaded =
        new ConfigLoader.Loaded(
            sandbox.app(real.app(), zooKeeper), real.arguments(), List.of(in(sandbox)));
    crashes.drive(loaded, sandbox.spark(), Optional.of(time), reports);
  }

  private static void requireKnown(String kind, Set<String> named, List<String> known) {
    for (String name : named) {
      if (!known.contains(name)) {
        throw unknown(kind, name, known);
      }
    }
  }
}
