package dev.millrace.connectors.gen3;

import static java.util.Objects.requireNonNull;
import static org.apache.spark.sql.functions.array;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.when;

import dev.millrace.readers.yaml.StrictYamlBlockReader;
import dev.millrace.readers.yaml.YamlKeyValueWithLine;
import dev.millrace.support.text.NameSuggestions;
import dev.millrace.validation.Columns;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;

/** Reads the parts of a mapping that has one document for each node of a category. */
record Gen3CategoryDocumentBuilder(Gen3TablesUsedByMappings needs) {
  private static final String LABEL = "source_node";
  private static final String PROGRAM = "program";

  /** The first piece has the nodes' own fields. */
  List<Gen3DocumentFieldValues> read(StrictYamlBlockReader mapping) {
    Set<String> labels = labels(mapping);
    if (labels.isEmpty()) {
      mapping.takeAll("");
      return List.of();
    }
    List<Gen3DocumentFieldMapping> props = new ArrayList<>(Gen3DocumentFieldMapping.plain(mapping));
    props.removeIf(prop -> prop.name().equals(LABEL) && prop.source().equals(LABEL));
    if (props.stream().noneMatch(prop -> prop.name().equals(Gen3ProjectFields.ID))) {
      props.add(
          0,
          new Gen3DocumentFieldMapping(
              mapping.owner(),
              Gen3ProjectFields.ID,
              Gen3ProjectFields.ID,
              Optional.empty(),
              Map.of()));
    }
    props.add(
        new Gen3DocumentFieldMapping(
            mapping.owner(),
            Gen3ProjectFields.OWN,
            Gen3ProjectFields.ID,
            Optional.empty(),
            Map.of()));
    props.forEach(prop -> needs.property(prop.at(), labels, prop.source()));
    props.add(
        new Gen3DocumentFieldMapping(mapping.owner(), LABEL, LABEL, Optional.empty(), Map.of()));
    Map<String, List<Gen3DocumentFieldMapping>> injected = injected(mapping);
    List<GraphEdgeType> routes = needs.dictionary().routes(labels, injected.keySet());
    needs.edges().addAll(routes);
    List<Gen3DocumentFieldValues> pieces =
        new ArrayList<>(
            List.of(
                Gen3DocumentFieldValues.of(
                    mapping.owner(),
                    props,
                    tables ->
                        Gen3NodeAndEdgeTables.withValues(
                            union(tables, labels, props), Gen3NodeAndEdgeTables.OWNER, props))));
    injected.forEach(
        (label, fields) -> {
          Map<String, Column> otherwise =
              new HashMap<>(
                  Gen3DocumentFieldValues.of(mapping.owner(), fields, tables -> tables.nodes(label))
                      .otherwise());
          fields.stream()
              .filter(
                  prop ->
                      EnumSet.of(Gen3NodePropertyAggregation.SET, Gen3NodePropertyAggregation.LIST)
                          .contains(prop.fn().orElse(Gen3NodePropertyAggregation.SET)))
              .forEach(prop -> otherwise.put(prop.name(), array()));
          pieces.add(
              new Gen3DocumentFieldValues(
                  fields.get(0).at(),
                  fields.stream().map(Gen3DocumentFieldMapping::name).toList(),
                  tables ->
                      Gen3NodePropertyAggregation.byOwner(
                          tables
                              .ancestors(labels, routes, injected.keySet())
                              .where(col(Gen3AncestorNodeFinder.LABEL).equalTo(label))
                              .drop(Gen3AncestorNodeFinder.LABEL)
                              .join(tables.nodes(label), Gen3NodeAndEdgeTables.AT),
                          fields),
                  otherwise));
        });
    return pieces;
  }

  /** The labels of its category. Having none is a problem. */
  private Set<String> labels(StrictYamlBlockReader mapping) {
    Gen3DataDictionary dictionary = needs.dictionary();
    Optional<YamlKeyValueWithLine> given = mapping.take("category");
    String category = given.map(YamlKeyValueWithLine::text).orElse("data_file");
    Set<String> labels =
        dictionary.kinds().values().stream()
            .filter(
                kind ->
                    kind.category().equals(category)
                        && dictionary.above(kind.label()).contains(PROGRAM))
            .map(Gen3DataDictionary.Kind::label)
            .collect(Collectors.toCollection(TreeSet::new));
    if (labels.isEmpty()) {
      given
          .orElse(mapping.owner())
          .refuse(
              "no node below a program has the category \"%s\". %s"
                  .formatted(
                      category,
                      NameSuggestions.suggest(
                          category,
                          dictionary.kinds().values().stream()
                              .map(Gen3DataDictionary.Kind::category)
                              .distinct()
                              .toList())));
    }
    return labels;
  }

  private Map<String, List<Gen3DocumentFieldMapping>> injected(StrictYamlBlockReader mapping) {
    Map<String, List<Gen3DocumentFieldMapping>> byLabel = new LinkedHashMap<>();
    for (YamlKeyValueWithLine entry :
        mapping.take("injecting_props").map(YamlKeyValueWithLine::children).orElse(List.of())) {
      StrictYamlBlockReader keys = new StrictYamlBlockReader(entry);
      List<Gen3DocumentFieldMapping> props = Gen3DocumentFieldMapping.all(keys);
      keys.finish();
      needs
          .label(entry, entry.key())
          .filter(label -> !props.isEmpty())
          .ifPresent(label -> byLabel.put(label, new ArrayList<>(props)));
    }
    for (List<String> always :
        List.of(
            List.of(PROGRAM, Gen3ProjectFields.PROGRAM, "name"),
            List.of("project", Gen3ProjectFields.CODE, "code"))) {
      if (byLabel.values().stream()
          .flatMap(List::stream)
          .noneMatch(prop -> prop.name().equals(always.get(1)))) {
        needs
            .label(mapping.owner(), always.get(0))
            .ifPresent(
                label ->
                    byLabel
                        .computeIfAbsent(label, it -> new ArrayList<>())
                        .add(
                            new Gen3DocumentFieldMapping(
                                mapping.owner(),
                                always.get(1),
                                always.get(2),
                                Optional.empty(),
                                Map.of())));
      }
    }
    byLabel.forEach(
        (label, props) ->
            props.forEach(prop -> needs.property(prop.at(), List.of(label), prop.source())));
    return byLabel;
  }

  /** A property has the widest of its types, and is null in a label that lacks it. */
  private Dataset<Row> union(
      Gen3NodeAndEdgeTables tables, Set<String> labels, List<Gen3DocumentFieldMapping> props) {
    Map<String, DataType> types =
        new TreeMap<>(Map.of(Gen3DocumentFieldMapping.ID, DataTypes.StringType));
    for (String label : labels) {
      props.forEach(
          prop ->
              Optional.ofNullable(requireNonNull(needs.nodes().get(label)).get(prop.source()))
                  .ifPresent(type -> types.merge(prop.source(), type, Gen3DataDictionary::wider)));
    }
    return Gen3NodeAndEdgeTables.union(
        labels.stream()
            .map(
                label -> {
                  Dataset<Row> nodes = tables.nodes(label);
                  List<Column> columns =
                      new ArrayList<>(
                          List.of(
                              col(Gen3NodeAndEdgeTables.AT).as(Gen3NodeAndEdgeTables.OWNER),
                              lit(label).as(LABEL)));
                  types.forEach(
                      (name, type) ->
                          columns.add(
                              Columns.find(nodes.schema(), name)
                                  .map(field -> widened(field, type))
                                  .orElse(lit(null))
                                  .cast(type)
                                  .as(name)));
                  return nodes.select(columns.toArray(Column[]::new));
                })
            .toList());
  }

  private static Column widened(StructField field, DataType type) {
    Column value = Columns.named(field.name());
    return type instanceof ArrayType && !(field.dataType() instanceof ArrayType)
        ? when(value.isNotNull(), array(value))
        : value;
  }
}
