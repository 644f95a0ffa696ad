package dev.millrace.connectors.gen3;

import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.lit;

import dev.millrace.readers.yaml.StrictYamlBlockReader;
import dev.millrace.readers.yaml.YamlKeyValueWithLine;
import dev.millrace.validation.Columns;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataTypes;

/**
 * One field of a document, and the property that it comes from.
 *
 * @param renamed new values for old ones; any other stays as it is
 */
record Gen3DocumentFieldMapping(
    YamlKeyValueWithLine at,
    String name,
    String source,
    Optional<Gen3NodePropertyAggregation> fn,
    Map<String, String> renamed) {
  /** As a source: the node's id. */
  static final String ID = "id";

  /** The props of a block. */
  static List<Gen3DocumentFieldMapping> all(StrictYamlBlockReader block) {
    return block.take("props").stream()
        .flatMap(list -> list.items().stream())
        .map(
            entry -> {
              StrictYamlBlockReader keys = new StrictYamlBlockReader(entry);
              Gen3DocumentFieldMapping prop = read(keys, Optional.empty());
              keys.finish();
              return prop;
            })
        .toList();
  }

  /** Those of a block whose values are not aggregated. */
  static List<Gen3DocumentFieldMapping> plain(StrictYamlBlockReader block) {
    List<Gen3DocumentFieldMapping> props = all(block);
    props.stream()
        .filter(prop -> prop.fn().isPresent())
        .forEach(
            prop -> prop.at().refuse("fn has no meaning here. Remove it, or use aggregated_props"));
    return props;
  }

  /** The source is by default the one given, else the name. */
  static Gen3DocumentFieldMapping read(StrictYamlBlockReader keys, Optional<String> source) {
    String name = keys.require("name").map(YamlKeyValueWithLine::text).orElse("");
    Map<String, String> renamed = new LinkedHashMap<>();
    keys.take("value_mappings")
        .ifPresent(
            list ->
                list.items()
                    .forEach(
                        item ->
                            item.children().forEach(pair -> renamed.put(pair.key(), pair.text()))));
    return new Gen3DocumentFieldMapping(
        keys.owner(),
        name,
        keys.take("src").map(YamlKeyValueWithLine::text).or(() -> source).orElse(name),
        keys.take("fn").map(Gen3NodePropertyAggregation::read),
        renamed);
  }

  /** Its value among some rows that have its source as a column. */
  Column value(Dataset<Row> rows) {
    Column value = Columns.named(source);
    if (renamed.isEmpty()) {
      return value;
    }
    return rows.schema().apply(source).dataType() instanceof ArrayType
        ? functions.transform(value, (Column item) -> rename(item))
        : rename(value);
  }

  private Column rename(Column value) {
    Column text = value.cast(DataTypes.StringType);
    Column table =
        functions.map_from_arrays(
            lit(renamed.keySet().toArray(String[]::new)),
            lit(renamed.values().toArray(String[]::new)));
    return coalesce(functions.try_element_at(table, text), text);
  }
}
