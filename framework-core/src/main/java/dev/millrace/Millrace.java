package dev.millrace;

import static java.util.Objects.requireNonNull;

import dev.millrace.internal.Application;
import dev.millrace.internal.Listeners;
import dev.millrace.internal.Panel;
import dev.millrace.internal.config.ConfigFolder;
import dev.millrace.internal.config.ConfigLoader;
import dev.millrace.internal.config.Environment;
import dev.millrace.internal.driver.Driver;
import dev.millrace.internal.run.Interruption;
import dev.millrace.internal.run.Workflow;
import dev.millrace.internal.schedule.Time;
import dev.millrace.spi.Values;
import dev.millrace.support.Variables;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Runs workflows from Java, as the command line does.
 *
 * <pre>{@code
 * try (Millrace millrace = Millrace.load(Path.of("conf"), "orders")) {
 *   RunReport report = millrace.runOnce();
 * }
 * }</pre>
 *
 * <p>A run that fails is a report with the outcome {@code FAILED}. What keeps a run from starting
 * at all, such as an unreachable ZooKeeper, is a {@link MillraceException}.
 */
public final class Millrace implements AutoCloseable {
  private static final long POLL_MILLIS = 500;

  private final ConfigLoader loader;
  private final RunListener listener;
  private final Application application;
  private final Optional<Instant> time;
  private final Optional<Duration> maxWait;
  private final Interruption interruption = new Interruption();

  private Millrace(Builder builder) {
    this.loader = builder.loader();
    this.listener = builder.listener;
    this.application = Application.load(loader, builder.workflows, builder.spark, listener);

    this.time = Optional.ofNullable(builder.time).map(this::instant);
    this.maxWait = Optional.ofNullable(builder.maxWait);
  }

  /** Loads and checks one workflow, or throws an {@link InvalidConfigException}. */
  public static Millrace load(Path configDir, String workflow) {
    return builder().configDir(configDir).workflows(workflow).load();
  }

  /** For everything that the command line can set. */
  public static Builder builder() {
    return new Builder();
  }

  /**
   * Runs each workflow once, whatever its schedule. A stream reads all that is there, in as many
   * runs as it takes. Returns the first failure, else the last report.
   */
  public RunReport runOnce() {
    List<RunReport> reports = drive(true);
    return reports.stream()
        .reduce((earlier, later) -> earlier.outcome() == RunReport.Outcome.FAILED ? earlier : later)
        .orElseThrow(() -> new MillraceException("The driver was told to stop before it ran."));
  }

  /**
   * Runs each workflow by its schedule until {@link #stop}; one without a schedule runs once.
   *
   * @return the last report of each workflow
   */
  public List<RunReport> run() {
    return drive(time.isPresent());
  }

  /** Makes a running driver finish or abort its run, and return. Any thread may call it. */
  public void stop() {
    interruption.request();
    application.wake();
  }

  /** Frees the leases, and stops Spark if it was started here. */
  @Override
  public void close() {
    application.close();
  }

  private Instant instant(String text) {
    return Values.moment(text, application.config().timeZone())
        .orElseThrow(
            () ->
                new InvalidConfigException(
                    "--time %s is not one moment. Write it like 2024-01-31T02:00Z."
                        .formatted(text)));
  }

  private List<RunReport> drive(boolean once) {
    Map<String, RunReport> last = new LinkedHashMap<>();
    RunListener recording =
        new RunListener() {
          @Override
          public void finished(RunReport report) {
            last.put(report.workflow(), report);
          }
        };
    application.listeners().add(recording);
    try (Listeners attendants = new Listeners()) {
      Driver.Setting setting =
          new Driver.Setting(
              application.store(),
              Application.owner(),
              application.listeners(),
              interruption,
              once,
              time,
              maxWait);
      application.start();
      attend(attendants);
      new Driver(application.workflows(), setting, Time.SYSTEM).run();
      return List.copyOf(last.values());
    } finally {
      application.listeners().remove(recording);
      application.disconnect();
      application.workflows().forEach(Workflow::rest);
    }
  }

  /**
   * Starts what serves operators while the driver runs. Only the caller's own listener learns the
   * UI's link.
   */
  private void attend(Listeners attendants) {
    ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    attendants.add(listener);
    attendants.create(
        "the look for orders to cancel",
        () -> {
          requireNonNull(
              timer.scheduleWithFixedDelay(
                  this::poll, POLL_MILLIS, POLL_MILLIS, TimeUnit.MILLISECONDS));
          return (AutoCloseable)
              () -> {
                timer.shutdown();
                timer.awaitTermination(1, TimeUnit.SECONDS);
              };
        });
    if (application.config().ui().inDriver()) {
      attendants.create(
          "the UI",
          () ->
              ServiceLoader.load(Panel.class)
                  .findFirst()
                  .orElseThrow(() -> new MillraceException("framework-ui is not on the classpath"))
                  .serve(application, loader, attendants::notice));
    }
  }

  private void poll() {
    try {
      interruption.poll();
    } catch (MillraceException e) {
      LoggerFactory.getLogger(Millrace.class).warn("Cannot look for an order to cancel", e);
    }
  }

  /** What to load, and how to run it. */
  public static final class Builder {
    private final Map<String, String> variables = new LinkedHashMap<>();
    private @Nullable Path configDir;
    private List<String> workflows = List.of();
    private @Nullable String environment;
    private @Nullable String time;
    private @Nullable Duration maxWait;
    private @Nullable SparkSession spark;
    private RunListener listener = new RunListener() {};

    private Builder() {}

    /** The folder of the config files. Without it they come from the classpath. */
    public Builder configDir(Path folder) {
      this.configDir = folder;
      return this;
    }

    /** The workflows to run; they run in dependency order. */
    public Builder workflows(String... names) {
      this.workflows = List.of(names);
      return this;
    }

    /** As {@code --env}. */
    public Builder environment(String name) {
      this.environment = name;
      return this;
    }

    /** As a {@code name=value} argument. */
    public Builder variable(String name, String value) {
      variables.put(name, value);
      return this;
    }

    /** As {@code --time}: run once, with this as the run's time. */
    public Builder time(Instant runTime) {
      return time(runTime.toString());
    }

    /** The same from text. A time that names no zone is in the application's {@code timeZone}. */
    public Builder time(String runTime) {
      this.time = runTime;
      return this;
    }

    /** As {@code --force}: reads a graph even if it has not changed. */
    public Builder force() {
      return variable(Variables.RUN_FORCED, "true");
    }

    /** As {@code --wait}: how long to wait for a lease or an upstream workflow. */
    public Builder maxWait(Duration longest) {
      this.maxWait = longest;
      return this;
    }

    /** Uses this session, and leaves it running. The config's {@code sparkConf} does not apply. */
    public Builder spark(SparkSession session) {
      this.spark = session;
      return this;
    }

    /** Is told of each step, wait and report. */
    public Builder listener(RunListener runListener) {
      this.listener = runListener;
      return this;
    }

    /** Loads and checks the config, or throws an {@link InvalidConfigException}. Starts nothing. */
    public Millrace load() {
      return new Millrace(this);
    }

    private ConfigLoader loader() {
      if (workflows.isEmpty()) {
        throw new InvalidConfigException("No workflow is named. Give --workflow NAME.");
      }
      return new ConfigLoader(
          new ConfigFolder(configDir), Environment.choose(environment), variables, System.getenv());
    }
  }
}
