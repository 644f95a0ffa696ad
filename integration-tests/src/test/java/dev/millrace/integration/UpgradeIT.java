package dev.millrace.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.connectors.delta.Deltas;
import dev.millrace.connectors.hive.Hive;
import dev.millrace.testing.ChildProcess;
import dev.millrace.testing.Project;
import dev.millrace.testing.WithKafka;
import java.io.File;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * Today's code goes on from what the last release has stored, for every kind of source and output.
 */
class UpgradeIT extends WithKafka {

  /**
   * The plan is stored at two points, and each transaction and output has one. The decision has
   * two.
   */
  private static final int AFTER_THE_DECISION = 10;

  private final String name = "upgraded" + UUID.randomUUID().toString().replace("-", "");

  @Test
  void runThatTheReleaseDecidedIsPublishedAndNoSourceIsReadAgain() throws Exception {
    KAFKA.createTopic(in, 1);
    execute("create table source (\"id\" int)");
    project
        .write(
            "local_app_mgr.conf",
            Hive.config() + "kafkaConf.bootstrap.servers = \"" + KAFKA.servers() + "\"")
        .workflow(
            """
            sources.files { format = csv, path = @/in, schema = "id int" }
            sources.topic { format = kafka, topic = %1$s, schema = "id int" }
            sources.rows { format = jdbc, url = "%2$s", table = source, incrementalColumn = id, lag = 0 }
            transactions = [{ name = t, sql = "select id from files union all select id from topic union all select id from rows" }]
            outputs.files { from = t, format = parquet, path = @/out }
            outputs.topic { from = t, format = kafka, topic = %3$s, partitions = 1 }
            outputs.rows { from = t, format = jdbc, url = "%2$s", table = target }
            outputs.delta { from = t, format = delta, path = @/delta }
            outputs.hive { from = t, format = hive, table = %4$s }
            outputs.index { from = t, format = elasticsearch, url = "%5$s", index = %4$s }
            """
                .formatted(in, url(), out, name, Search.url()));
    deliver(0);
    runRelease(0, "dev.millrace.ApplicationManager", "--config=.", "--workflow=w");
    deliver(3);
    runRelease(9, "ReleasedDriver", String.valueOf(AFTER_THE_DECISION));
    assertThat(project.command("status").succeeded().out())
        .contains("decided; it must be published");
    assertThat(project.rows()).hasSize(3);

    deliver(6);
    project.run().succeeded();

    List<String> ids = IntStream.range(0, 9).mapToObj(String::valueOf).toList();
    assertThat(
            Map.of(
                "files", project.rows(),
                "topic", values(out).stream().map(value -> value.replaceAll("\\D", "")).toList(),
                "table",
                    Project.text(Project.spark().read().jdbc(url(), "target", new Properties())),
                "delta", Deltas.sql(project.folder.resolve("delta"), "select id from @"),
                "hive", Hive.sql("select id from " + name),
                "index",
                    Search.documents(name).stream()
                        .map(document -> document.get("id").asText())
                        .toList()))
        .allSatisfy(
            (output, rows) -> assertThat(rows).as(output).containsExactlyInAnyOrderElementsOf(ids));
    assertThat(
            project
                .command("backfill --run 1 --without topic,rows,delta,index --yes")
                .succeeded()
                .out())
        .contains("files: 0.csv", "topic: 1 offset", "rows: rows through 2");
    assertThat(project.rows()).containsExactlyInAnyOrderElementsOf(ids);
  }

  private void deliver(int first) throws Exception {
    project.write("in/" + first + ".csv", "id\n" + first);
    ids(0, first + 1, first + 2);
    execute("insert into source values (" + (first + 2) + ")");
  }

  private void runRelease(int exitCode, String... mainAndArguments) throws IOException {
    String classpath =
        LastRelease.classes()
            + File.pathSeparator
            + String.join(File.pathSeparator, LastRelease.libraries());
    List<String> command =
        new ArrayList<>(
            List.of(
                System.getProperty("java.home") + "/bin/java",
                "@" + Project.ROOT + "/config/jvm.options",
                "-Xmx1g",
                "-XX:TieredStopAtLevel=1",
                ChildProcess.QUIET));
    command.addAll(List.of(mainAndArguments));
    try (ChildProcess driver = new ChildProcess(project, Map.of("CLASSPATH", classpath), command)) {
      driver.exitsWith(exitCode);
    }
  }

  private String url() {
    return "jdbc:h2:file:" + project.folder.resolve("database");
  }

  private void execute(String sql) throws SQLException {
    try (Connection database = DriverManager.getConnection(url());
        Statement statement = database.createStatement()) {
      statement.execute(sql);
    }
  }
}
