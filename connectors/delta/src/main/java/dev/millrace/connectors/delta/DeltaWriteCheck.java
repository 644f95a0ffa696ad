package dev.millrace.connectors.delta;

import static org.apache.spark.sql.functions.expr;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.not;

import dev.millrace.MillraceException;
import dev.millrace.spi.output.WriteMode;
import dev.millrace.validation.Columns;
import dev.millrace.writers.VarcharLengthLimit;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructField;

/** Finds, before the decision, what a table would refuse or change. */
record DeltaWriteCheck(DeltaTableMetadata table, DeltaOutput.Rules rules, String title) {
  /** Refuses what the table cannot take, and says whether it lacks columns. */
  boolean lacksColumnsFor(Dataset<Row> rows) {
    if (rules.mode() == WriteMode.UPSERT) {
      requireDistinctKeys(rows);
    }
    List<String> partitionBy = table.exists() ? table.partitionBy() : rules.partitionBy();
    if (!rules.partitionBy().isEmpty()
        && !rules.partitionBy().toString().equalsIgnoreCase(partitionBy.toString())) {
      throw refusal(
          "its partitions are by %s. Remove partitionBy, or correct it".formatted(partitionBy));
    }
    if (rules.mode() == WriteMode.REPLACE_PARTITIONS && partitionBy.isEmpty()) {
      throw refusal(
          "replacePartitions needs partitions. Set partitionBy for a new table, or use mode ="
              + " replace");
    }
    for (String column : partitionBy) {
      if (Columns.find(rows.schema(), column).isEmpty()) {
        throw refusal(
            "the rows lack the partition column \"%s\". Add it in a transaction, or correct partitionBy"
                .formatted(column));
      }
    }
    if (!table.exists()) {
      return true;
    }
    if (rules.mode() != WriteMode.APPEND
        && "true".equalsIgnoreCase(table.properties("delta.").get("appendOnly"))) {
      throw refusal("it has delta.appendOnly. Use mode = append");
    }
    boolean lacks = Arrays.stream(rows.schema().fields()).filter(this::isNew).count() > 0;
    requireConstraints(rows);
    return lacks;
  }

  private boolean isNew(StructField field) {
    Optional<String> held =
        Columns.find(table.schema(), field.name()).map(it -> it.dataType().catalogString());
    if (held.isEmpty() && !rules.addsColumns()) {
      throw refusal(
          "the column \"%s\" is new. Set schemaChange = add, or leave it out"
              .formatted(field.name()));
    }
    if (held.filter(type -> !type.equalsIgnoreCase(field.dataType().catalogString())).isPresent()) {
      throw refusal(
          "its column \"%s\" is %s, and the rows have %s. Declare or cast it to the table's type"
              .formatted(field.name(), held.get(), field.dataType().catalogString()));
    }
    return held.isEmpty();
  }

  private void requireDistinctKeys(Dataset<Row> rows) {
    if (rules.upsert().hasNullKey(rows)) {
      throw refusal("a row's key is null. Reject such rows with notNull");
    }
    if (rules.upsert().hasRepeatedKey(rows)) {
      throw refusal(
          "several rows have one key, and none is the latest. Set latestBy to a column that tells"
              + " them apart, or drop the repeats");
    }
  }

  private void requireConstraints(Dataset<Row> rows) {
    Map<String, Column> broken = new LinkedHashMap<>();
    Map<String, String> demands = table.properties("delta.constraints.");
    Dataset<Row> whole = rows;
    for (StructField field : table.schema().fields()) {
      // The table may fill a column itself: from the row that is there, or by a rule.
      boolean filled =
          rules.mode() == WriteMode.UPSERT
              || field.metadata().json().matches("(?s).*(generationExpression|identity|DEFAULT).*");
      if (Columns.find(rows.schema(), field.name()).isEmpty() && !filled) {
        whole = whole.withColumn(field.name(), lit(null).cast(field.dataType()));
      }
      if (!field.nullable()) {
        demands.put(field.name() + " NOT NULL", Columns.quote(field.name()) + " IS NOT NULL");
      }
    }
    demands.forEach(
        (name, sql) ->
            broken.put(
                "a row breaks its constraint %s. Reject such rows with a rule, or change the table"
                    .formatted(name),
                not(expr(sql).eqNullSafe(true))));
    VarcharLengthLimit.of(table.schema())
        .forEach(limit -> broken.put(limit.why(), limit.isBroken()));
    for (Map.Entry<String, Column> check : broken.entrySet()) {
      if (where(whole, check.getValue()).filter(found -> !found.isEmpty()).isPresent()) {
        throw refusal(check.getKey());
      }
    }
  }

  /** None if the condition needs a column that the table fills. */
  private static Optional<Dataset<Row>> where(Dataset<Row> rows, Column condition) {
    try {
      return Optional.of(rows.where(condition));
    } catch (Exception e) {
      return Optional.empty();
    }
  }

  private MillraceException refusal(String why) {
    return new MillraceException("Cannot write to %s: %s.".formatted(title, why));
  }
}
