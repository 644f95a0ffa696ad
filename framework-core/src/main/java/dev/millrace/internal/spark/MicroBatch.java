package dev.millrace.internal.spark;

import static java.util.stream.Collectors.joining;

import dev.millrace.MillraceException;
import dev.millrace.RepairNeededException;
import dev.millrace.internal.config.OutputMode;
import dev.millrace.internal.config.SourceConfig;
import dev.millrace.internal.config.TransactionConfig;
import dev.millrace.internal.config.ValidationConfig;
import dev.millrace.internal.config.Watermark;
import dev.millrace.internal.config.WorkflowConfig;
import dev.millrace.internal.run.Plan;
import dev.millrace.internal.run.StreamMarks;
import dev.millrace.internal.stream.Graph;
import dev.millrace.support.Failures;
import dev.millrace.validation.Columns;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** One run's way through a workflow's streams, which it builds if they are not running. */
final class MicroBatch {
  private final SparkSession spark;
  private final WorkflowConfig config;
  private final Frames frames;
  private final Blame blame;
  private final Graph.Run run;
  private final Streams.Basis basis;
  private final Streams.Started streams;
  private final boolean building;

  /** The frames hold the run's incremental sources. */
  MicroBatch(SparkEngine engine, Plan plan, Frames frames, Blame blame, Graph.Run run) {
    Streams running = engine.streams();
    this.spark = engine.context().sparks().get();
    this.config = engine.context().config();
    this.frames = frames;
    this.blame = blame;
    this.run = run;
    this.basis = Streams.Basis.of(config, plan, run.stamp(), frames);
    Optional<Streams.Started> resumed = running.resume(basis);
    this.building = resumed.isEmpty();
    this.streams = resumed.orElseGet(running::start);
  }

  /**
   * Reads the sources that are read whole if the streams are new, and says whether they are. The
   * rejects of each content are kept once.
   */
  boolean readLookups(SourceReader reader) {
    for (SourceConfig source : config.sources()) {
      String digest = basis.lookups().get(source.name());
      if (building && digest != null) {
        reader.read(
            source, streams.lookups(), !digest.equals(run.marks().lookups().get(source.name())));
      }
    }
    return building;
  }

  /**
   * The run's rows of a transaction, if anything but other transactions needs them.
   *
   * @param process calls the transaction with its inputs
   */
  Optional<Dataset<Row>> result(
      TransactionConfig transaction, Function<Map<String, Dataset<Row>>, Dataset<Row>> process) {
    try {
      return advance(transaction, process);
    } catch (MillraceException e) {
      // A query that Spark will not plan is as wrong at the next start.
      throw ExceptionUtils.indexOfType(e, AnalysisException.class) < 0
          ? e
          : new RepairNeededException(Failures.messageOf(e), e);
    }
  }

  private Optional<Dataset<Row>> advance(
      TransactionConfig transaction, Function<Map<String, Dataset<Row>>, Dataset<Row>> process) {
    String name = transaction.name();
    boolean needed =
        transaction.isValidated()
            || transaction.persists()
            || config.outlets().stream().anyMatch(output -> output.from().equals(name));
    Optional<Dataset<Row>> stream =
        building ? Optional.of(build(transaction, process)) : Optional.empty();
    if (!needed) {
      return Optional.empty();
    }
    OutputMode mode = config.outputModes().getOrDefault(name, OutputMode.APPEND);
    return Optional.of(
        blame.on(
            "Cannot compute " + Transactions.title(transaction),
            failure -> remedy(name, failure),
            () -> {
              if (stream.isPresent()) {
                streams.graph().add(name, stream.get(), mode, run);
              }
              return streams.graph().next(name, run);
            }));
  }

  /** The marks for the decision; the late rows go into {@code late}. */
  StreamMarks end(Map<String, Long> late) {
    Graph.Ended ended = blame.on("Cannot keep the stream's state", () -> streams.graph().end(run));
    late.putAll(ended.late());
    return new StreamMarks(ended.marks(), basis.lookups());
  }

  private Dataset<Row> build(
      TransactionConfig transaction, Function<Map<String, Dataset<Row>>, Dataset<Row>> process) {
    Map<String, Dataset<Row>> inputs = new LinkedHashMap<>();
    transaction.inputs().forEach(input -> inputs.put(input, input(input)));
    Dataset<Row> result = process.apply(inputs);
    boolean streaming =
        result.isStreaming() || inputs.values().stream().anyMatch(Dataset::isStreaming);
    if (streaming && !Graph.isFed(result)) {
      throw new MillraceException(
          "%s must give a stream that is made from its inputs alone: no other can be read exactly once. Declare what it reads under sources."
              .formatted(StringUtils.capitalize(Transactions.title(transaction))));
    }
    // Later transactions get only the accepted rows of one that has rules, so it is fed to them.
    if (transaction.isValidated()) {
      return result;
    }
    Dataset<Row> shaped = transaction.shape().repartition().map(result::repartition).orElse(result);
    streams.graph().define(transaction.name(), shaped);
    return shaped;
  }

  private Dataset<Row> input(String name) {
    Optional<Dataset<Row>> known = streams.graph().find(name);
    if (known.isPresent()) {
      return known.get();
    }
    Dataset<Row> input =
        streams.lookups().has(name)
            ? blame.on("Cannot read \"" + name + "\"", () -> streams.lookups().hold(name))
            : watermarked(name, Graph.feed(spark, name, frames.get(name).schema()));
    streams.graph().define(name, input);
    return input;
  }

  private Dataset<Row> watermarked(String name, Dataset<Row> stream) {
    Optional<Watermark> watermark =
        Optional.ofNullable(config.validations().get(name)).flatMap(ValidationConfig::watermark);
    return watermark
        .map(
            it ->
                stream.withWatermark(
                    Columns.quote(Columns.find(stream.schema(), it.column()).orElseThrow().name()),
                    it.delay().toMillis() + " milliseconds"))
        .orElse(stream);
  }

  private String remedy(String result, Throwable failure) {
    String text = Failures.describe(failure).toLowerCase(Locale.ROOT);
    if (text.contains("output mode")) {
      String columns =
          config.validations().values().stream()
              .flatMap(it -> it.watermark().stream())
              .map(it -> "\"" + it.column() + "\"")
              .distinct()
              .collect(joining(" or "));
      return "To append an aggregate, %s. Else set outputMode"
          .formatted(
              columns.isEmpty()
                  ? "give its source a watermark, and group by window() of that column"
                  : "group by window() of the very column that has the watermark: " + columns);
    }
    return building && run.marks().queries().containsKey(result)
        ? "Mend the cause and run again. If the query no longer fits the state that it has kept, use \"millrace state forget %s\""
            .formatted(result)
        : Blame.TRY_AGAIN;
  }
}
