package dev.millrace.internal.spark;

import static java.util.stream.Collectors.toSet;

import dev.millrace.RunReport;
import dev.millrace.internal.run.RunDecision;
import dev.millrace.validation.DayMonthOrder;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;

/**
 * The columns that each source has, or last had, and the order of day and month in its dates. Each
 * run stores them with its decision for the next run.
 */
final class SourceSchemas {
  private final Map<String, String> json;
  private final Set<String> readBefore;

  SourceSchemas(Optional<RunDecision> last) {
    this.json = new TreeMap<>(last.map(RunDecision::schemas).orElse(Map.of()));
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
    return parsed(source).map(schema -> DayMonthOrder.attach(schema, Map.of()));
  }

  Map<String, DayMonthOrder> dateOrders(String source) {
    return DayMonthOrder.in(parsed(source).orElse(new StructType()));
  }

  boolean wasRead(String source) {
    return readBefore.contains(source);
  }

  /** Keeps the earlier order of each column for which this run has found none. */
  void put(String source, StructType columns, Map<String, DayMonthOrder> dateOrders) {
    Map<String, DayMonthOrder> all = dateOrders(source);
    all.putAll(dateOrders);
    json.put(source, DayMonthOrder.attach(columns, all).json());
  }

  private Optional<StructType> parsed(String source) {
    return Optional.ofNullable(json.get(source)).map(text -> (StructType) DataType.fromJson(text));
  }
}
