package dev.millrace.internal.spark;

import static java.util.Objects.requireNonNull;
import static org.apache.spark.sql.functions.col;

import dev.millrace.RunReport;
import dev.millrace.internal.config.Outlet;
import dev.millrace.internal.config.OutputConfig;
import dev.millrace.internal.config.Shape;
import dev.millrace.internal.config.SinkConfig;
import dev.millrace.internal.config.SourceConfig;
import dev.millrace.internal.config.TransactionConfig;
import dev.millrace.internal.config.WorkflowConfig;
import dev.millrace.internal.files.Mark;
import dev.millrace.internal.files.Stamp;
import dev.millrace.internal.files.Target;
import dev.millrace.internal.run.Decision;
import dev.millrace.internal.run.Plan;
import dev.millrace.internal.run.StreamMarks;
import dev.millrace.internal.stream.Graph;
import dev.millrace.validation.Columns;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * A workflow's datasets on a sample of its input, or on none. It persists and publishes nothing.
 * Rejects are staged in the plan's targets, which are to be scratch folders.
 */
public final class Rehearsal implements AutoCloseable {
  private static final int LONGEST_VALUE = 2000;
  private final SparkEngine engine;
  private final WorkflowConfig config;
  private final Plan plan;
  private final Frames frames;
  private final Blame blame;
  private final Validator validator;
  private final SourceReader reader;
  private @Nullable RunSplitGuard guard;

  /** The limits say how many rows some sources give at most. */
  public Rehearsal(
      SparkEngine engine, Plan plan, Optional<Decision> last, Map<String, Integer> limits) {
    this.engine = engine;
    this.config = engine.context().config();
    this.plan = plan;
    this.frames = new Frames(config);
    this.blame = new Blame(config, plan);
    this.validator =
        new Validator(
            engine.context(), plan, new Stamp(config.name(), "rehearsal", 0, 0, plan.id()), true);
    this.reader = new SourceReader(engine.context(), plan, validator, blame, last, limits);
  }

  public void read(SourceConfig source) {
    reader.read(source, frames, true);
  }

  /**
   * Calls a transaction, whose inputs must be there.
   *
   * @param hasRows false to run none of Spark's jobs
   */
  public void run(TransactionConfig transaction, boolean hasRows) {
    Function<Map<String, Dataset<Row>>, Dataset<Row>> process =
        given -> engine.transactions().process(transaction, given, plan, 1);
    Map<String, Dataset<Row>> inputs = new LinkedHashMap<>();
    transaction.inputs().forEach(input -> inputs.put(input, frames.get(input)));
    Dataset<Row> result =
        guard == null ? process.apply(inputs) : guard.process(transaction, frames, process);
    if (!transaction.isValidated()) {
      frames.add(transaction.name(), result, Shape.AS_IT_COMES);
      return;
    }
    blame.on(
        "Cannot compute " + Transactions.title(transaction),
        () -> {
          Validation validation =
              validator.begin(
                  transaction.name(),
                  transaction.validation(),
                  SourceRows.withBookkeeping(hasRows ? frames.freeze(result) : result),
                  hasRows ? Provenance.COMPUTED : Provenance.none("transaction"),
                  frames);
          frames.add(transaction.name(), validation.accepted(), validation, Shape.AS_IT_COMES);
          return validation;
        });
  }

  /** Refuses an output that could not take its dataset's columns, or that cannot be reached. */
  public void tryOn(Outlet outlet, Path folder) {
    Dataset<Row> rows = frames.get(outlet.from());
    blame.on(
        "Cannot write output \"" + outlet.name() + "\"",
        () -> {
          if (outlet instanceof SinkConfig sink) {
            sink.connection()
                .rehearse(rows.sparkSession().createDataFrame(List.<Row>of(), rows.schema()));
          } else if (outlet instanceof OutputConfig output) {
            Optional<Mark.Layout> earlier =
                new Target(engine.context().storage(), folder)
                    .latestMark(config.name())
                    .map(Mark::layout);
            OutputLayout layout =
                OutputLayout.of(output, folder, earlier.filter(it -> output.table().isEmpty()));
            layout.partitionBy(layout.conform(rows).schema());
          }
          return new Auditor(engine.context(), plan, frames, Map.of(), step -> {})
              .prepare(outlet, rows);
        });
  }

  /**
   * Refuses a stream that would give wrong results, as its next start would. Every dataset must
   * have been made.
   */
  public void tryStreams(StreamMarks marks) {
    if (!config.isStream()) {
      Graph.requireKept(marks, Set.of());
      return;
    }
    StreamBuilder builder = new StreamBuilder(engine.context(), marks, frames, frames, blame);
    for (TransactionConfig it : config.transactions()) {
      builder.build(it, inputs -> engine.transactions().process(it, inputs, plan, 1));
    }
    Graph.requireKept(marks, builder.queries().keySet());
  }

  /** A dataset that has been made, with the plan that makes it. */
  public Dataset<Row> rows(String dataset) {
    return frames.get(dataset);
  }

  /** The columns of a dataset, unless it has not been made. */
  public Optional<StructType> schema(String dataset) {
    return Optional.of(dataset).filter(frames::has).map(it -> frames.get(it).schema());
  }

  /**
   * From now on refuses the transactions that a batch run would refuse because of their joins and
   * aggregates.
   *
   * @param partitionColumns those by which the sources read changed partitions
   */
  public void guardAgainstRunSplits(Set<String> partitionColumns) {
    guard = new RunSplitGuard(config, partitionColumns);
  }

  /** The sources whose rejects cannot be replayed on their own. It calls every transaction. */
  Set<String> sourcesNeededTogether() {
    guardAgainstRunSplits(Set.of());
    config.sources().forEach(this::read);
    config.transactions().forEach(transaction -> run(transaction, false));
    return requireNonNull(guard).sourcesNeededTogether();
  }

  /** A dataset's first rows, each value as text. */
  public List<List<@Nullable String>> head(String dataset, int count) {
    return blame.on("Cannot compute \"" + dataset + "\"", () -> head(frames.get(dataset), count));
  }

  /** The same of any rows. A long value is cut. */
  public static List<List<@Nullable String>> head(Dataset<Row> given, int count) {
    Dataset<Row> rows =
        given.toDF(
            IntStream.range(0, given.schema().size())
                .mapToObj(i -> "c" + i)
                .toArray(String[]::new));
    Column[] texts =
        Arrays.stream(rows.schema().fields())
            .map(
                field ->
                    Columns.asText(col(field.name()), field.dataType()).substr(1, LONGEST_VALUE))
            .toArray(Column[]::new);
    List<List<@Nullable String>> head = new ArrayList<>();
    for (Row row : rows.select(texts).takeAsList(count)) {
      head.add(
          Arrays.asList(
              IntStream.range(0, row.size()).mapToObj(row::getString).toArray(String[]::new)));
    }
    return head;
  }

  /**
   * A dataset's rows alone: nothing leads from them back to their input, or to what a mask hides.
   */
  public Dataset<Row> frozen(String dataset) {
    return blame.on("Cannot compute \"" + dataset + "\"", () -> frames.freeze(frames.get(dataset)));
  }

  /** Those of the validated datasets, once each has been read to its end. */
  public List<RunReport.Counts> counts() {
    reader.settle();
    return validator.counts();
  }

  @Override
  public void close() {
    frames.close();
  }
}
