package dev.millrace.benchmarks;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import org.apache.commons.io.file.PathUtils;

/** Debian's PostgreSQL with its default settings, on loopback and in a temporary folder. */
final class BenchmarkPostgresServer implements AutoCloseable {
  private final Path folder = Files.createTempDirectory("millrace-postgres");
  private final String password = UUID.randomUUID().toString();
  private final String control;
  private final int port;

  BenchmarkPostgresServer() throws IOException, InterruptedException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = socket.getLocalPort();
    }
    boolean root = System.getProperty("user.name").equals("root");
    // It refuses to run as root.
    control =
        (root ? "setpriv --reuid postgres --regid postgres --clear-groups " : "")
            + "$(ls -d /usr/lib/postgresql/*/bin | tail -n 1)/";
    Files.writeString(passwordFile(), password);
    shell(
        (root ? "chown -R postgres . && " : "")
            + "%1$sinitdb -D data -U mill -A scram-sha-256 --pwfile password -E UTF8 --locale C && %1$spg_ctl -D data -l log -o \"-h 127.0.0.1 -p %2$s -k ''\" start"
                .formatted(control, port));
  }

  String url() {
    return "jdbc:postgresql://127.0.0.1:" + port + "/postgres";
  }

  Path passwordFile() {
    return folder.resolve("password");
  }

  Properties login() {
    Properties login = new Properties();
    login.putAll(Map.of("user", "mill", "password", password));
    return login;
  }

  /** Runs some SQL, and gives the first value of its result, if it has one. */
  String execute(String sql) throws SQLException {
    try (Connection connection = DriverManager.getConnection(url(), login());
        Statement statement = connection.createStatement()) {
      return statement.execute(sql) && statement.getResultSet().next()
          ? statement.getResultSet().getString(1)
          : "";
    }
  }

  @Override
  public void close() throws IOException {
    try {
      shell(control + "pg_ctl -D data -m immediate stop");
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    PathUtils.deleteDirectory(folder);
  }

  private void shell(String script) throws IOException, InterruptedException {
    Process process =
        new ProcessBuilder("bash", "-c", script)
            .directory(folder.toFile())
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    if (process.waitFor() != 0) {
      throw new IOException("PostgreSQL did not start or stop. Install the package postgresql.");
    }
  }
}
