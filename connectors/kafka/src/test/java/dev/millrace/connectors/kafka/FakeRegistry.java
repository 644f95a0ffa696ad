package dev.millrace.connectors.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/**
 * The four calls of a schema registry that Millrace makes, as Confluent's API reference has them.
 */
final class FakeRegistry implements AutoCloseable {
  static final String LOGIN = "reader:s3same";
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Pattern SUBJECT =
      Pattern.compile("/subjects/([^/]+)(/versions(?:/(\\w+))?)?");

  volatile int outage;
  private final HttpServer server =
      HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
  private final List<ObjectNode> schemas = new CopyOnWriteArrayList<>();

  private record Answer(int status, JsonNode body) {
    static Answer error(int code) {
      return new Answer(
          Integer.parseInt(Integer.toString(code).substring(0, 3)),
          JSON.createObjectNode().put("error_code", code).put("message", "error " + code));
    }
  }

  FakeRegistry() throws IOException {
    server.createContext("/", this::serve);
    server.start();
  }

  /** The keys that name it in a source or output. */
  String settings() {
    return "valueFormat = avro, kafka { schema.registry.url = \"http://127.0.0.1:%s/\", basic.auth.user.info = \"%s\" }"
        .formatted(server.getAddress().getPort(), LOGIN);
  }

  /** Returns the id. Each reference is a subject, at version 1. */
  int register(String subject, String schema, String... references) {
    ObjectNode entry =
        JSON.createObjectNode()
            .put("subject", subject)
            .put("id", schemas.size() + 1)
            .put("version", versions(subject).size() + 1)
            .put("schema", schema);
    for (String reference : references) {
      entry
          .withArray("references")
          .addObject()
          .put("name", reference)
          .put("subject", reference)
          .put("version", 1);
    }
    schemas.add(entry);
    return schemas.size();
  }

  List<ObjectNode> versions(String subject) {
    return schemas.stream().filter(entry -> entry.get("subject").asText().equals(subject)).toList();
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private void serve(HttpExchange exchange) throws IOException {
    Answer answer = answer(exchange);
    byte[] body = answer.body().toString().getBytes(UTF_8);
    exchange.getResponseHeaders().add("Content-Type", "application/vnd.schemaregistry.v1+json");
    exchange.sendResponseHeaders(answer.status(), body.length);
    exchange.getResponseBody().write(body);
    exchange.close();
  }

  private Answer answer(HttpExchange exchange) throws IOException {
    String path = exchange.getRequestURI().getPath();
    if (!("Basic " + Base64.getEncoder().encodeToString(LOGIN.getBytes(UTF_8)))
        .equals(exchange.getRequestHeaders().getFirst("Authorization"))) {
      return Answer.error(401);
    }
    if (outage != 0) {
      return Answer.error(outage);
    }
    Matcher subject = SUBJECT.matcher(path);
    if (!subject.matches()) {
      int id = Integer.parseInt(StringUtils.substringAfter(path, "/schemas/ids/"));
      return id < 1 || id > schemas.size()
          ? Answer.error(40403)
          : new Answer(200, schemas.get(id - 1).deepCopy().retain("schema", "references"));
    }
    List<ObjectNode> versions = versions(subject.group(1));
    if (exchange.getRequestMethod().equals("GET")) {
      int version =
          subject.group(3).equals("latest") ? versions.size() : Integer.parseInt(subject.group(3));
      return versions.isEmpty() ? Answer.error(40401) : new Answer(200, versions.get(version - 1));
    }
    String schema = JSON.readTree(exchange.getRequestBody()).get("schema").asText();
    Optional<ObjectNode> known =
        versions.stream().filter(it -> it.get("schema").asText().equals(schema)).findFirst();
    if (subject.group(2) == null) {
      return known
          .map(entry -> new Answer(200, entry))
          .orElseGet(() -> Answer.error(versions.isEmpty() ? 40401 : 40403));
    }
    int id =
        known
            .map(entry -> entry.get("id").asInt())
            .orElseGet(() -> register(subject.group(1), schema));
    return new Answer(200, JSON.createObjectNode().put("id", id));
  }
}
