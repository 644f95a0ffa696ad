package dev.millrace.readers.graph;

import static java.util.Objects.requireNonNull;
import static org.apache.spark.sql.functions.array;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.when;

import dev.millrace.support.Names;
import dev.millrace.support.yaml.Entry;
import dev.millrace.support.yaml.Keys;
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
record Collector(Needs needs) {
  private static final String LABEL = "source_node";
  private static final String PROGRAM = "program";

  /** The first piece has the nodes' own fields. */
  List<Piece> read(Keys mapping) {
    Set<String> labels = labels(mapping);
    if (labels.isEmpty()) {
      mapping.takeAll("");
      return List.of();
    }
    List<Prop> props = new ArrayList<>(Prop.plain(mapping));
    props.removeIf(prop -> prop.name().equals(LABEL) && prop.source().equals(LABEL));
    if (props.stream().noneMatch(prop -> prop.name().equals(Projects.ID))) {
      props.add(0, new Prop(mapping.owner(), Projects.ID, Projects.ID, Optional.empty(), Map.of()));
    }
    props.add(new Prop(mapping.owner(), Projects.OWN, Projects.ID, Optional.empty(), Map.of()));
    props.forEach(prop -> needs.property(prop.at(), labels, prop.source()));
    props.add(new Prop(mapping.owner(), LABEL, LABEL, Optional.empty(), Map.of()));
    Map<String, List<Prop>> injected = injected(mapping);
    List<Link> routes = needs.dictionary().routes(labels, injected.keySet());
    needs.edges().addAll(routes);
    List<Piece> pieces =
        new ArrayList<>(
            List.of(
                Piece.of(
                    mapping.owner(),
                    props,
                    tables ->
                        Tables.withValues(union(tables, labels, props), Tables.OWNER, props))));
    injected.forEach(
        (label, fields) -> {
          Map<String, Column> otherwise =
              new HashMap<>(
                  Piece.of(mapping.owner(), fields, tables -> tables.nodes(label)).otherwise());
          fields.stream()
              .filter(prop -> EnumSet.of(Fn.SET, Fn.LIST).contains(prop.fn().orElse(Fn.SET)))
              .forEach(prop -> otherwise.put(prop.name(), array()));
          pieces.add(
              new Piece(
                  fields.get(0).at(),
                  fields.stream().map(Prop::name).toList(),
                  tables ->
                      Fn.byOwner(
                          tables
                              .ancestors(labels, routes, injected.keySet())
                              .where(col(Ancestors.LABEL).equalTo(label))
                              .drop(Ancestors.LABEL)
                              .join(tables.nodes(label), Tables.AT),
                          fields),
                  otherwise));
        });
    return pieces;
  }

  /** The labels of its category. Having none is a problem. */
  private Set<String> labels(Keys mapping) {
    Dictionary dictionary = needs.dictionary();
    Optional<Entry> given = mapping.take("category");
    String category = given.map(Entry::text).orElse("data_file");
    Set<String> labels =
        dictionary.kinds().values().stream()
            .filter(
                kind ->
                    kind.category().equals(category)
                        && dictionary.above(kind.label()).contains(PROGRAM))
            .map(Dictionary.Kind::label)
            .collect(Collectors.toCollection(TreeSet::new));
    if (labels.isEmpty()) {
      given
          .orElse(mapping.owner())
          .refuse(
              "no node below a program has the category \"%s\". %s"
                  .formatted(
                      category,
                      Names.suggest(
                          category,
                          dictionary.kinds().values().stream()
                              .map(Dictionary.Kind::category)
                              .distinct()
                              .toList())));
    }
    return labels;
  }

  private Map<String, List<Prop>> injected(Keys mapping) {
    Map<String, List<Prop>> byLabel = new LinkedHashMap<>();
    for (Entry entry : mapping.take("injecting_props").map(Entry::children).orElse(List.of())) {
      Keys keys = new Keys(entry);
      List<Prop> props = Prop.all(keys);
      keys.finish();
      needs
          .label(entry, entry.key())
          .filter(label -> !props.isEmpty())
          .ifPresent(label -> byLabel.put(label, new ArrayList<>(props)));
    }
    for (List<String> always :
        List.of(
            List.of(PROGRAM, Projects.PROGRAM, "name"),
            List.of("project", Projects.CODE, "code"))) {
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
                            new Prop(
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
  private Dataset<Row> union(Tables tables, Set<String> labels, List<Prop> props) {
    Map<String, DataType> types = new TreeMap<>(Map.of(Prop.ID, DataTypes.StringType));
    for (String label : labels) {
      props.forEach(
          prop ->
              Optional.ofNullable(requireNonNull(needs.nodes().get(label)).get(prop.source()))
                  .ifPresent(type -> types.merge(prop.source(), type, Dictionary::wider)));
    }
    return Tables.union(
        labels.stream()
            .map(
                label -> {
                  Dataset<Row> nodes = tables.nodes(label);
                  List<Column> columns =
                      new ArrayList<>(
                          List.of(col(Tables.AT).as(Tables.OWNER), lit(label).as(LABEL)));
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
