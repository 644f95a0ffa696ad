package dev.millrace.internal.spark;

import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.struct;
import static org.apache.spark.sql.functions.transform;

import dev.millrace.MillraceException;
import dev.millrace.RunReport;
import dev.millrace.internal.config.ValidationConfig;
import dev.millrace.internal.files.Manifest;
import dev.millrace.internal.files.Staging;
import dev.millrace.internal.files.Stamp;
import dev.millrace.internal.files.Target;
import dev.millrace.internal.run.Plan;
import dev.millrace.support.Counter;
import dev.millrace.support.Failures;
import dev.millrace.support.Storage;
import dev.millrace.support.Words;
import dev.millrace.validation.Check;
import dev.millrace.validation.CheckedRows;
import dev.millrace.validation.Columns;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/** Divides datasets into accepted and rejected rows: stages the rejects, and counts both. */
final class Validator {
  /** A run with no more rejects than this never fails for them. */
  private static final int ALWAYS_TOLERATED = 10;

  private static final String ERRORS = "_errors";

  private final SparkEngine.Context context;
  private final Plan plan;
  private final Stamp stamp;
  private final List<RunReport.Counts> counts = new ArrayList<>();
  private final List<Callable<Optional<Manifest>>> rejects = new ArrayList<>();

  /** The three datasets that validation gives. */
  record Validated(
      Dataset<Row> accepted, Supplier<Dataset<Row>> rejected, Supplier<Dataset<Row>> all) {}

  Validator(SparkEngine.Context context, Plan plan, Stamp stamp) {
    this.context = context;
    this.plan = plan;
    this.stamp = stamp;
  }

  List<RunReport.Counts> counts() {
    return List.copyOf(counts);
  }

  /** One whose counts and rejects go nowhere. */
  Validator offTheRecord() {
    return new Validator(context, plan, stamp);
  }

  /** Scans the rows once. What Spark has to keep of them is freed with the frames. */
  Validated validate(
      String name, ValidationConfig config, Dataset<Row> given, Provenance from, Frames frames) {
    String kind = from.kind();
    boolean hasRows = from.mayHaveRows();
    List<Check> checks = checksOf(kind, name, config, Columns.data(given.schema()), hasRows);
    // A topic may be compacted between two scans, so the first keeps the rows with their verdicts.
    boolean readOnce = hasRows && from.topic() != null;
    Dataset<Row> rows =
        readOnce
            ? frames.free(check(kind, name, given, checks).judged(given).localCheckpoint(false))
            : given;
    CheckedRows checked = check(kind, name, rows, readOnce ? List.of() : checks);
    Path folder = plan.target(Plan.rejectsOf(name));
    Target target = new Target(context.storage(), folder);
    Staging staging = target.stage(Plan.rejectsOf(name), stamp);
    Counter read = new Counter(rows.sparkSession());
    RejectFiles.Written written =
        hasRows
            ? new RejectFiles(context.storage(), staging.folder().toUri(), name, plan.id(), from)
                .write(read.filter(rows, checked.rejected()), checked.problems())
            : RejectFiles.Written.NONE;
    counts.add(
        new RunReport.Counts(
            name,
            kind,
            from.files().size(),
            from.offsets(),
            read.value(),
            read.value() - written.rows(),
            written.rows(),
            written.reasons(),
            Storage.display(folder)));
    requireFewRejects(kind, name, config, read.value(), written.rows());
    rejects.add(() -> manifest(name, config, target, staging, written.files()));

    Column[] data =
        Arrays.stream(Columns.data(rows.schema()).fieldNames())
            .map(Columns::named)
            .toArray(Column[]::new);
    // With no rejects the filter would keep every row, and only hinder Spark's optimizer.
    Dataset<Row> accepted =
        (written.rows() == 0 ? rows : rows.filter(not(checked.rejected()))).select(data);
    Column errors =
        transform(
                checked.problems(),
                (Column problem) ->
                    struct(
                        Stream.of("column", "rule", "message")
                            .map(field -> problem.getField(field).as(field))
                            .toArray(Column[]::new)))
            .as(ERRORS);
    return new Validated(
        accepted,
        () -> RejectFiles.read(rows.sparkSession(), staging.folder(), written.files(), from),
        () ->
            rows.select(
                Stream.concat(Arrays.stream(data), Stream.of(errors)).toArray(Column[]::new)));
  }

  /** What publishing the rejects will do. */
  List<Manifest> manifests() throws Exception {
    List<Manifest> manifests = new ArrayList<>();
    for (Callable<Optional<Manifest>> ofDataset : rejects) {
      ofDataset.call().ifPresent(manifests::add);
    }
    return manifests;
  }

  private List<Check> checksOf(
      String kind, String name, ValidationConfig config, StructType columns, boolean hasRows) {
    Optional<String> misfit = config.watermark().flatMap(it -> it.misfit(columns));
    if (misfit.isPresent()) {
      throw new MillraceException(
          "The watermark of %s \"%s\" does not suit its rows: %s%s"
              .formatted(kind, name, misfit.get(), misfit.get().endsWith("?") ? "" : "."));
    }
    return hasRows && !columns.isEmpty()
        ? config
            .watermark()
            .map(it -> it.guarding(config.checks(), plan.tick().began()))
            .orElse(config.checks())
        : List.of();
  }

  private CheckedRows check(String kind, String name, Dataset<Row> rows, List<Check> checks) {
    try {
      return new CheckedRows(rows, checks, plan.time().atZone(context.zone()));
    } catch (Exception e) {
      String why = e instanceof IllegalArgumentException ? e.getMessage() : Failures.describe(e);
      throw new MillraceException(
          "The rules of %s \"%s\" do not suit its rows: %s. Correct them and run again."
              .formatted(kind, name, why),
          e);
    }
  }

  private static void requireFewRejects(
      String kind, String name, ValidationConfig config, long read, long rejected) {
    BigDecimal allowed = config.maxRejected().multiply(BigDecimal.valueOf(read));
    if (rejected > ALWAYS_TOLERATED && BigDecimal.valueOf(rejected).compareTo(allowed) > 0) {
      throw new MillraceException(
          "%s of the %s of %s \"%s\" are rejected, which is more than its maxRejected of %s%%. Mend the input, schema or rules, or raise maxRejected."
              .formatted(
                  Words.number(rejected),
                  Words.count(read, "row"),
                  kind,
                  name,
                  config.maxRejected().movePointRight(2).stripTrailingZeros().toPlainString()));
    }
  }

  private Optional<Manifest> manifest(
      String name, ValidationConfig config, Target target, Staging staging, List<String> files)
      throws IOException {
    List<String> expired = new ArrayList<>();
    if (config.retention().isPresent()) {
      long oldest = plan.tick().began().minus(config.retention().get()).toEpochMilli();
      target
          .dataFiles("")
          .forEach(
              (file, status) -> {
                if (RejectFiles.isOf(name, file) && status.getModificationTime() < oldest) {
                  expired.add(file);
                }
              });
    }
    if (files.isEmpty() && expired.isEmpty()) {
      return Optional.empty();
    }
    try {
      return Optional.of(staging.seal(files, UnaryOperator.identity(), expired, null));
    } catch (FileNotFoundException e) {
      throw new MillraceException(
          "The executors wrote rejects under %s, but the driver does not see them. Set stateDir or rejects.path to a file system that all machines share."
              .formatted(Storage.display(target.folder())),
          e);
    }
  }
}
