package dev.millrace.connectors.gen3;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NumericType;

/** The kinds of node, with their properties and links, from a data dictionary's JSON. */
final class Gen3DataDictionary {
  private static final int DEEPEST = 20;

  private final JsonNode files;
  private final Map<String, Kind> kinds = new TreeMap<>();
  private final List<GraphEdgeType> links = new ArrayList<>();

  /** The nodes of one label. */
  record Kind(String label, String category, Map<String, DataType> properties) {}

  /** A schema, and the file that its references are relative to. */
  private record Place(String file, JsonNode schema) {}

  /** Throws IllegalArgumentException if it is no dictionary. */
  Gen3DataDictionary(JsonNode files) {
    this.files = files;
    files
        .fieldNames()
        .forEachRemaining(
            file -> {
              JsonNode node = files.get(file);
              if (!file.startsWith("_") && node.has("id") && node.has("properties")) {
                Map<String, DataType> properties = new TreeMap<>();
                addProperties(new Place(file, node.get("properties")), properties, 0);
                kinds.put(
                    node.get("id").asText(),
                    new Kind(node.get("id").asText(), node.path("category").asText(), properties));
                addLinks(node.get("id").asText(), node.path("links"));
              }
            });
    if (kinds.isEmpty()) {
      throw new IllegalArgumentException("it defines no node. Give the dictionary's schema.json");
    }
    links.removeIf(link -> !kinds.containsKey(link.parent()));
    // A link is listed among the properties too, and is none.
    links.forEach(link -> kind(link.child()).properties().remove(link.name()));
  }

  /** The narrowest type that holds the values of both. */
  static DataType wider(DataType one, DataType other) {
    if (one instanceof ArrayType || other instanceof ArrayType) {
      return DataTypes.createArrayType(wider(element(one), element(other)));
    }
    if (one.equals(other)) {
      return one;
    }
    return one instanceof NumericType && other instanceof NumericType
        ? DataTypes.DoubleType
        : DataTypes.StringType;
  }

  static DataType element(DataType type) {
    return type instanceof ArrayType list ? list.elementType() : type;
  }

  Map<String, Kind> kinds() {
    return kinds;
  }

  Kind kind(String label) {
    return requireNonNull(kinds.get(label));
  }

  /** The links of a label to its parents, or from its children, by the name of that step. */
  Map<String, GraphEdgeType> steps(String label, boolean up) {
    return links.stream()
        .filter(link -> (up ? link.child() : link.parent()).equals(label))
        .collect(
            Collectors.toMap(
                up ? GraphEdgeType::name : GraphEdgeType::backref,
                link -> link,
                (first, second) -> first,
                TreeMap::new));
  }

  /** The labels that some route leads up to. */
  Set<String> above(String label) {
    Set<String> found = new TreeSet<>();
    Deque<String> open = new ArrayDeque<>(List.of(label));
    while (!open.isEmpty()) {
      steps(open.remove(), true).values().stream()
          .map(GraphEdgeType::parent)
          .filter(found::add)
          .forEach(open::add);
    }
    return found;
  }

  /** The links on any route from some labels up to others. */
  List<GraphEdgeType> routes(Set<String> from, Set<String> to) {
    Set<String> reached = new HashSet<>(from);
    from.forEach(label -> reached.addAll(above(label)));
    return links.stream()
        .filter(
            link ->
                reached.contains(link.child())
                    && (to.contains(link.parent())
                        || !Collections.disjoint(to, above(link.parent()))))
        .toList();
  }

  private void addLinks(String child, JsonNode list) {
    for (JsonNode link : list) {
      addLinks(child, link.path("subgroup"));
      if (link.has("target_type")) {
        links.add(
            new GraphEdgeType(
                child,
                link.get("target_type").asText(),
                link.path("name").asText(),
                link.path("backref").asText(),
                link.path("label").asText(),
                link.path("multiplicity").asText()));
      }
    }
  }

  private void addProperties(Place block, Map<String, DataType> into, int depth) {
    references(block, depth).forEach(other -> addProperties(other, into, depth + 1));
    block
        .schema()
        .fieldNames()
        .forEachRemaining(
            name -> {
              if (!name.equals("$ref")) {
                into.put(
                    name,
                    typeOf(new Place(block.file(), block.schema().get(name)), 0)
                        .orElse(DataTypes.StringType));
              }
            });
  }

  /** None for a schema that allows only null, or says nothing. As in Gen3, a boolean is text. */
  private Optional<DataType> typeOf(Place place, int depth) {
    JsonNode schema = place.schema();
    Stream<DataType> own =
        items(schema.path("type"))
            .map(JsonNode::asText)
            .filter(name -> !name.equals("null"))
            .map(
                name ->
                    switch (name) {
                      case "integer" -> DataTypes.LongType;
                      case "number" -> DataTypes.DoubleType;
                      case "array" ->
                          DataTypes.createArrayType(
                              element(
                                  typeOf(new Place(place.file(), schema.path("items")), depth + 1)
                                      .orElse(DataTypes.StringType)));
                      default -> DataTypes.StringType;
                    });
    Stream<Place> others =
        Stream.concat(
            references(place, depth),
            Stream.of("oneOf", "anyOf")
                .flatMap(key -> items(schema.path(key)))
                .map(it -> new Place(place.file(), it)));
    return own.reduce(Gen3DataDictionary::wider)
        .or(() -> Optional.of(DataTypes.StringType).filter(it -> schema.has("enum")))
        .or(
            () ->
                others
                    .flatMap(other -> typeOf(other, depth + 1).stream())
                    .reduce(Gen3DataDictionary::wider));
  }

  private Stream<Place> references(Place from, int depth) {
    return items(from.schema().path("$ref"))
        .map(JsonNode::asText)
        .map(
            reference -> {
              String file =
                  StringUtils.defaultIfEmpty(
                      StringUtils.substringBefore(reference, "#"), from.file());
              JsonNode target = files.path(file).at(StringUtils.substringAfter(reference, "#"));
              if (depth > DEEPEST || (target.isMissingNode() && !file.equals("_terms.yaml"))) {
                throw new IllegalArgumentException(
                    "in %s, %s leads nowhere, or in a circle. Correct it"
                        .formatted(from.file(), reference));
              }
              return new Place(file, target);
            });
  }

  private static Stream<JsonNode> items(JsonNode node) {
    return node.isArray()
        ? StreamSupport.stream(node.spliterator(), false)
        : Stream.of(node).filter(it -> !it.isMissingNode());
  }
}
