package dev.millrace.connectors.elasticsearch;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.millrace.spi.output.CommitMarker;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;

/** What an index's {@code _meta} says of the last run of each output that wrote it. */
final class ElasticsearchCommitMarkers {
  private static final String KEY = "millrace";

  private ElasticsearchCommitMarkers() {}

  /** The mappings of each index that a name or a pattern stands for. */
  static Map<String, JsonNode> mappings(ElasticsearchClient cluster, String name) {
    JsonNode all = cluster.find("GET", "/" + name + "/_mapping");
    Map<String, JsonNode> found = new TreeMap<>();
    all.fieldNames().forEachRemaining(index -> found.put(index, all.get(index).path("mappings")));
    return found;
  }

  /** The marks in one index's mappings, by owner. */
  static Map<String, CommitMarker> of(JsonNode mappings) {
    JsonNode held = mappings.path("_meta").path(KEY);
    Map<String, CommitMarker> marks = new TreeMap<>();
    held.fieldNames()
        .forEachRemaining(
            owner ->
                marks.put(
                    owner,
                    ElasticsearchClient.JSON.convertValue(held.get(owner), CommitMarker.class)));
    return marks;
  }

  /** Each owner's latest mark in the indices that a name stands for. */
  static Map<String, CommitMarker> readAll(ElasticsearchClient cluster, String name) {
    return mappings(cluster, name).values().stream()
        .flatMap(it -> of(it).entrySet().stream())
        .collect(
            Collectors.toMap(
                Map.Entry::getKey,
                Map.Entry::getValue,
                BinaryOperator.maxBy(Comparator.comparingLong(CommitMarker::sequence))));
  }

  static Optional<CommitMarker> read(ElasticsearchClient cluster, String name, String owner) {
    return Optional.ofNullable(readAll(cluster, name).get(owner));
  }

  /** Sets an owner's mark in the indices that a name stands for. */
  static void write(ElasticsearchClient cluster, String name, String owner, CommitMarker mark) {
    mappings(cluster, name)
        .forEach(
            (index, mappings) ->
                cluster.call(
                    "PUT",
                    "/" + index + "/_mapping",
                    ElasticsearchClient.JSON
                        .createObjectNode()
                        .set("_meta", with(mappings, owner, mark))));
  }

  /** The {@code _meta} of some mappings, with a new mark. */
  static ObjectNode with(JsonNode mappings, String owner, CommitMarker mark) {
    ObjectNode meta =
        mappings.path("_meta") instanceof ObjectNode held
            ? held.deepCopy()
            : ElasticsearchClient.JSON.createObjectNode();
    meta.withObject("/" + KEY).set(owner, ElasticsearchClient.JSON.valueToTree(mark));
    return meta;
  }
}
