package dev.millrace.internal.spark;

import dev.millrace.MillraceException;
import dev.millrace.RunReport;
import dev.millrace.internal.config.Outlet;
import dev.millrace.internal.config.Shape;
import dev.millrace.internal.config.SourceConfig;
import dev.millrace.internal.config.TransactionConfig;
import dev.millrace.internal.config.WorkflowConfig;
import dev.millrace.internal.files.Manifest;
import dev.millrace.internal.files.Stamp;
import dev.millrace.internal.run.Decision;
import dev.millrace.internal.run.Engine;
import dev.millrace.internal.run.Plan;
import dev.millrace.internal.run.StreamMarks;
import dev.millrace.internal.schedule.Time;
import dev.millrace.internal.stream.Graph;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/** One try at a plan: steps from validation to {@code persistBatch} or {@code persistStream}. */
final class SparkAttempt implements Engine.Attempt {
  private final SparkEngine engine;
  private final SparkEngine.Context context;
  private final WorkflowConfig config;
  private final Plan plan;
  private final int attempt;
  private final Stamp stamp;
  private final StreamMarks marks;
  private final Frames frames;
  private final Blame blame;
  private final Validator validator;
  private final SourceReader reader;
  private final Auditor auditor;
  private final Stopwatch steps;
  private final List<Runnable> unloads = new ArrayList<>();
  private final List<String> notes = new ArrayList<>();
  private final Map<String, Long> late = new TreeMap<>();
  private @Nullable RunningTasks tasks;
  private boolean hasRunUserCode;
  private boolean readsLookups;
  private boolean atRest;

  SparkAttempt(SparkEngine engine, Plan plan, int attempt, Stamp stamp, Optional<Decision> last) {
    this.engine = engine;
    this.context = engine.context();
    this.config = context.config();
    this.plan = plan;
    this.attempt = attempt;
    this.stamp = stamp;
    this.marks = last.map(Decision::stream).orElse(StreamMarks.NONE);
    this.frames = new Frames(config);
    this.blame = new Blame(config, plan);
    this.validator = new Validator(context, plan, stamp, plan.replayed().isPresent());
    this.auditor =
        new Auditor(context, plan, frames, last.map(Decision::recent).orElse(Map.of()), this::step);
    this.steps = new Stopwatch();
    this.reader = new SourceReader(context, plan, validator, blame, last, Map.of());
  }

  @Override
  public Engine.Staged stage() {
    context.listener().started(config.name(), plan.id(), plan.time());
    if (config.needsNoSpark()) {
      return Engine.Staged.NOTHING;
    }
    step("starting Spark");
    tasks = RunningTasks.follow(context.sparks().get(), config.name() + " run " + plan.id());
    try {
      return stageAll();
    } catch (MillraceException e) {
      throw firstCause(e);
    }
  }

  @Override
  public boolean scans(String source) {
    return !config.isStream()
        || readsLookups
        || config.sources().stream()
            .anyMatch(it -> it.name().equals(source) && it.origin().incremental());
  }

  @Override
  public boolean persists() {
    return config.transactions().stream().anyMatch(this::persists);
  }

  @Override
  public void persist() {
    atRest = false;
    hasRunUserCode = true;
    readsLookups = false;
    for (TransactionConfig transaction : config.transactions()) {
      if (persists(transaction)) {
        step("persisting " + transaction.name());
        engine.transactions().persist(transaction, frames.get(transaction.name()), plan, attempt);
      }
    }
    atRest = true;
  }

  @Override
  public boolean hasRunUserCode() {
    return hasRunUserCode;
  }

  @Override
  public List<RunReport.Counts> counts() {
    return validator.counts();
  }

  @Override
  public List<RunReport.Check> checks() {
    return auditor.results();
  }

  @Override
  public List<RunReport.Step> steps() {
    return steps.read();
  }

  @Override
  public Map<String, List<Long>> recent() {
    return auditor.recent();
  }

  @Override
  public void unload() {
    unloads.forEach(Runnable::run);
  }

  @Override
  public void close() {
    try (frames;
        RunningTasks followed = tasks) {
      if (followed != null && !atRest) {
        engine.rest();
        followed.cancel();
      }
    }
  }

  private Engine.Staged stageAll() {
    Optional<MicroBatch> batch = Optional.empty();
    if (config.isStream()) {
      batch = Optional.of(stream());
    } else {
      Graph.requireKept(marks, Set.of());
      config.sources().forEach(this::read);
      RunSplitGuard guard = new RunSplitGuard(config, plan.partitionColumns());
      for (TransactionConfig transaction : config.transactions()) {
        step("running " + transaction.name());
        keep(
            transaction,
            guard.process(transaction, frames, inputs -> process(transaction, inputs)),
            transaction.shape());
      }
    }
    Stager stager = new Stager(context, plan, stamp, auditor, notes::add, unloads::add);
    for (Outlet output : config.outlets()) {
      blame.on(
          "Cannot write output \"%s\" from %s".formatted(output.name(), title(output.from())),
          () -> {
            if (isDue(output)) {
              step("writing " + output.name());
              stager.stage(output, frames.get(output.from()), plan.target(output.name()));
            }
            return output;
          });
    }
    reader.settle();
    StreamMarks next = batch.map(it -> it.end(late)).orElse(null);
    List<Manifest> manifests = new ArrayList<>(stager.manifests());
    manifests.addAll(blame.on("Cannot stage the rejects", validator::manifests));
    notes.addAll(0, reader.notes());
    atRest = true;
    return new Engine.Staged(
        manifests, stager.deliveries(), stager.reports(), notes, reader.schemas(), next, late);
  }

  /**
   * A fault of the input comes before what followed from it, and a failed run's summary needs its
   * counts.
   */
  private MillraceException firstCause(MillraceException failure) {
    if (Thread.currentThread().isInterrupted()
        || ExceptionUtils.indexOfType(failure, InterruptedException.class) >= 0) {
      return failure;
    }
    try {
      reader.settle();
      return failure;
    } catch (MillraceException ofInput) {
      ofInput.addSuppressed(failure);
      return ofInput;
    }
  }

  private MicroBatch stream() {
    Instant began = Time.SYSTEM.now();
    config.sources().stream().filter(source -> source.origin().incremental()).forEach(this::read);
    LateRejects lateRejects = new LateRejects(config, validator, frames);
    Graph.Run run = new Graph.Run(stamp, began, marks, lateRejects::rowsToFeed, frames::free);
    MicroBatch batch = new MicroBatch(engine, plan, frames, blame, lateRejects, run);
    readsLookups = batch.readLookups(reader);
    for (TransactionConfig transaction : config.transactions()) {
      step("running " + transaction.name());
      // The stream itself has been given the shape, unless rules come first.
      Shape shape = transaction.isValidated() ? transaction.shape() : Shape.AS_IT_COMES;
      batch
          .result(transaction, inputs -> process(transaction, inputs))
          .ifPresent(rows -> keep(transaction, rows, shape));
    }
    return batch;
  }

  private Dataset<Row> process(TransactionConfig transaction, Map<String, Dataset<Row>> inputs) {
    hasRunUserCode |= transaction.code().isPresent();
    return engine.transactions().process(transaction, inputs, plan, attempt);
  }

  private void keep(TransactionConfig transaction, Dataset<Row> result, Shape shape) {
    if (!transaction.isValidated()) {
      blame.on(
          "Cannot compute " + Transactions.title(transaction),
          () -> frames.addResult(transaction, result, shape));
      return;
    }
    Validation validated =
        blame.on(
            "Cannot compute " + Transactions.title(transaction),
            () -> {
              Dataset<Row> rows = SourceRows.withBookkeeping(frames.freeze(result));
              Validation validation =
                  validator.begin(
                      transaction.name(),
                      transaction.validation(),
                      rows,
                      Provenance.COMPUTED,
                      frames);
              validation.settle();
              return validation;
            });
    frames.add(transaction.name(), validated.accepted(), validated, shape);
  }

  /**
   * An output whose sources have nothing new is left alone: a replace would empty it. But a stream
   * may give rows that it has held back.
   */
  private boolean isDue(Outlet output) {
    if (plan.spares(output.name())
        || (plan.replayed().isPresent() && output.incrementalSources().isEmpty())) {
      return false;
    }
    return (!plan.partitions().isEmpty() && config.followsPartitions(output))
        || output.incrementalSources().isEmpty()
        || output.incrementalSources().stream().anyMatch(plan::reads)
        || (config.isStream() && !frames.get(output.from()).isEmpty());
  }

  private String title(String dataset) {
    return config.transactions().stream()
        .filter(transaction -> transaction.name().equals(dataset))
        .map(Transactions::title)
        .findFirst()
        .orElse("\"" + dataset + "\"");
  }

  private boolean persists(TransactionConfig transaction) {
    return transaction.persists() && !plan.spares(transaction.name());
  }

  private void read(SourceConfig source) {
    step("validating " + source.name());
    reader.read(source, frames, true);
  }

  private void step(String what) {
    steps.begin(what);
    context.listener().step(config.name(), what);
  }
}
