package dev.millrace.writers.delta;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static org.apache.spark.sql.functions.lit;

import dev.millrace.MillraceException;
import dev.millrace.spi.Place;
import dev.millrace.spi.Sink;
import dev.millrace.spi.Site;
import dev.millrace.support.Failures;
import dev.millrace.support.Storage;
import dev.millrace.support.tables.DeltaLake;
import dev.millrace.validation.Columns;
import dev.millrace.writers.Upsert;
import java.io.IOException;
import java.net.URI;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** One output's Delta table. Each run is one commit, which Delta itself refuses to repeat. */
final class DeltaWriting implements Sink.Connection {
  private static final String PATH = "path";
  private static final String OWNER = "owner";
  private static final String MODE = "mode";
  private static final String KEY = "key";
  private static final String LATEST_BY = "latestBy";

  private final String path;
  private final Rules rules;
  private final Site site;
  private Supplier<SparkSession> spark = SparkSession::active;

  /** What the config says of the rows. */
  record Rules(Sink.Mode mode, Upsert upsert, List<String> partitionBy, boolean addsColumns) {}

  DeltaWriting(String path, Rules rules, Site site) {
    this.path = path;
    this.rules = rules;
    this.site = site;
  }

  @Override
  public void attach(Supplier<SparkSession> given) {
    spark = given;
  }

  @Override
  public Place place() {
    return new Storage(site.hadoop()).place(path);
  }

  @Override
  public Map<String, String> target() {
    try {
      return Map.of(
          PATH,
          new Storage(site.hadoop()).qualify(path).toString(),
          OWNER,
          "millrace:" + site.owner() + ":");
    } catch (IOException | IllegalArgumentException e) {
      throw new MillraceException(
          "Cannot write to %s (%s). Check path, and that its file system is up."
              .formatted(path, Failures.describe(e)),
          e);
    }
  }

  @Override
  public String describe(Map<String, String> target) {
    return "Delta table " + Storage.display(new Path(path(target)));
  }

  @Override
  public boolean upserts() {
    return rules.mode() == Sink.Mode.UPSERT;
  }

  @Override
  public Sink.Mode mode() {
    return rules.mode();
  }

  @Override
  public List<String> replacesBy() {
    return upserts() ? rules.upsert().key() : rules.partitionBy();
  }

  @Override
  public Dataset<Row> prepare(Dataset<Row> rows) {
    Map<String, String> target = target();
    StructType held =
        with(
            target,
            delta ->
                Optional.of(DeltaLogs.of(delta, path(target)))
                    .filter(DeltaLogs::exists)
                    .map(DeltaLogs::schema)
                    .orElse(new StructType()));
    Dataset<Row> typed = rows;
    for (StructField field : rows.schema().fields()) {
      if (field.dataType() instanceof NullType) {
        typed =
            typed.withColumn(
                field.name(),
                lit(null)
                    .cast(
                        Columns.find(held, field.name())
                            .map(StructField::dataType)
                            .orElse(DataTypes.StringType)));
      }
    }
    return rules.upsert().latest(typed, describe(target));
  }

  @Override
  public Map<String, String> load(Sink.Receipt whole, Supplier<Dataset<Row>> staged) {
    Map<String, String> target = new HashMap<>(target());
    Dataset<Row> rows = staged.get();
    with(
        target,
        delta -> {
          DeltaLogs table = DeltaLogs.of(delta, path(target));
          if (new DeltaAudit(table, rules, describe(target)).lacksColumnsFor(rows)) {
            delta
                .createDataFrame(List.<Row>of(), rows.schema())
                .write()
                .format("delta")
                .mode("append")
                .option("mergeSchema", true)
                .partitionBy(
                    (table.exists() ? table.partitionBy() : rules.partitionBy())
                        .toArray(String[]::new))
                .save(path(target));
          }
          return table;
        });
    target.put(MODE, rules.mode().name());
    target.put(
        KEY,
        rules.upsert().key().stream()
            .map(Columns::quote)
            .map(it -> "held.%1$s = given.%1$s".formatted(it))
            .collect(joining(" AND ")));
    target.put(
        LATEST_BY,
        rules.upsert().latestBy() == null
            ? "true"
            : "held.%1$s IS NULL OR given.%1$s >= held.%1$s"
                .formatted(Columns.quote(rules.upsert().latestBy())));
    return target;
  }

  /** Delta keeps a writer's version alone, so the mark's run is the least that it can be. */
  @Override
  public Optional<Sink.Receipt> receipt(Map<String, String> target) {
    return with(
            target,
            delta -> DeltaLogs.of(delta, path(target)).writers(requireNonNull(target.get(OWNER))))
        .entrySet()
        .stream()
        .map(
            it ->
                new Sink.Receipt(
                    it.getKey(),
                    Long.parseLong(it.getValue()),
                    Long.parseLong(it.getValue()),
                    Long.MAX_VALUE))
        .max(Comparator.comparingLong(Sink.Receipt::sequence));
  }

  @Override
  public void publish(
      Map<String, String> target, Sink.Receipt whole, Storage storage, List<URI> files) {
    // The staged files of a run that is published may be gone.
    if (receipt(target).filter(mark -> mark.sequence() >= whole.sequence()).isPresent()) {
      return;
    }
    with(
        target,
        delta -> {
          delta
              .conf()
              .set("spark.databricks.delta.write.txnAppId", target.get(OWNER) + whole.stateId());
          delta.conf().set("spark.databricks.delta.write.txnVersion", whole.sequence());
          if (files.isEmpty()) {
            write(
                delta.read().format("delta").load(path(target)).limit(0), Sink.Mode.APPEND, target);
          } else {
            write(
                delta
                    .read()
                    .option("__globPaths__", "false")
                    .parquet(
                        files.stream()
                            .map(file -> new Path(file).toString())
                            .toArray(String[]::new)),
                Sink.Mode.valueOf(requireNonNull(target.get(MODE))),
                target);
          }
          return whole;
        });
  }

  @Override
  public void close() {
    // It holds no connection.
  }

  private static void write(Dataset<Row> rows, Sink.Mode mode, Map<String, String> target) {
    if (mode != Sink.Mode.UPSERT) {
      rows.write()
          .format("delta")
          .mode(mode.erases() ? "overwrite" : "append")
          .option(
              "partitionOverwriteMode", mode == Sink.Mode.REPLACE_PARTITIONS ? "dynamic" : "static")
          .save(path(target));
      return;
    }
    List<String> columns = Arrays.stream(rows.columns()).map(Columns::quote).toList();
    rows.createOrReplaceTempView("given");
    rows.sparkSession().conf().set("spark.sql.variable.substitute", "false");
    // Delta's Java API for this differs between its builds for Spark 3 and 4.
    rows.sparkSession()
        .sql(
            "MERGE INTO delta.%s held USING given ON %s WHEN MATCHED AND (%s) THEN UPDATE SET %s WHEN NOT MATCHED THEN INSERT (%s) VALUES (%s)"
                .formatted(
                    Columns.quote(path(target)),
                    target.get(KEY),
                    target.get(LATEST_BY),
                    columns.stream().map(it -> it + " = given." + it).collect(joining(", ")),
                    String.join(", ", columns),
                    columns.stream().map(it -> "given." + it).collect(joining(", "))));
  }

  private <T> T with(Map<String, String> target, Function<SparkSession, T> work) {
    return DeltaLake.with(spark.get(), site.defaults(), "write to " + describe(target), work);
  }

  private static String path(Map<String, String> target) {
    return requireNonNull(target.get(PATH));
  }
}
