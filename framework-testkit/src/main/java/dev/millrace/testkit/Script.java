package dev.millrace.testkit;

import com.typesafe.config.Config;
import dev.millrace.RunListener;
import dev.millrace.RunReport;
import dev.millrace.internal.Application;
import dev.millrace.internal.config.ConfigLoader;
import dev.millrace.internal.config.SourceConfig;
import dev.millrace.internal.config.TransactionConfig;
import dev.millrace.internal.config.WorkflowConfig;
import dev.millrace.internal.driver.Driver;
import dev.millrace.internal.run.Interruption;
import dev.millrace.internal.schedule.Time;
import dev.millrace.support.Names;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.io.file.PathUtils;

/**
 * A workflow's real config, with all that a test has changed.
 *
 * @param params for each transaction, what replaces its own
 * @param zooKeeper the server's address, if the state is to be in one
 */
record Script(
    ConfigLoader.Loaded real,
    Map<String, Sandbox.Fixture> fixtures,
    Map<String, Config> params,
    Optional<String> zooKeeper) {
  /** A file that a test gives a source. */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared or changed.
  record Arrival(String source, String name, byte[] content) {}

  /** One start of the driver, with its config, what arrives before it, and its time. */
  record Round(Script script, List<Arrival> arrivals, Instant time) {
    List<RunReport> play(Sandbox sandbox, Crashes crashes) throws IOException {
      return script.play(sandbox, this, crashes);
    }
  }

  static IllegalArgumentException unknown(String kind, String name, Collection<String> known) {
    String hint = Names.suggest(name, known);
    return new IllegalArgumentException(
        "The workflow has no %s \"%s\". %s%s"
            .formatted(kind, name, hint, hint.endsWith("?") ? "" : "."));
  }

  WorkflowConfig in(Sandbox sandbox) {
    WorkflowConfig workflow = real.workflows().get(0);
    requireKnown(
        "source", fixtures.keySet(), workflow.sources().stream().map(SourceConfig::name).toList());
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
  private List<RunReport> play(Sandbox sandbox, Round round, Crashes crashes) throws IOException {
    for (SourceConfig source : in(sandbox).sources()) {
      Path folder = Files.createDirectories(sandbox.input(source.name()));
      if (!source.origin().incremental()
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
    } catch (Crashes.Crash e) {
      // Without an incremental source, each start is a run of its own: after the last step there is
      // none to recover.
      boolean done = crashes.points().get(crashes.points().size() - 1).equals(Crashes.DONE);
      if (!done
          || in(sandbox).sources().stream().anyMatch(source -> source.origin().incremental())) {
        drive(sandbox, round.time(), crashes, reports);
      }
    }
    return reports;
  }

  private void drive(Sandbox sandbox, Instant time, Crashes crashes, List<RunReport> reports) {
    RunListener listener =
        new RunListener() {
          @Override
          public void finished(RunReport report) {
            reports.add(report);
          }
        };
    ConfigLoader.Loaded loaded =
        new ConfigLoader.Loaded(
            sandbox.app(real.app(), zooKeeper), real.arguments(), List.of(in(sandbox)));
    try (SessionSettings settings = new SessionSettings(loaded.app());
        Application application = Application.of(loaded, settings.session(), crashes)) {
      application.start();
      Driver.Setting setting =
          new Driver.Setting(
              crashes.around(application.store()),
              Application.owner(),
              listener,
              new Interruption(),
              true,
              Optional.of(time),
              Optional.of(Duration.ofSeconds(30)));
      new Driver(application.workflows(), setting, Time.SYSTEM).run();
    }
  }

  private static void requireKnown(String kind, Set<String> named, List<String> known) {
    for (String name : named) {
      if (!known.contains(name)) {
        throw unknown(kind, name, known);
      }
    }
  }
}
