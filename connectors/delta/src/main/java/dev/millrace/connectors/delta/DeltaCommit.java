package dev.millrace.connectors.delta;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static org.apache.spark.sql.functions.lit;

import dev.millrace.spi.output.WriteMode;
import dev.millrace.validation.Columns;
import dev.millrace.writers.UpsertKey;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * The one commit that writes a run's rows into a table.
 *
 * @param stored what {@link #toStore} gave before the decision
 */
record DeltaCommit(String path, Map<String, String> stored) {
  private static final String MODE = "mode";
  private static final String SAME_KEY = "key";
  private static final String IS_LATER = "latestBy";
  private static final String KEY_COLUMNS = "keyColumns";
  private static final String PARTITIONS = "partitions";
  private static final String DELETED = "__millrace_deleted";

  /**
   * What a commit needs to know of today's config.
   *
   * @param partitions the condition for the rows that the run replaces, if it has read partitions
   */
  static Map<String, String> toStore(
      WriteMode mode, UpsertKey upsert, @Nullable String partitions) {
    List<String> key = upsert.key().stream().map(Columns::quote).toList();
    String equals = partitions == null ? "=" : "<=>";
    Map<String, String> stored = new HashMap<>();
    stored.put(MODE, mode.name());
    stored.put(
        SAME_KEY,
        key.stream()
            .map(it -> "held.%1$s %2$s given.%1$s".formatted(it, equals))
            .collect(joining(" AND ")));
    // A run that has read a partition whole has seen every version of its rows that still exists.
    stored.put(
        IS_LATER,
        upsert.latestBy() == null || partitions != null
            ? "true"
            : "held.%1$s IS NULL OR given.%1$s >= held.%1$s"
                .formatted(Columns.quote(upsert.latestBy())));
    if (partitions != null) {
      stored.put(PARTITIONS, partitions);
      stored.put(KEY_COLUMNS, String.join(", ", key));
    }
    return stored;
  }

  /** Commits no rows, and so only the session's transaction id. */
  void writeNothing(SparkSession delta) {
    delta
        .read()
        .format("delta")
        .load(path)
        .limit(0)
        .write()
        .format("delta")
        .mode("append")
        .save(path);
  }

  void write(Dataset<Row> rows) {
    rows.sparkSession().conf().set("spark.sql.variable.substitute", "false");
    WriteMode mode = WriteMode.valueOf(requireNonNull(stored.get(MODE)));
    if (mode == WriteMode.UPSERT) {
      merge(rows);
      return;
    }
    DataFrameWriter<Row> writer =
        rows.write().format("delta").mode(mode.erases() ? "overwrite" : "append");
    if (stored.containsKey(PARTITIONS)) {
      // Rows of other partitions were refused before the decision. Delta's own check would compare
      // each row with each partition.
      rows.sparkSession()
          .conf()
          .set("spark.databricks.delta.replaceWhere.constraintCheck.enabled", "false");
      writer.option("replaceWhere", stored.get(PARTITIONS));
    } else {
      writer.option(
          "partitionOverwriteMode", mode == WriteMode.REPLACE_PARTITIONS ? "dynamic" : "static");
    }
    writer.save(path);
  }

  private void merge(Dataset<Row> rows) {
    List<String> columns = Arrays.stream(rows.columns()).map(Columns::quote).toList();
    boolean deletes = stored.containsKey(PARTITIONS);
    (deletes ? withDeletedKeys(rows) : rows).createOrReplaceTempView("changes");
    // Delta's Java API for this differs between its builds for Spark 3 and 4.
    rows.sparkSession()
        .sql(
            "MERGE INTO delta.%s held USING changes given ON %s %s WHEN MATCHED AND (%s) THEN UPDATE SET %s WHEN NOT MATCHED %s THEN INSERT (%s) VALUES (%s)"
                .formatted(
                    Columns.quote(path),
                    stored.get(SAME_KEY),
                    deletes ? "WHEN MATCHED AND given." + DELETED + " THEN DELETE" : "",
                    stored.get(IS_LATER),
                    columns.stream().map(it -> it + " = given." + it).collect(joining(", ")),
                    deletes ? "AND NOT given." + DELETED : "",
                    String.join(", ", columns),
                    columns.stream().map(it -> "given." + it).collect(joining(", "))));
  }

  /** WHEN NOT MATCHED BY SOURCE would need no such rows, but rewrites every file of the table. */
  private Dataset<Row> withDeletedKeys(Dataset<Row> rows) {
    rows.createOrReplaceTempView("given");
    Dataset<Row> deleted =
        rows.sparkSession()
            .sql(
                "SELECT DISTINCT %s, true AS %s FROM delta.%s held LEFT ANTI JOIN given ON %s WHERE %s"
                    .formatted(
                        stored.get(KEY_COLUMNS),
                        DELETED,
                        Columns.quote(path),
                        stored.get(SAME_KEY),
                        stored.get(PARTITIONS)));
    return rows.withColumn(DELETED, lit(false)).unionByName(deleted, true);
  }
}
