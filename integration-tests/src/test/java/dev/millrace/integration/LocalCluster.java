package dev.millrace.integration;

import dev.millrace.ApplicationManager;
import dev.millrace.ApplicationStartup;
import dev.millrace.testing.ChildProcess;
import dev.millrace.testing.Project;
import dev.millrace.testing.ZooKeepers;
import org.apache.curator.test.TestingServer;

/** A standalone Spark on loopback, whose driver and two executors are processes of their own. */
final class LocalCluster {
  private LocalCluster() {}

  /**
   * Runs the workflow "w", asserts the exit code, and returns the driver's output.
   *
   * @param taskAttempts how often Spark tries a task
   */
  static String run(
      Project project, Class<? extends ApplicationStartup> startup, int taskAttempts, int exitCode)
      throws Exception {
    SparkSubmitIT.sparkHome();
    try (TestingServer server = ZooKeepers.server()) {
      project.write(
          "local_app_mgr.conf",
          """
          zookeeperList = "%s"
          applicationStartupClass = "%s"
          sparkConf {
            spark.master = "local-cluster[2,1,1024]"
            spark.ui.enabled = false
            spark.executor.extraClassPath = "%s"
            spark.executor.extraJavaOptions = "-XX:TieredStopAtLevel=1 %s"
            spark.executorEnv.SPARK_SCALA_VERSION = "2.13"
            spark.scheduler.minRegisteredResourcesRatio = 1
            spark.cores.max = 2
            spark.task.maxFailures = %s
            spark.shuffle.io.maxRetries = 0
            spark.sql.files.maxPartitionBytes = 400
          }
          """
              .formatted(
                  server.getConnectString(),
                  startup.getName(),
                  System.getProperty("java.class.path"),
                  ChildProcess.QUIET,
                  taskAttempts));
      try (ChildProcess driver =
          ChildProcess.java(
              project, ApplicationManager.class, "--config", ".", "--workflow", "w")) {
        return driver.exitsWith(exitCode);
      }
    }
  }
}
