package dev.millrace.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.KeyStore;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** An HTTP server on loopback, which notes each request as "path authorization status". */
public final class WebServer implements AutoCloseable {
  public final List<String> requests = new CopyOnWriteArrayList<>();
  public final List<String> bodies = new CopyOnWriteArrayList<>();
  public final Map<String, byte[]> files = new ConcurrentHashMap<>();
  public final Map<String, String> redirects = new ConcurrentHashMap<>();

  private final HttpServer server;

  public WebServer() throws IOException {
    this(HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0));
  }

  public WebServer(HttpServer server) {
    this.server = server;
    server.createContext("/", this::answer);
    server.start();
  }

  /** With a new certificate for loopback, which it trusts and also writes to ca.pem. */
  public static SSLContext tls(Project project) throws Exception {
    new ChildProcess(
            project,
            Map.of(),
            List.of(
                System.getProperty("java.home") + "/bin/keytool",
                "-genkeypair",
                "-keystore",
                "keys.p12",
                "-storepass",
                "changeit",
                "-keyalg",
                "EC",
                "-dname",
                "CN=test",
                "-ext",
                "san=ip:127.0.0.1"))
        .exitsWith(0);
    KeyStore store =
        KeyStore.getInstance(project.folder.resolve("keys.p12").toFile(), "changeit".toCharArray());
    KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
    keys.init(store, "changeit".toCharArray());
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(store);
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
    project.write(
        "ca.pem",
        "-----BEGIN CERTIFICATE-----\n"
            + Base64.getMimeEncoder().encodeToString(store.getCertificate("mykey").getEncoded())
            + "\n-----END CERTIFICATE-----\n");
    return tls;
  }

  public static HttpsServer secure(SSLContext tls) throws IOException {
    HttpsServer server =
        HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setHttpsConfigurator(new HttpsConfigurator(tls));
    return server;
  }

  public String url() {
    return (server instanceof HttpsServer ? "https" : "http")
        + "://127.0.0.1:"
        + server.getAddress().getPort();
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private void answer(HttpExchange exchange) throws IOException {
    bodies.add(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
    String path = exchange.getRequestURI().getPath();
    byte[] content = files.get(path);
    String tag = "\"" + Arrays.hashCode(content) + "\"";
    int status =
        redirects.containsKey(path)
            ? 302
            : content == null
                ? 404
                : tag.equals(exchange.getRequestHeaders().getFirst("If-None-Match")) ? 304 : 200;
    requests.add(
        path + " " + exchange.getRequestHeaders().getFirst("Authorization") + " " + status);
    exchange.getResponseHeaders().set("ETag", tag);
    exchange.getResponseHeaders().set("Location", redirects.getOrDefault(path, ""));
    try (exchange) {
      // A file named so ends early.
      exchange.sendResponseHeaders(
          status, status == 200 ? content.length + (path.contains("cut") ? 9 : 0) : -1);
      if (status == 200) {
        exchange.getResponseBody().write(content);
        exchange.getResponseBody().flush();
      }
    }
  }
}
