package dev.millrace.benchmarks;

import dev.millrace.Millrace;
import dev.millrace.RunListener;
import dev.millrace.RunReport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.apache.commons.io.file.PathUtils;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.retry.RetryOneTime;
import org.apache.curator.test.InstanceSpec;
import org.apache.curator.test.TestingServer;
import org.apache.spark.sql.SparkSession;

/** A temporary config folder, with a ZooKeeper server of its own on loopback. */
final class BenchmarkProject implements AutoCloseable {
  private final Path folder = Files.createTempDirectory("millrace-benchmark");
  private final TestingServer server =
      new TestingServer(
          new InstanceSpec(
              null,
              -1,
              -1,
              -1,
              true,
              -1,
              -1,
              -1,
              Map.of("clientPortAddress", "127.0.0.1"),
              "127.0.0.1"),
          true);

  BenchmarkProject() throws Exception {
    Files.writeString(
        folder.resolve("local_app_mgr.conf"),
        "zookeeperList = \"" + server.getConnectString() + "\"");
  }

  /** Delivers a CSV file with a good row and a bad one, into one of a hundred folders. */
  void deliver(String workflow, int number) throws IOException {
    Path file = folder.resolve("%s/in/%s/%s.csv".formatted(workflow, number % 100, number));
    Files.createDirectories(file.getParent());
    Files.writeString(file, "id,note\n" + number + ",good\nx,bad\n");
  }

  /** Runs a workflow back to back, as one long-lived driver, until the handler says to stop. */
  void drive(String workflow, Predicate<RunReport> goOn) throws IOException {
    Files.writeString(
        folder.resolve(workflow + ".conf"),
        """
        batchTime = 1ms
        sources.s { format = csv, path = "%1$s/in", schema = "id long, note string", settleTime = 0, maxRejected = 100%% }
        transactions = [{ name = t, sql = "select id, upper(note) note, {{run.id}} run from s" }]
        outputs.a { from = t, format = parquet, path = "%1$s/a" }
        outputs.b { from = t, format = json, path = "%1$s/b", mode = replace, latestOnly = true }
        """
            .formatted(folder.resolve(workflow)));
    CompletableFuture<Millrace> driver = new CompletableFuture<>();
    RunListener listener =
        new RunListener() {
          @Override
          public void finished(RunReport report) {
            if (report.error() != null || !goOn.test(report)) {
              driver.join().stop();
            }
          }
        };
    try (Millrace millrace =
        Millrace.builder()
            .configDir(folder)
            .environment("local")
            .workflows(workflow)
            .listener(listener)
            .load()) {
      driver.complete(millrace);
      String error = millrace.run().get(0).error();
      if (error != null) {
        throw new IllegalStateException(error);
      }
    }
  }

  Path folder() {
    return folder;
  }

  /** A folder without the app config, where workflows have the default settings. */
  Path scratch() throws IOException {
    return Files.createDirectories(folder.resolve("scratch"));
  }

  /** Runs a workflow as with {@code --once}. */
  void runOnce(String workflow, String hocon, SparkSession spark) throws IOException {
    Files.writeString(folder.resolve(workflow + ".conf"), hocon);
    try (Millrace millrace =
        Millrace.builder()
            .configDir(folder)
            .environment("local")
            .workflows(workflow)
            .spark(spark)
            .load()) {
      String error = millrace.runOnce().error();
      if (error != null) {
        throw new IllegalStateException(error);
      }
    }
  }

  /** The size in bytes of the largest node. */
  int largestNode() throws Exception {
    try (CuratorFramework client =
        CuratorFrameworkFactory.newClient(server.getConnectString(), new RetryOneTime(100))) {
      client.start();
      return largestNode(client, "/millrace");
    }
  }

  @Override
  public void close() throws IOException {
    server.close();
    PathUtils.deleteDirectory(folder);
  }

  private static int largestNode(CuratorFramework client, String path) throws Exception {
    int largest = client.checkExists().forPath(path).getDataLength();
    for (String child : client.getChildren().forPath(path)) {
      largest = Math.max(largest, largestNode(client, path + "/" + child));
    }
    return largest;
  }
}
