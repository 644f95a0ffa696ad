package dev.millrace.connectors.gen3;

import static java.util.Objects.requireNonNull;
import static org.apache.spark.sql.functions.lit;

import dev.millrace.MillraceException;
import dev.millrace.readers.yaml.StrictYamlBlockReader;
import dev.millrace.readers.yaml.YamlKeyValueWithLine;
import dev.millrace.support.text.NameSuggestions;
import dev.millrace.validation.Columns;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * The condition that the documents, or the items of a nested field, must meet. A list meets it if
 * one of its items does.
 */
record Gen3DocumentFilter(Function<Dataset<Row>, Column> condition) {
  private static final Map<String, BiFunction<Column, Column, Column>> COMPARISONS =
      new TreeMap<>(
          Map.of(
              "=",
              Column::equalTo,
              "==",
              Column::equalTo,
              "contains",
              Column::equalTo,
              "!=",
              Column::notEqual,
              "<>",
              Column::notEqual,
              "<",
              Column::lt,
              "<=",
              Column::leq,
              ">",
              Column::gt,
              ">=",
              Column::geq,
              "like",
              functions::like));

  /** That of a block, which may have none. */
  static Gen3DocumentFilter of(StrictYamlBlockReader block, Set<String> fields) {
    return block
        .take("filter")
        .map(entry -> read(entry, fields))
        .orElse(new Gen3DocumentFilter(rows -> lit(true)));
  }

  Dataset<Row> apply(Dataset<Row> rows) {
    return rows.where(condition.apply(rows));
  }

  private static Gen3DocumentFilter read(YamlKeyValueWithLine entry, Set<String> fields) {
    StrictYamlBlockReader keys = new StrictYamlBlockReader(entry);
    String op =
        keys.require("op")
            .map(it -> StringUtils.normalizeSpace(it.text()).toLowerCase(Locale.ROOT))
            .orElse("=");
    Gen3DocumentFilter filter;
    if (op.equals("and") || op.equals("or")) {
      List<Gen3DocumentFilter> parts =
          keys.require("logics").map(YamlKeyValueWithLine::items).orElse(List.of()).stream()
              .map(part -> read(part, fields))
              .toList();
      filter =
          new Gen3DocumentFilter(
              rows ->
                  parts.stream()
                      .map(part -> part.condition().apply(rows))
                      .reduce(op.equals("and") ? Column::and : Column::or)
                      .orElse(lit(op.equals("and"))));
    } else {
      filter = comparison(keys, op, fields);
    }
    keys.finish();
    return filter;
  }

  private static Gen3DocumentFilter comparison(
      StrictYamlBlockReader keys, String op, Set<String> fields) {
    List<String> known =
        Stream.concat(
                COMPARISONS.keySet().stream(),
                Stream.of("in", "not in", "is null", "is not null", "and", "or"))
            .toList();
    if (!known.contains(op)) {
      keys.owner()
          .refuse("there is no op \"%s\". %s".formatted(op, NameSuggestions.suggest(op, known)));
    }
    String[] path =
        keys.require("prop")
            .map(
                prop -> {
                  String field = StringUtils.substringBefore(prop.text(), ".");
                  if (!fields.contains(field)) {
                    prop.refuse(
                        "the document has no field \"%s\". %s"
                            .formatted(field, NameSuggestions.suggest(field, fields)));
                  }
                  return prop.text().split("\\.", -1);
                })
            .orElse(new String[] {""});
    List<String> values =
        (op.startsWith("is ") ? Optional.<YamlKeyValueWithLine>empty() : keys.require("value"))
            .stream()
                .flatMap(value -> op.endsWith("in") ? value.items().stream() : Stream.of(value))
                .map(YamlKeyValueWithLine::text)
                .toList();
    return new Gen3DocumentFilter(
        rows ->
            meets(
                Columns.named(path[0]),
                Columns.find(rows.schema(), path[0]).orElseThrow().dataType(),
                List.of(path).subList(1, path.length),
                op,
                values));
  }

  private static Column meets(
      Column value, DataType type, List<String> path, String op, List<String> values) {
    if (op.startsWith("is ") && path.isEmpty()) {
      return op.equals("is null") ? value.isNull() : value.isNotNull();
    }
    if (type instanceof ArrayType list) {
      return functions.exists(
          value, (Column item) -> meets(item, list.elementType(), path, op, values));
    }
    if (!path.isEmpty()) {
      StructType inner = type instanceof StructType item ? item : new StructType();
      StructField field =
          Columns.find(inner, path.get(0))
              .orElseThrow(
                  () ->
                      new MillraceException(
                          "A filter of the mapping names \"%s\", which its nested field lacks. Add it to the props there."
                              .formatted(path.get(0))));
      return meets(
          value.getField(field.name()), field.dataType(), path.subList(1, path.size()), op, values);
    }
    List<Column> literals =
        values.stream()
            .map(text -> type instanceof NumericType ? lit(text).cast("decimal(38,18)") : lit(text))
            .toList();
    return op.endsWith("in")
        ? value.isin(literals.toArray()).equalTo(op.equals("in"))
        : requireNonNull(COMPARISONS.get(op)).apply(value, literals.get(0));
  }
}
