package dev.millrace.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * A database server of Debian's that runs for one test class, on loopback, in a folder of its own.
 */
final class DatabaseServer implements BeforeAllCallback, AfterAllCallback {
  static final String PASSWORD = "s3cr3t-of-the-test";

  private static final boolean ROOT = System.getProperty("user.name").equals("root");

  private final boolean postgres;
  private Path folder;
  private Launched process;
  private String url;

  private DatabaseServer(boolean postgres) {
    this.postgres = postgres;
  }

  static DatabaseServer postgres() {
    return new DatabaseServer(true);
  }

  static DatabaseServer mariaDb() {
    return new DatabaseServer(false);
  }

  String url() {
    return url;
  }

  @Override
  public void beforeAll(ExtensionContext context) throws IOException {
    folder = Files.createTempDirectory("database");
    if (postgres) {
      startPostgres();
    } else {
      startMariaDb();
    }
  }

  @Override
  public void afterAll(ExtensionContext context) throws IOException {
    if (process != null) {
      process.signal("TERM").exitsWith(0);
    }
    PathUtils.deleteDirectory(folder);
  }

  private void startPostgres() throws IOException {
    Path versions = Path.of("/usr/lib/postgresql");
    require(versions);
    String bin;
    try (Stream<Path> all = Files.list(versions)) {
      bin = all.max(Comparator.naturalOrder()).orElseThrow() + "/bin/";
    }
    int port = freePort();
    Project home = new Project(folder).write("password", PASSWORD);
    // It refuses to run as root.
    String as = ROOT ? "setpriv --reuid postgres --regid postgres --clear-groups " : "";
    String script =
        (ROOT ? "chown -R postgres . && " : "")
            + "%1$s%2$sinitdb -D data -U mill -A scram-sha-256 --pwfile password -E UTF8 --locale C --no-sync && exec %1$s%2$spostgres -D data -h 127.0.0.1 -p %3$s -k '' -c fsync=off -c timezone=Asia/Tokyo"
                .formatted(as, bin, port);
    ready(
        new Launched(home, Map.of(), List.of("bash", "-c", script)),
        "jdbc:postgresql://127.0.0.1:" + port + "/postgres");
  }

  private void startMariaDb() throws IOException {
    require(Path.of("/usr/sbin/mariadbd"));
    int port = freePort();
    Project home =
        new Project(folder)
            .write(
                "init.sql",
                "CREATE DATABASE mill;\nGRANT ALL ON *.* TO mill@'127.0.0.1' IDENTIFIED BY '%s';\n"
                    .formatted(PASSWORD));
    String common =
        "--no-defaults --datadir=$PWD/data --skip-name-resolve --user="
            + System.getProperty("user.name");
    // The default of old servers, with which they cut a value to fit.
    String script =
        "mariadb-install-db %1$s --skip-test-db && exec /usr/sbin/mariadbd %1$s --bind-address=127.0.0.1 --port=%2$s --socket=$PWD/socket --init-file=$PWD/init.sql --sql-mode= --default-time-zone=+09:00"
            .formatted(common, port);
    ready(
        new Launched(home, Map.of(), List.of("bash", "-c", script)),
        "jdbc:mariadb://127.0.0.1:" + port + "/mill");
  }

  private void ready(Launched started, String address) {
    process = started;
    url = address;
    await()
        .atMost(Launched.PATIENCE)
        .failFast(() -> assertThat(process.isAlive()).as(process.output()).isTrue())
        .ignoreExceptions()
        .until(
            () -> {
              try (Connection connection = DriverManager.getConnection(url, "mill", PASSWORD)) {
                return connection.isValid(0);
              }
            });
  }

  private static void require(Path installed) {
    assumeTrue(
        System.getenv("CI") != null || Files.exists(installed), installed + " is not installed");
  }

  static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }
}
