package dev.millrace.internal.state;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;

/**
 * Brings a record of format 1 or 2 to format 3. The earlier formats have separate fields for files,
 * topics, tables and servers. Format 3 has the same content in values that each connector owns.
 */
final class StateFormat3Migration {
  static final int VERSION = 3;

  private StateFormat3Migration() {}

  /**
   * Changes a state record, a plan, a decision or a journal entry, and leaves any other as it is.
   */
  static void apply(ObjectNode record) {
    for (String path : List.of("/committed/positions", "/current/positions")) {
      record.at(path).forEach(position -> position((ObjectNode) position));
    }
    if (record.has("slices")) {
      plan(record);
    }
    if (record.get("plan") instanceof ObjectNode plan) {
      plan(plan);
    }
    if (record.has("manifests")) {
      decision(record);
    }
  }

  private static void position(ObjectNode position) {
    JsonNode ledger = take(position, "ledger");
    JsonNode offsets = take(position, "offsets");
    JsonNode cursor = take(position, "cursor");
    position.set("stateFiles", ledger);
    if (offsets.isObject()) {
      position.put("kind", "offsets").put("started", true).set("progress", offsets);
    } else if (cursor.hasNonNull("seen") && !cursor.hasNonNull("seenAt")) {
      position.put("kind", "version").put("started", false).set("progress", cursor.get("seen"));
    } else if (cursor.isObject()) {
      position
          .put("kind", "cursor")
          .put("started", cursor.hasNonNull("read"))
          .set("progress", cursor);
    } else {
      position.put("kind", "ledger").put("started", !ledger.isEmpty());
    }
  }

  private static void plan(ObjectNode plan) {
    ObjectNode inputs = plan.putObject("inputs");
    take(plan, "slices")
        .properties()
        .forEach(
            it ->
                inputs
                    .putObject(it.getKey())
                    .put("hasRows", !it.getValue().path("files").isEmpty())
                    .set("value", it.getValue()));
    take(plan, "ranges")
        .properties()
        .forEach(
            it ->
                inputs
                    .putObject(it.getKey())
                    .put("hasRows", !it.getValue().isEmpty())
                    .putObject("value")
                    .set("ranges", it.getValue()));
    // The span of no rows goes through the empty text.
    take(plan, "spans")
        .properties()
        .forEach(
            it ->
                inputs
                    .putObject(it.getKey())
                    .put("hasRows", !"".equals(it.getValue().path("through").textValue()))
                    .set("value", it.getValue()));
  }

  private static void decision(ObjectNode decision) {
    ArrayNode outputs = decision.putArray("outputs");
    take(decision, "manifests")
        .forEach(manifest -> output(outputs, manifest.has("table") ? "table" : "files", manifest));
    take(decision, "deliveries").forEach(delivery -> output(outputs, "server", delivery));
  }

  private static void output(ArrayNode outputs, String kind, JsonNode staged) {
    outputs
        .addObject()
        .put("name", staged.path("name").asText())
        .put("kind", kind)
        .set("value", staged);
  }

  private static JsonNode take(ObjectNode record, String field) {
    JsonNode value = record.path(field);
    record.remove(field);
    return value;
  }
}
