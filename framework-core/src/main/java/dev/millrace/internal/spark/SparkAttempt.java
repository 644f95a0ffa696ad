package dev.millrace.internal.spark;

import dev.millrace.MillraceException;
import dev.millrace.RunReport;
import dev.millrace.internal.config.OutputConfig;
import dev.millrace.internal.config.SourceConfig;
import dev.millrace.internal.config.TransactionConfig;
import dev.millrace.internal.config.WorkflowConfig;
import dev.millrace.internal.files.Manifest;
import dev.millrace.internal.files.Slice;
import dev.millrace.internal.files.Stamp;
import dev.millrace.internal.files.UnreadableFiles;
import dev.millrace.internal.run.Engine;
import dev.millrace.internal.run.Plan;
import dev.millrace.spi.BadFileException;
import dev.millrace.spi.FileReader;
import dev.millrace.support.Failures;
import dev.millrace.support.typed.PlannedFiles;
import dev.millrace.validation.Columns;
import dev.millrace.validation.SqlText;
import java.net.URI;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** One try at a plan: steps from validation to {@code persistBatch}. */
final class SparkAttempt implements Engine.Attempt {
  private static final Pattern JOIN = Pattern.compile("(?i)\\bjoin\\b");

  private final SparkEngine.Context context;
  private final WorkflowConfig config;
  private final Transactions transactions;
  private final Plan plan;
  private final int attempt;
  private final Stamp stamp;
  private final Map<String, String> schemas;
  private final Frames frames;
  private final Validator validator;
  private final List<String> notes = new ArrayList<>();
  private @Nullable RunningTasks tasks;
  private boolean hasRunUserCode;
  private boolean atRest;

  SparkAttempt(
      SparkEngine.Context context,
      Transactions transactions,
      Plan plan,
      int attempt,
      Stamp stamp,
      Map<String, String> schemas) {
    this.context = context;
    this.config = context.config();
    this.transactions = transactions;
    this.plan = plan;
    this.attempt = attempt;
    this.stamp = stamp;
    this.schemas = new TreeMap<>(schemas);
    this.frames = new Frames(config);
    this.validator = new Validator(context, plan, stamp);
  }

  @Override
  public Engine.Staged stage() {
    step("starting Spark");
    SparkSession spark = context.sparks().get();
    tasks = RunningTasks.follow(spark, config.name() + " run " + plan.id());
    config.sources().forEach(source -> validate(spark, source));
    config.transactions().forEach(this::transform);
    List<Manifest> manifests = new ArrayList<>();
    List<RunReport.Output> outputs = new ArrayList<>();
    Stager stager = new Stager(context.storage(), stamp, notes::add);
    for (OutputConfig output : config.outputs()) {
      if (hasNewInput(output)) {
        step("writing " + output.name());
        Path folder = plan.target(output.name());
        Stager.Result result =
            blaming(
                "Cannot write output \"%s\" from %s".formatted(output.name(), title(output.from())),
                () -> stager.stage(output, frames.get(output.from()), folder));
        result.manifest().ifPresent(manifests::add);
        outputs.add(result.report());
      }
    }
    manifests.addAll(blaming("Cannot stage the rejects", validator::manifests));
    atRest = true;
    return new Engine.Staged(manifests, outputs, notes, schemas);
  }

  @Override
  public boolean persists() {
    return config.transactions().stream().anyMatch(TransactionConfig::persists);
  }

  @Override
  public void persist() {
    atRest = false;
    for (TransactionConfig transaction : config.transactions()) {
      if (transaction.persists()) {
        step("persisting " + transaction.name());
        transactions.persist(
            transaction,
            frames.get(transaction.name()),
            transactions.run(transaction, plan, attempt));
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
  public void close() {
    try (frames;
        RunningTasks followed = tasks) {
      if (followed != null && !atRest) {
        followed.cancel();
      }
    }
  }

  private void validate(SparkSession spark, SourceConfig source) {
    step("validating " + source.name());
    Slice slice = plan.slice(source.name());
    Optional<StructType> remembered =
        Optional.ofNullable(schemas.get(source.name()))
            .map(json -> (StructType) DataType.fromJson(json));
    blaming(
        "Cannot read source \"" + source.name() + "\"",
        () -> {
          SourceRows rows = new SourceRows(source, slice, context.zone());
          FileReader.Scan scan =
              slice.files().isEmpty()
                  ? rows.empty(spark, remembered)
                  : rows.read(spark, context.storage(), remembered);
          schemas.put(source.name(), Columns.data(scan.rows().schema()).json());
          frames.add(
              source.name(),
              validator.validate(
                  source.name(), source.validation(), scan.rows(), Optional.of(slice)),
              source.shape());
          scan.unreadColumns()
              .get()
              .forEach(
                  (column, file) ->
                      notes.add(
                          "source %s: column \"%s\" of %s is not in the schema, and was not read"
                              .formatted(
                                  source.name(), column, slice.files().get(file.index()).name())));
          return true;
        });
  }

  private void transform(TransactionConfig transaction) {
    step("running " + transaction.name());
    Map<String, Dataset<Row>> inputs = new LinkedHashMap<>();
    for (String input : transaction.inputs()) {
      inputs.put(input, transaction.sql().isPresent() ? frames.view(input) : frames.get(input));
    }
    if (transaction.sql().map(SqlText::code).filter(JOIN.asPredicate()).isPresent()) {
      config.sources().stream()
          .map(SourceConfig::name)
          .filter(source -> inputs.containsKey(source) && plan.slice(source).files().isEmpty())
          .forEach(
              source ->
                  notes.add(
                      "source %s: it has no new files, so %s joins an empty dataset. For a lookup table, set incremental = false"
                          .formatted(source, transaction.name())));
    }
    hasRunUserCode |= transaction.code().isPresent();
    Dataset<Row> result =
        transactions.process(transaction, inputs, transactions.run(transaction, plan, attempt));
    if (!transaction.isValidated()) {
      frames.add(transaction.name(), result, transaction.shape());
      return;
    }
    Validator.Validated validated =
        blaming(
            "Cannot compute " + Transactions.title(transaction),
            () ->
                validator.validate(
                    transaction.name(),
                    transaction.validation(),
                    SourceRows.withBookkeeping(frames.freeze(result)),
                    Optional.empty()));
    frames.add(transaction.name(), validated, transaction.shape());
  }

  /** An output whose sources have nothing new is left alone: a replace would empty it. */
  private boolean hasNewInput(OutputConfig output) {
    return output.incrementalSources().isEmpty()
        || output.incrementalSources().stream()
            .anyMatch(source -> !plan.slice(source).files().isEmpty());
  }

  private String title(String dataset) {
    return config.transactions().stream()
        .filter(transaction -> transaction.name().equals(dataset))
        .map(Transactions::title)
        .findFirst()
        .orElse("\"" + dataset + "\"");
  }

  /** Spark works lazily, so any action may fail on an input file or in user code. */
  private <T> T blaming(String what, Callable<T> work) {
    try {
      return work.call();
    } catch (MillraceException e) {
      throw e;
    } catch (Exception | LinkageError e) {
      Optional<BadFileException> bad =
          Optional.ofNullable(ExceptionUtils.throwableOfType(e, BadFileException.class))
              .or(() -> PlannedFiles.blame(e));
      if (bad.isPresent()) {
        throw new UnreadableFiles(sourceOf(bad.get().file()), bad.get());
      }
      String place =
          config.transactions().stream()
              .flatMap(it -> it.code().stream())
              .map(code -> code.placeOf(e))
              .filter(it -> !it.isEmpty())
              .findFirst()
              .orElse("");
      throw new MillraceException(
          "%s%s: %s. Mend the cause and run again.".formatted(what, place, Failures.describe(e)),
          e);
    }
  }

  /** Two sources may read one file; the one that is being validated comes first. */
  private String sourceOf(URI file) {
    List<String> readers =
        config.sources().stream()
            .map(SourceConfig::name)
            .filter(
                source ->
                    plan.slice(source).inputs().stream()
                        .anyMatch(input -> input.uri().equals(file)))
            .toList();
    return readers.stream()
        .filter(source -> !frames.has(source))
        .findFirst()
        .orElseGet(() -> readers.get(0));
  }

  private void step(String what) {
    context.listener().step(config.name(), what);
  }
}
