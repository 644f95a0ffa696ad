package dev.millrace.connectors.delta;

import static java.util.Objects.requireNonNull;
import static org.apache.spark.sql.functions.lit;

import dev.millrace.MillraceException;
import dev.millrace.spi.ConnectorContext;
import dev.millrace.spi.LineageDataset;
import dev.millrace.spi.output.CommitMarker;
import dev.millrace.spi.output.OutputTestDouble;
import dev.millrace.spi.output.ServerOutput;
import dev.millrace.spi.output.WriteMode;
import dev.millrace.support.ExecutorFolderAccessCheck;
import dev.millrace.support.Storage;
import dev.millrace.support.text.FailureMessages;
import dev.millrace.validation.Columns;
import dev.millrace.writers.StagedParquetFiles;
import dev.millrace.writers.UpsertKey;
import java.io.IOException;
import java.net.URI;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** One output's Delta table. Each run is one commit, which Delta itself refuses to repeat. */
final class DeltaOutput implements ServerOutput {
  private static final String PATH = "path";
  private static final String OWNER = "owner";
  private static final String APP_ID_PREFIX = "millrace:";

  private final String path;
  private final Rules rules;
  private final ConnectorContext context;
  private Supplier<SparkSession> spark = SparkSession::active;

  /** What the config says of the rows. */
  record Rules(WriteMode mode, UpsertKey upsert, List<String> partitionBy, boolean addsColumns) {}

  DeltaOutput(String path, Rules rules, ConnectorContext context) {
    this.path = path;
    this.rules = rules;
    this.context = context;
  }

  @Override
  public void attach(Supplier<SparkSession> given) {
    spark = given;
  }

  @Override
  public LineageDataset place() {
    return LineageDataset.ofPath(new Storage(context.hadoop()), path);
  }

  @Override
  public Map<String, String> target() {
    try {
      return Map.of(
          PATH,
          new Storage(context.hadoop()).qualify(path).toString(),
          OWNER,
          APP_ID_PREFIX + context.owner() + ":");
    } catch (IOException | IllegalArgumentException e) {
      throw new MillraceException(
          "Cannot write to %s (%s). Check path, and that its file system is up."
              .formatted(path, FailureMessages.describe(e)),
          e);
    }
  }

  @Override
  public String describe(Map<String, String> target) {
    return "Delta table " + Storage.display(new Path(path(target)));
  }

  @Override
  public boolean upserts() {
    return rules.mode() == WriteMode.UPSERT;
  }

  @Override
  public WriteMode mode() {
    return rules.mode();
  }

  @Override
  public List<String> replacesBy() {
    return upserts() ? rules.upsert().key() : rules.partitionBy();
  }

  @Override
  public List<String> latestBy() {
    return Stream.ofNullable(rules.upsert().latestBy()).toList();
  }

  @Override
  public Optional<String> path() {
    return Optional.of(path);
  }

  @Override
  public OutputTestDouble testDouble() {
    return new DeltaTestDouble(path, rules, context);
  }

  @Override
  public Dataset<Row> prepare(Dataset<Row> rows) {
    Map<String, String> target = target();
    StructType held =
        with(
            target,
            delta ->
                Optional.of(DeltaTableMetadata.of(delta, path(target)))
                    .filter(DeltaTableMetadata::exists)
                    .map(DeltaTableMetadata::schema)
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
  public Map<String, String> load(CommitMarker whole, Supplier<Dataset<Row>> staged) {
    return auditAndCreate(staged.get(), null);
  }

  @Override
  public Map<String, String> loadPartitions(
      CommitMarker whole, Supplier<Dataset<Row>> staged, Dataset<Row> partitions) {
    return auditAndCreate(staged.get(), PartitionPredicate.of(partitions));
  }

  /** Checks the rows, gives the table the columns that it lacks, and says what to commit. */
  private Map<String, String> auditAndCreate(Dataset<Row> rows, @Nullable String partitions) {
    Map<String, String> target = new HashMap<>(target());
    ExecutorFolderAccessCheck.createForExecutors(spark.get(), log(target));
    with(
        target,
        delta -> {
          DeltaTableMetadata table = DeltaTableMetadata.of(delta, path(target));
          if (new DeltaWriteCheck(table, rules, describe(target)).lacksColumnsFor(rows)) {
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
    target.putAll(DeltaCommit.toStore(rules.mode(), rules.upsert(), partitions));
    return target;
  }

  @Override
  public Optional<CommitMarker> lastMarker(Map<String, String> target) {
    return ownReceipt(target, DeltaTableMetadata::transactions);
  }

  @Override
  public Optional<CommitMarker> survivingMarker() {
    return ownReceipt(target(), DeltaTableMetadata::survivingTransactions);
  }

  @Override
  public Map<String, CommitMarker> markersByOwner() {
    return byOwner(
        with(
            target(),
            delta ->
                DeltaTableMetadata.of(delta, path(target())).survivingTransactions(APP_ID_PREFIX)));
  }

  private Optional<CommitMarker> ownReceipt(
      Map<String, String> target,
      BiFunction<DeltaTableMetadata, String, Map<String, Long>> transactions) {
    String prefix = requireNonNull(target.get(OWNER));
    return byOwner(
            with(
                target,
                delta -> transactions.apply(DeltaTableMetadata.of(delta, path(target)), prefix)))
        .values()
        .stream()
        .findFirst();
  }

  /**
   * An application id is the prefix, the owner, a colon and the state's id. Delta keeps a writer's
   * version alone, so the mark's run is the least that it can be.
   */
  private static Map<String, CommitMarker> byOwner(Map<String, Long> transactions) {
    Map<String, CommitMarker> markers = new TreeMap<>();
    transactions.forEach(
        (appId, version) -> {
          int colon = appId.lastIndexOf(':');
          if (colon > APP_ID_PREFIX.length()) {
            markers.merge(
                appId.substring(APP_ID_PREFIX.length(), colon),
                new CommitMarker(appId.substring(colon + 1), version, version, Long.MAX_VALUE),
                BinaryOperator.maxBy(Comparator.comparingLong(CommitMarker::sequence)));
          }
        });
    return markers;
  }

  @Override
  public void publish(
      Map<String, String> target, CommitMarker whole, Storage storage, List<URI> files) {
    // The staged files of a run that is published may be gone.
    if (lastMarker(target).filter(mark -> mark.sequence() >= whole.sequence()).isPresent()) {
      return;
    }
    with(
        target,
        delta -> {
          delta
              .conf()
              .set("spark.databricks.delta.write.txnAppId", target.get(OWNER) + whole.stateId());
          delta.conf().set("spark.databricks.delta.write.txnVersion", whole.sequence());
          DeltaCommit commit = new DeltaCommit(path(target), target);
          if (files.isEmpty()) {
            commit.writeNothing(delta);
          } else {
            commit.write(StagedParquetFiles.read(delta, files));
          }
          return whole;
        });
  }

  @Override
  public void close() {
    // It holds no connection.
  }

  private <T> T with(Map<String, String> target, Function<SparkSession, T> work) {
    Map<String, String> settings = new HashMap<>(context.defaults());
    if (!Storage.isLocal(log(target)) || !spark.get().sparkContext().isLocal()) {
      settings.putAll(new Storage(context.hadoop()).writeOptions(log(target)));
    }
    return DeltaSparkSession.with(spark.get(), settings, "write to " + describe(target), work);
  }

  private static Path log(Map<String, String> target) {
    return new Path(path(target), "_delta_log");
  }

  private static String path(Map<String, String> target) {
    return requireNonNull(target.get(PATH));
  }
}
