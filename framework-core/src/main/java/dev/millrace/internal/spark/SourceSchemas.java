package dev.millrace.internal.spark;

import static java.util.stream.Collectors.toSet;

import dev.millrace.RunReport;
import dev.millrace.internal.run.Decision;
import dev.millrace.validation.Columns;
import dev.millrace.validation.DateOrder;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;

/**
 * The columns that each source has, or last had, and the order of day and month in its dates. Each
 * run stores them with its decision for the next run.
 */
final class SourceSchemas {
  private final Map<String, String> json;
  private final Set<String> readBefore;

  SourceSchemas(Optional<Decision> last) {
    this.json = new TreeMap<>(last.map(Decision::schemas).orElse(Map.of()));
    this.readBefore =
        last.stream()
            .flatMap(it -> it.report().datasets().stream())
            .map(RunReport.Counts::name)
            .collect(toSet());
  }

  /** Each source's schema in Spark's JSON form. */
  Map<String, String> stored() {
    return json;
  }

  Optional<StructType> columns(String source) {
    return parsed(source).map(schema -> DateOrder.attach(schema, Map.of()));
  }

  Map<String, DateOrder> dateOrders(String source) {
    return DateOrder.in(parsed(source).orElse(new StructType()));
  }

  /**
   * Whether earlier runs have delivered a column as a boolean, if its type could be taken for one.
   */
  boolean wasBoolean(String source, String column) {
    // Format 1 has no schemas of tables, and its runs delivered each such column as a boolean.
    return columns(source)
        .map(
            schema ->
                Columns.find(schema, column)
                    .filter(it -> it.dataType() instanceof BooleanType)
                    .isPresent())
        .orElse(readBefore.contains(source));
  }

  /** Keeps the earlier order of each column for which this run has found none. */
  void put(String source, StructType columns, Map<String, DateOrder> dateOrders) {
    Map<String, DateOrder> all = dateOrders(source);
    all.putAll(dateOrders);
    json.put(source, DateOrder.attach(columns, all).json());
  }

  private Optional<StructType> parsed(String source) {
    return Optional.ofNullable(json.get(source)).map(text -> (StructType) DataType.fromJson(text));
  }
}
