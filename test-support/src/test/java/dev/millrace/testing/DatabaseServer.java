package dev.millrace.testing;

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
import java.sql.SQLException;
import java.sql.Statement;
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
public final class DatabaseServer implements BeforeAllCallback, AfterAllCallback, AutoCloseable {
  public static final String PASSWORD = "s3cr3t-of-the-test";

  private static final boolean ROOT = System.getProperty("user.name").equals("root");

  private final boolean postgres;
  private Path folder;
  private ChildProcess process;
  private String url;
  private int port;
  private String serve;

  private DatabaseServer(boolean postgres) {
    this.postgres = postgres;
  }

  public static DatabaseServer postgres() {
    return new DatabaseServer(true);
  }

  public static DatabaseServer mariaDb() {
    return new DatabaseServer(false);
  }

  public String url() {
    return url;
  }

  /** Starts a read replica of all that this server holds. The caller closes it. */
  public DatabaseServer replica() throws IOException, SQLException {
    DatabaseServer replica = new DatabaseServer(postgres);
    replica.start(this);
    if (!postgres) {
      try (Connection connection = replica.connect();
          Statement statement = connection.createStatement()) {
        statement.execute(
            "CHANGE MASTER TO master_host = '127.0.0.1', master_port = %s, master_user = 'mill', master_password = '%s', master_use_gtid = slave_pos"
                .formatted(port, PASSWORD));
        statement.execute("START SLAVE");
      }
    }
    return replica;
  }

  /** Stops PostgreSQL without a checkpoint, and starts it again. */
  public void crash() {
    process.signal("QUIT").exitsWith(0);
    launch(serve);
  }

  public int port() {
    return port;
  }

  public Connection connect() throws SQLException {
    return DriverManager.getConnection(url, "mill", PASSWORD);
  }

  @Override
  public void beforeAll(ExtensionContext context) throws IOException {
    start(null);
  }

  @Override
  public void afterAll(ExtensionContext context) throws IOException {
    close();
  }

  @Override
  public void close() throws IOException {
    if (process != null) {
      process.signal(postgres ? "INT" : "TERM").exitsWith(0);
    }
    PathUtils.deleteDirectory(folder);
  }

  private void start(DatabaseServer primary) throws IOException {
    folder = Files.createTempDirectory("database");
    port = freePort();
    if (postgres) {
      startPostgres(primary);
    } else {
      startMariaDb();
    }
  }

  private void startPostgres(DatabaseServer primary) throws IOException {
    Path versions = Path.of("/usr/lib/postgresql");
    require(versions);
    String bin;
    try (Stream<Path> all = Files.list(versions)) {
      bin = all.max(Comparator.naturalOrder()).orElseThrow() + "/bin/";
    }
    new Project(folder).write("password", PASSWORD);
    // It refuses to run as root.
    String run = (ROOT ? "setpriv --reuid postgres --regid postgres --clear-groups " : "") + bin;
    String create =
        primary == null
            ? "initdb -D data -U mill -A scram-sha-256 --pwfile password -E UTF8 --locale C"
            : "pg_basebackup -D data -R -c fast -d postgresql://mill:%s@127.0.0.1:%s"
                .formatted(PASSWORD, primary.port);
    url = "jdbc:postgresql://127.0.0.1:" + port + "/postgres";
    serve =
        "exec %spostgres -D data -h 127.0.0.1 -p %s -k '' -c fsync=off -c timezone=Asia/Tokyo -c wal_level=logical -c max_prepared_transactions=5 -c wal_receiver_timeout=4s -c wal_retrieve_retry_interval=200ms"
            .formatted(run, port);
    launch((ROOT ? "chown -R postgres . && " : "") + run + create + " --no-sync && " + serve);
  }

  private void startMariaDb() {
    require(Path.of("/usr/sbin/mariadbd"));
    new Project(folder)
        .write(
            "init.sql",
            "SET sql_log_bin = 0;\nCREATE DATABASE mill;\nGRANT ALL ON *.* TO mill@'127.0.0.1' IDENTIFIED BY '%s' WITH GRANT OPTION;\n"
                .formatted(PASSWORD));
    String common =
        "--no-defaults --datadir=$PWD/data --skip-name-resolve --user="
            + System.getProperty("user.name");
    url = "jdbc:mariadb://127.0.0.1:" + port + "/mill";
    // The empty sql-mode is the default of old servers, with which they cut a value to fit.
    serve =
        "TZ=America/Sao_Paulo exec /usr/sbin/mariadbd %1$s --bind-address=127.0.0.1 --port=%2$s --socket=$PWD/socket --init-file=$PWD/init.sql --sql-mode= --default-time-zone=+09:00 --log-bin=binlog --server-id=%2$s"
            .formatted(common, port);
    launch("mariadb-install-db " + common + " --skip-test-db && " + serve);
  }

  private void launch(String script) {
    process = new ChildProcess(new Project(folder), Map.of(), List.of("bash", "-c", script));
    await()
        .atMost(ChildProcess.TIMEOUT)
        .failFast(() -> assertThat(process.isAlive()).as(process.output()).isTrue())
        .ignoreExceptions()
        .until(
            () -> {
              try (Connection connection = connect()) {
                return connection.isValid(0);
              }
            });
  }

  private static void require(Path installed) {
    assumeTrue(
        System.getenv("CI") != null || Files.exists(installed), installed + " is not installed");
  }

  public static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }
}
