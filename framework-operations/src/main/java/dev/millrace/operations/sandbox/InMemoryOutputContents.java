package dev.millrace.operations.sandbox;

import static java.util.Objects.requireNonNull;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.when;

import dev.millrace.spi.output.CommitMarker;
import dev.millrace.validation.Columns;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** The rows and marks that a table, an index or a topic would hold. */
final class InMemoryOutputContents {
  private final Map<String, CommitMarker> markers = new HashMap<>();
  private final Map<String, Dataset<Row>> partitionsRead = new HashMap<>();
  private final Supplier<SparkSession> spark;
  private StructType columns = new StructType();
  private List<Row> rows = List.of();

  InMemoryOutputContents(Supplier<SparkSession> spark) {
    this.spark = spark;
  }

  SparkSession spark() {
    return spark.get();
  }

  StructType columns() {
    return columns;
  }

  Dataset<Row> rows() {
    return spark().createDataFrame(rows, columns);
  }

  Optional<CommitMarker> lastMarker(String output) {
    return Optional.ofNullable(markers.get(output));
  }

  void mark(String output, CommitMarker lastMarker) {
    markers.put(output, lastMarker);
  }

  void append(Dataset<Row> given) {
    hold(union(rows(), given));
  }

  void replace(Dataset<Row> given, boolean keepsColumns) {
    hold(keepsColumns ? union(rows().limit(0), given) : given);
  }

  /** Of two rows with one key the given one wins, unless the held one has a greater latestBy. */
  void upsert(Dataset<Row> given, List<String> key, List<String> latestBy, boolean keepsColumns) {
    Dataset<Row> held = union(rows(), given.limit(0));
    Dataset<Row> fresh = union(rows().limit(0), given);
    Column wins = of("given", key.get(0)).isNotNull();
    for (String version : latestBy) {
      wins =
          wins.and(of("held", version).isNull().or(of("given", version).geq(of("held", version))));
    }
    Column givenWins = wins;
    hold(
        join(held, fresh, key, "full")
            .select(
                Arrays.stream(held.columns())
                    .map(
                        name ->
                            keepsColumns && Columns.find(given.schema(), name).isEmpty()
                                ? of("held", name).as(name)
                                : when(givenWins, of("given", name))
                                    .otherwise(of("held", name))
                                    .as(name))
                    .toArray(Column[]::new)));
  }

  void replacePartitions(Dataset<Row> given, List<String> partitionBy) {
    hold(union(join(rows(), given, partitionBy, "left_anti"), given));
  }

  /**
   * Keeps the partitions that a run has read whole, and gives the id for {@link #deletePartitions}.
   */
  String keepForPublishing(Dataset<Row> partitions) {
    String id = Integer.toString(partitionsRead.size());
    partitionsRead.put(
        id, spark().createDataFrame(partitions.collectAsList(), partitions.schema()));
    return id;
  }

  void deletePartitions(String id) {
    Dataset<Row> partitions = requireNonNull(partitionsRead.get(id));
    hold(join(rows(), partitions, List.of(partitions.columns()), "left_anti"));
  }

  private void hold(Dataset<Row> all) {
    rows = all.collectAsList();
    columns = all.schema().asNullable();
  }

  private static Dataset<Row> join(
      Dataset<Row> held, Dataset<Row> given, List<String> columns, String type) {
    Column equal =
        columns.stream()
            .map(name -> of("held", name).eqNullSafe(of("given", name)))
            .reduce(lit(true), Column::and);
    return held.as("held").join(given.as("given"), equal, type);
  }

  private static Column of(String side, String column) {
    return col(side + "." + Columns.quote(column));
  }

  private static Dataset<Row> union(Dataset<Row> held, Dataset<Row> given) {
    return comparable(held, given.schema()).unionByName(comparable(given, held.schema()), true);
  }

  /** The messages of a topic may have one field in several types, which is then shown as text. */
  private static Dataset<Row> comparable(Dataset<Row> rows, StructType other) {
    Dataset<Row> result = rows;
    for (StructField field : rows.schema().fields()) {
      boolean clashes =
          Columns.find(other, field.name())
              .map(StructField::dataType)
              .filter(it -> !it.typeName().equals(field.dataType().typeName()))
              .filter(it -> !(it instanceof NumericType && field.dataType() instanceof NumericType))
              .isPresent();
      if (clashes) {
        result =
            result.withColumn(
                field.name(), Columns.asText(Columns.named(field.name()), field.dataType()));
      }
    }
    return result;
  }
}
