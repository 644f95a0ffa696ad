package dev.millrace.integration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.millrace.testing.ChildProcess;
import dev.millrace.testing.OrdersExample;
import dev.millrace.testing.Project;
import dev.millrace.testing.SftpServers;
import dev.millrace.testing.ZooKeepers;
import dev.millrace.ui.WithUi;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.curator.test.TestingServer;
import org.apache.sshd.common.config.keys.PublicKeyEntry;
import org.apache.sshd.common.kex.BuiltinDHFactories;
import org.apache.sshd.server.ServerBuilder;
import org.apache.sshd.server.SshServer;
import org.junit.jupiter.api.Test;

/** The example on a real cluster of processes, with nothing but the bundle and its own jar. */
class SparkSubmitIT extends WithUi {
  private final String sparkHome = sparkHome();

  /** Skips the test if there is none, except in CI. */
  static String sparkHome() {
    String sparkHome = System.getenv("SPARK_HOME");
    String missing = "there is no SPARK_HOME; scripts/integration-tests installs one";
    assertThat(sparkHome != null || System.getenv("CI") == null).as(missing).isTrue();
    assumeTrue(sparkHome != null, missing);
    return sparkHome;
  }

  @Test
  void exampleRunsOnALocalClusterWithItsStateInZooKeeper() throws Exception {
    OrdersExample.copyInto(project);
    assertThat(submit().exitsWith(2)).contains("Set zookeeperList");

    try (TestingServer server = ZooKeepers.server()) {
      project.write(
          "local_app_mgr.conf", "zookeeperList = \"%s\"".formatted(server.getConnectString()));
      assertThat(submit().exitsWith(0)).contains("12 read   9 accepted   3 rejected");
      assertThat(submit().exitsWith(0)).contains("nothing new");
    }

    assertThat(project.parquet("out/orders").count()).isEqualTo(9);
    assertThat(project.lines("out/rejected")).hasSize(3);
    assertThat(project.folder.resolve(".millrace/local/w/state.json")).doesNotExist();
  }

  @Test
  void workOnFilesAndItsFailuresCrossToExecutorsWithKryo() throws Exception {
    IntStream.range(0, 250).forEach(i -> project.write("in/" + i + ".csv", "id\n" + i));
    project.write(
        "in/latin.csv",
        ("id\n" + "3\n".repeat(600_000) + "é").getBytes(StandardCharsets.ISO_8859_1));
    project.write("typed/_a[1].parquet", "parquet", "select * from values ('1'), ('x') t(id)");
    project.workflow(
        """
        sources.s { format = csv, path = @/in, onBadFile = hold }
        sources.t { format = parquet, path = @/typed, schema = "id int" }
        outputs.o { from = s, format = csv, path = @/out }
        """);
    try (TestingServer server = ZooKeepers.server()) {
      project.write(
          "local_app_mgr.conf",
          "zookeeperList = \"%s\", sparkConf.spark.serializer = org.apache.spark.serializer.KryoSerializer"
              .formatted(server.getConnectString()));

      assertThat(submit().exitsWith(0))
          .contains(
              "250 read   250 accepted",
              "2 read   1 accepted",
              "held in/latin.csv: line 600002 is not UTF-8");

      project.pipe("format = avro", "");
      assertThat(submit().exitsWith(2))
          .containsPattern("--packages org.apache.spark:spark-avro_2\\.1[23]:[0-9.]+");
    }
  }

  @Test
  void streamKeepsItsStateOnTheExecutorsFromOneStartToTheNext() throws Exception {
    Path example = Project.ROOT.resolve("examples/sensors");
    for (String file : List.of("in/0900.csv", "rooms.csv")) {
      project.write(file, Files.readAllBytes(example.resolve(file)));
    }
    project.write("w.conf", Files.readString(example.resolve("sensors.conf")) + "oneTime = true");
    try (TestingServer server = ZooKeepers.server()) {
      project.write(
          "local_app_mgr.conf",
          "zookeeperList = \"%s\", sparkConf.spark.sql.shuffle.partitions = 3"
              .formatted(server.getConnectString()));
      submit().exitsWith(0);
      project.write("in/1100.csv", Files.readAllBytes(example.resolve("later/1100.csv")));

      assertThat(submit().exitsWith(0)).contains("1 row dropped as late");
    }
    assertThat(project.lines("out/hourly"))
        .filteredOn(line -> line.startsWith("2024"))
        .hasSize(4)
        .contains("2024-03-01T10:00:00.000000Z,kitchen,1,23.1");
  }

  /** The key exchange is one that the relocated client has only in its classes for newer Javas. */
  @Test
  void bundleDownloadsFromAnSshServerThatOffersOnlyCurve25519() throws Exception {
    project.write("served/a.csv", "x");
    KeyPair key = KeyPairGenerator.getInstance("RSA").generateKeyPair();
    try (TestingServer state = ZooKeepers.server();
        SshServer server = SftpServers.sftp(project, key)) {
      server.setKeyExchangeFactories(
          List.of(ServerBuilder.DH2KEX.apply(BuiltinDHFactories.curve25519)));
      server.start();
      project
          .write("local_app_mgr.conf", "zookeeperList = \"%s\"".formatted(state.getConnectString()))
          .write(
              "hosts",
              "[127.0.0.1]:%d %s"
                  .formatted(server.getPort(), PublicKeyEntry.toString(key.getPublic())))
          .workflow(
              "before = [{ task = download, source = \"sftp://me@127.0.0.1:%d/a.csv\", target = @/got, knownHosts = @/hosts, password = open-sesame }]"
                  .formatted(server.getPort()));

      submit().exitsWith(0);
    }

    assertThat(project.folder.resolve("got")).hasContent("x");
  }

  private ChildProcess submit() {
    return new ChildProcess(
        project,
        Map.of("SPARK_SCALA_VERSION", "2.13"),
        List.of(
            sparkHome + "/bin/spark-submit",
            "--master",
            "local-cluster[2,1,1024]",
            "--conf",
            "spark.ui.enabled=false",
            "--class",
            "dev.millrace.ApplicationManager",
            "--jars",
            Project.ROOT + "/distribution/target/millrace-bundle.jar",
            Project.ROOT + "/examples/target/millrace-examples.jar",
            "--config",
            project.folder.toString(),
            "--workflow",
            "w"));
  }

  @Test
  void driverServesTheUiAndItsQueriesFromTheBundle() throws Exception {
    OrdersExample.copyInto(project);
    project.write("w.conf", Files.readString(project.folder.resolve("w.conf")) + "batchTime = 1h");
    try (TestingServer server = ZooKeepers.server()) {
      project.write(
          "local_app_mgr.conf",
          "zookeeperList = \"%s\", ui.port = 0".formatted(server.getConnectString()));
      try (ChildProcess driver = submit()) {
        follow(
            driver.awaitOutput("12 read").output().replaceAll("(?s).*The UI is at (\\S+).*", "$1"));

        assertThat(get("/app.js").text()).contains("import");
        assertThat(
                post(
                        "/api/workflows/w/sql",
                        Map.of("sql", "select count(*) from taxed join lake_published using (id)"))
                    .json()
                    .get("rows")
                    .toString())
            .isEqualTo("[[\"9\"]]");
      }
    }
  }
}
