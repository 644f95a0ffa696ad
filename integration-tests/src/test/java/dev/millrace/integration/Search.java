package dev.millrace.integration;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.millrace.testing.ChildProcess;
import dev.millrace.testing.DatabaseServer;
import dev.millrace.testing.InOutside;
import dev.millrace.testing.Project;
import dev.millrace.testing.World;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A real OpenSearch node, which all tests of a JVM share. It starts when it is first asked for. */
final class Search {
  private static final HttpClient CLIENT = HttpClient.newHttpClient();
  private static String url;

  private Search() {}

  static synchronized String url() {
    if (url == null) {
      url = World.io(Search::start);
    }
    return url;
  }

  static HttpResponse<String> send(String method, String path, String body) {
    return World.io(
        () ->
            CLIENT.send(
                HttpRequest.newBuilder(URI.create(url() + path))
                    .header("Content-Type", "application/json")
                    .method(method, HttpRequest.BodyPublishers.ofString(body))
                    .build(),
                HttpResponse.BodyHandlers.ofString()));
  }

  static JsonNode get(String path) {
    HttpResponse<String> answer = send("GET", path, "");
    assertThat(answer.statusCode()).as(answer.body()).isEqualTo(200);
    return World.io(() -> InOutside.JSON.readTree(answer.body()));
  }

  static List<JsonNode> documents(String index) {
    return get("/" + index + "/_search?size=10000").at("/hits/hits").findValues("_source");
  }

  static List<String> indices(String pattern) {
    return get("/_cat/indices/" + pattern + "?format=json").findValuesAsText("index");
  }

  private static String start() throws IOException {
    Project home =
        new Project(Files.createTempDirectory(Path.of("target").toAbsolutePath(), "opensearch"));
    Path sources = Project.ROOT.resolve("integration-tests/src/test/resources/opensearch");
    ChildProcess.maven(
        home,
        "-f",
        sources + "/pom.xml",
        "dependency:build-classpath",
        "-Dmdep.outputFile=" + home.folder + "/classpath");
    int port = DatabaseServer.freePort();
    ChildProcess node =
        new ChildProcess(
                home,
                Map.of(),
                List.of(
                    System.getProperty("java.home") + "/bin/java",
                    "-Xmx768m",
                    "-XX:TieredStopAtLevel=1",
                    "-XX:+UseSerialGC",
                    "-cp",
                    Files.readString(home.folder.resolve("classpath")),
                    sources + "/SearchNode.java",
                    "" + port,
                    "" + DatabaseServer.freePort()))
            .awaitOutput("Serving");
    Runtime.getRuntime().addShutdownHook(new Thread(node::close));
    return "http://127.0.0.1:" + port;
  }
}
