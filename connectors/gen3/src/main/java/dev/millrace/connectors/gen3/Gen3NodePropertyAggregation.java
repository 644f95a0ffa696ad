package dev.millrace.connectors.gen3;

import static org.apache.spark.sql.functions.lit;

import dev.millrace.readers.yaml.YamlKeyValueWithLine;
import dev.millrace.spi.ConfigValues;
import dev.millrace.support.text.NameSuggestions;
import dev.millrace.validation.Columns;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;

/**
 * How the values of several nodes become one. Nulls are skipped, and a list counts by its items.
 */
enum Gen3NodePropertyAggregation {
  COUNT,
  SUM,
  MIN,
  MAX,
  SET,
  LIST;

  static Gen3NodePropertyAggregation read(YamlKeyValueWithLine entry) {
    List<String> names = Arrays.stream(values()).map(ConfigValues::label).toList();
    if (!names.contains(entry.text())) {
      entry.refuse(
          "there is no function \"%s\". %s"
              .formatted(entry.text(), NameSuggestions.suggest(entry.text(), names)));
    }
    return values()[Math.max(0, names.indexOf(entry.text()))];
  }

  /** Each prop over the rows of each {@link Gen3NodeAndEdgeTables#OWNER}. The default is a set. */
  static Dataset<Row> byOwner(Dataset<Row> rows, List<Gen3DocumentFieldMapping> props) {
    Dataset<Row> values =
        Gen3NodeAndEdgeTables.withValues(rows, Gen3NodeAndEdgeTables.OWNER, props);
    Column[] all =
        props.stream()
            .map(
                prop ->
                    prop.fn().orElse(SET).over(values.schema().apply(prop.name())).as(prop.name()))
            .toArray(Column[]::new);
    return all.length == 0
        ? values.distinct()
        : values
            .groupBy(Gen3NodeAndEdgeTables.OWNER)
            .agg(all[0], Arrays.copyOfRange(all, 1, all.length));
  }

  private Column over(StructField field) {
    Column value = Columns.named(field.name());
    boolean many = field.dataType() instanceof ArrayType;
    Column items =
        functions.array_compact(
            many
                ? functions.flatten(
                    this == SET ? functions.collect_set(value) : functions.collect_list(value))
                : functions.collect_list(value));
    return switch (this) {
      case COUNT -> many ? functions.size(items).cast(DataTypes.LongType) : functions.count(value);
      case SUM ->
          functions.sum(
              many
                  ? functions.aggregate(
                      functions.array_compact(value),
                      lit(0).cast(Gen3DataDictionary.element(field.dataType())),
                      (Column sum, Column item) -> sum.plus(item))
                  : value);
      case MIN -> functions.min(many ? functions.array_min(value) : value);
      case MAX -> functions.max(many ? functions.array_max(value) : value);
      case SET ->
          functions.sort_array(
              many ? functions.array_distinct(items) : functions.collect_set(value));
      case LIST -> functions.sort_array(items);
    };
  }
}
