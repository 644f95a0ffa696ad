package dev.millrace.connectors.delta;

import static java.util.stream.Collectors.joining;
import static org.apache.spark.sql.functions.unix_micros;

import dev.millrace.validation.Columns;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.TimestampType;

/**
 * Writes the Spark SQL condition that selects the rows of some partitions. It uses IN lists, which
 * Spark evaluates as sets, so that thousands of partitions cost little.
 */
final class PartitionPredicate {
  private final StructField[] columns;
  private final List<Row> partitions;

  private PartitionPredicate(Dataset<Row> given) {
    columns = given.schema().fields();
    partitions =
        given
            .select(Arrays.stream(columns).map(PartitionPredicate::asText).toArray(Column[]::new))
            .collectAsList();
  }

  /** The condition for these partitions, which are given as one row each. */
  static String of(Dataset<Row> partitions) {
    return new PartitionPredicate(partitions).sql();
  }

  private String sql() {
    if (partitions.isEmpty()) {
      return "false";
    }
    // Delta skips files by the conditions on single columns.
    List<String> conditions =
        new ArrayList<>(IntStream.range(0, columns.length).mapToObj(this::isAmongValues).toList());
    if (columns.length > 1) {
      // Null fields of structs are equal to each other.
      conditions.add(
          partitions.stream()
              .map(partition -> struct(i -> literal(partition, i)))
              .collect(joining(", ", struct(this::name) + " IN (", ")")));
    }
    return conditions.isEmpty() ? "true" : String.join(" AND ", conditions);
  }

  private String isAmongValues(int column) {
    String among =
        partitions.stream()
            .map(partition -> literal(partition, column))
            .distinct()
            .collect(joining(", ", name(column) + " IN (", ")"));
    return partitions.stream().anyMatch(partition -> partition.isNullAt(column))
        ? "(%s OR %s IS NULL)".formatted(among, name(column))
        : among;
  }

  private String struct(IntFunction<String> field) {
    return IntStream.range(0, columns.length)
        .mapToObj(i -> "'c" + i + "', " + field.apply(i))
        .collect(joining(", ", "named_struct(", ")"));
  }

  private String name(int column) {
    return Columns.quote(columns[column].name());
  }

  private String literal(Row partition, int column) {
    String type = columns[column].dataType().sql();
    if (partition.isNullAt(column)) {
      return "CAST(NULL AS %s)".formatted(type);
    }
    String text = partition.getString(column);
    return columns[column].dataType() instanceof TimestampType
        ? "timestamp_micros(%s)".formatted(text)
        : "CAST('%s' AS %s)".formatted(text.replace("\\", "\\\\").replace("'", "\\'"), type);
  }

  /** A timestamp's local text is ambiguous in the hour that the clocks repeat. */
  private static Column asText(StructField field) {
    Column value = Columns.named(field.name());
    return (field.dataType() instanceof TimestampType ? unix_micros(value) : value).cast("string");
  }
}
