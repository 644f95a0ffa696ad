package dev.millrace.writers.elasticsearch;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.millrace.spi.Sink;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** What an index's {@code _meta} says of the last run of each output that wrote it. */
final class Marks {
  private static final String KEY = "millrace";

  private Marks() {}

  /** The mappings of each index that a name or a pattern stands for. */
  static Map<String, JsonNode> mappings(Cluster cluster, String name) {
    JsonNode all = cluster.find("GET", "/" + name + "/_mapping");
    Map<String, JsonNode> found = new TreeMap<>();
    all.fieldNames().forEachRemaining(index -> found.put(index, all.get(index).path("mappings")));
    return found;
  }

  static Optional<Sink.Receipt> of(JsonNode mappings, String owner) {
    return Optional.of(mappings.path("_meta").path(KEY).path(owner))
        .filter(JsonNode::isObject)
        .map(mark -> Cluster.JSON.convertValue(mark, Sink.Receipt.class));
  }

  static Optional<Sink.Receipt> read(Cluster cluster, String name, String owner) {
    return mappings(cluster, name).values().stream()
        .flatMap(it -> of(it, owner).stream())
        .max(Comparator.comparingLong(Sink.Receipt::sequence));
  }

  /** The {@code _meta} of some mappings, with a new mark. */
  static ObjectNode with(JsonNode mappings, String owner, Sink.Receipt mark) {
    ObjectNode meta =
        mappings.path("_meta") instanceof ObjectNode held
            ? held.deepCopy()
            : Cluster.JSON.createObjectNode();
    meta.withObject("/" + KEY).set(owner, Cluster.JSON.valueToTree(mark));
    return meta;
  }
}
