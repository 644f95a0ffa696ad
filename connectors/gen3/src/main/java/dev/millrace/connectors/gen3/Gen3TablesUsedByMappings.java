package dev.millrace.connectors.gen3;

import dev.millrace.readers.yaml.YamlKeyValueWithLine;
import dev.millrace.support.text.NameSuggestions;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.types.DataType;

/**
 * The tables and properties that all mappings together read, as they are found while the mapping
 * file is checked.
 */
final class Gen3TablesUsedByMappings {
  private final Gen3DataDictionary dictionary;
  private final Map<String, Map<String, DataType>> nodes = new TreeMap<>();
  private final Set<GraphEdgeType> edges = new LinkedHashSet<>();

  Gen3TablesUsedByMappings(Gen3DataDictionary dictionary) {
    this.dictionary = dictionary;
  }

  static String tableOf(String label) {
    return "node_" + label.replace("_", "");
  }

  Gen3DataDictionary dictionary() {
    return dictionary;
  }

  Map<String, Map<String, DataType>> nodes() {
    return nodes;
  }

  Set<GraphEdgeType> edges() {
    return edges;
  }

  Set<String> tables() {
    return Stream.concat(
            nodes.keySet().stream().map(Gen3TablesUsedByMappings::tableOf),
            edges.stream().map(GraphEdgeType::table))
        .collect(Collectors.toCollection(TreeSet::new));
  }

  /** The label that an entry names, if the dictionary has it. */
  Optional<String> label(YamlKeyValueWithLine at, String label) {
    if (!dictionary.kinds().containsKey(label)) {
      at.refuse(
          "the dictionary has no node \"%s\". %s"
              .formatted(label, NameSuggestions.suggest(label, dictionary.kinds().keySet())));
      return Optional.empty();
    }
    return Optional.of(label);
  }

  /** Whether the nodes of a label have the property, which is then read. */
  boolean offers(String label, String property) {
    Map<String, DataType> read = nodes.computeIfAbsent(label, it -> new TreeMap<>());
    DataType type = dictionary.kind(label).properties().get(property);
    if (type != null && !property.equals(Gen3DocumentFieldMapping.ID)) {
      read.put(property, type);
    }
    return type != null || property.equals(Gen3DocumentFieldMapping.ID);
  }

  /** Records a problem unless one of the labels has the property. */
  void property(YamlKeyValueWithLine at, Collection<String> labels, String property) {
    if (labels.stream().filter(label -> offers(label, property)).count() == 0) {
      Set<String> known =
          labels.stream()
              .flatMap(label -> dictionary.kind(label).properties().keySet().stream())
              .collect(Collectors.toCollection(TreeSet::new));
      at.refuse(
          "%s has no property \"%s\". %s"
              .formatted(
                  labels.size() == 1 ? labels.iterator().next() : "the category",
                  property,
                  NameSuggestions.suggest(property, known)));
    }
  }

  /** The links of some steps, which are then read; none after a problem. */
  Optional<List<GraphEdgeType>> path(
      YamlKeyValueWithLine at, String from, List<String> steps, boolean up) {
    List<GraphEdgeType> links = new ArrayList<>();
    String label = from;
    for (String step : steps) {
      Map<String, GraphEdgeType> known = dictionary.steps(label, up);
      GraphEdgeType link = known.get(step.strip());
      if (link == null) {
        at.refuse(
            "%s has no link %s named \"%s\". %s"
                .formatted(
                    label,
                    up ? "up" : "down",
                    step,
                    NameSuggestions.suggest(step, known.keySet())));
        return Optional.empty();
      }
      links.add(link);
      label = up ? link.parent() : link.child();
    }
    edges.addAll(links);
    return Optional.of(links);
  }

  /** The same for an entry's dotted steps down. */
  Optional<List<GraphEdgeType>> down(YamlKeyValueWithLine path, String from) {
    return path(path, from, List.of(path.text().split("\\.", -1)), false);
  }
}
