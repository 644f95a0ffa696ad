package dev.millrace.integration;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.millrace.testing.DatabaseServer;
import dev.millrace.testing.InOutside;
import dev.millrace.testing.Project;
import dev.millrace.testing.WithGraph;
import dev.millrace.testing.World;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Gen3's own test graphs must give Gen3's own documents. */
class OutsideGraphIT extends InOutside {
  @RegisterExtension static final DatabaseServer POSTGRES = DatabaseServer.postgres();

  private static final Map<String, Map<String, String>> INDICES =
      Map.of(
          "ibdgc",
              Map.of(
                  "participant",
                  "qa-ibd",
                  "file",
                  "qa-ibd_file",
                  "supplementary_file",
                  "qa-ibd_supplementary_file",
                  "project",
                  "qa-ibd_project"),
          "midrc",
              Stream.of("case", "measurement", "annotation", "imaging_study", "data_file")
                  .collect(Collectors.toMap(type -> type, type -> "midrc_" + type)));

  @ParameterizedTest
  @CsvSource({"ibdgc, false", "midrc, false", "ibdgc, true", "midrc, true"})
  void documentsAreGen3s(String set, boolean throughServers) throws Exception {
    Path data = OUTSIDE.resolve("gen3").resolve(set);
    String source =
        throughServers
            ? "url = \"%s\", user = mill, password = %s"
                .formatted(
                    WithGraph.load(POSTGRES, data.resolve("graphs"), set), DatabaseServer.PASSWORD)
            : "dump = \"" + data + "/graphs\"";
    String outputs =
        throughServers
            ? "outputs.o { from = g, format = elasticsearch, url = \"" + Search.url() + "\" }"
            : INDICES.get(set).keySet().stream()
                .map("outputs.%1$s { from = g_%1$s, format = json, path = @/%1$s }"::formatted)
                .collect(joining("\n"));

    project
        .workflow(
            "sources.g { format = graph, dictionary = \"%1$s/schema.json\", mapping = \"%1$s/etlMapping.yaml\", %2$s }\n%3$s"
                .formatted(data, source, outputs))
        .run()
        .succeeded();

    INDICES
        .get(set)
        .forEach(
            (type, index) -> {
              List<JsonNode> ours =
                  throughServers ? Search.documents(index) : parse(project.lines(type));
              List<JsonNode> theirs =
                  parse(
                      Project.spark()
                          .read()
                          .parquet(data + "/expected/" + type + ".parquet")
                          .toJSON()
                          .collectAsList());
              assertThat(ours)
                  .allMatch(it -> it.path("auth_resource_path").asText().startsWith("/programs/"));
              assertThat(cells(ours, type))
                  .as(type)
                  .containsExactlyInAnyOrderElementsOf(cells(theirs, type));
            });
  }

  private static List<JsonNode> parse(List<String> lines) {
    return lines.stream().map(line -> World.io(() -> JSON.readTree(line))).toList();
  }

  /**
   * Less what Gen3 adds later, a column that no mapping asks for, and one stale value of its own.
   */
  private static Set<String> cells(List<JsonNode> documents, String type) {
    Set<String> cells = new TreeSet<>();
    documents.forEach(
        document ->
            document.properties().stream()
                .filter(
                    cell ->
                        !cell.getValue().isNull()
                            && !cell.getKey().matches("auth_resource_path|consortium_id"))
                .filter(
                    cell ->
                        !(cell.getKey().equals("data_type")
                            && document.path("code").asText().equals("jenkins2")))
                .forEach(
                    cell ->
                        cells.add(
                            document.get("_" + type + "_id").asText()
                                + " "
                                + cell.getKey()
                                + " "
                                + plain(cell.getValue(), cell.getKey()))));
    return cells;
  }

  /** Lists have no order, and fractions have 32 bits. */
  private static String plain(JsonNode value, String name) {
    if (value.isObject()) {
      return value.properties().stream()
          .filter(it -> !it.getValue().isNull())
          .map(it -> it.getKey() + "=" + plain(it.getValue(), it.getKey()))
          .sorted()
          .toList()
          .toString();
    }
    if (value.isArray()) {
      return StreamSupport.stream(value.spliterator(), false)
          .map(item -> plain(item, name))
          .sorted()
          .toList()
          .toString();
    }
    // In one place Gen3 gives these numbers as text.
    return value.isFloatingPointNumber()
        ? "" + value.floatValue()
        : name.endsWith("covid_test") ? value.asText() : value.toString();
  }
}
