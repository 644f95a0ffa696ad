package dev.millrace.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.testing.ChildProcess;
import dev.millrace.testing.DatabaseServer;
import dev.millrace.testing.InProject;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.Test;

class KerberosIT extends InProject {
  @Test
  void eachSourceAndOutputActsAsItsOwnUser() throws Exception {
    int port = DatabaseServer.freePort();
    try (ChildProcess cluster =
        ChildProcess.java(
                project, SecureCluster.class, Integer.toString(port), project.folder.toString())
            .awaitOutput("Serving")) {
      project.write(
          "local_app_mgr.conf",
          """
          fileSystemPrefix = "hdfs://localhost:%1$s"
          hadoopConf {
            fs.defaultFS = "hdfs://localhost:%1$s"
            hadoop.security.authentication = kerberos
            dfs.namenode.kerberos.principal = "hdfs/localhost@EXAMPLE.COM"
            dfs.data.transfer.protection = authentication
          }\
          """
              .formatted(port));
      String workflow =
          """
          sources.text { format = csv, path = /alice/in, settleTime = 0, %s }
          outputs.lake { from = text, format = parquet, path = "hdfs:///bob/out/{{day}}", partitionBy = kind, verifyCounts = true, %s }
          """;

      assertThat(run(workflow.formatted(as("bob"), as("bob")), 1)).contains("Permission denied");
      assertThat(run(workflow.formatted("user = alice, keytab = @/bob.keytab", as("bob")), 1))
          .contains("Cannot log in as alice");
      assertThat(run(workflow.formatted(as("alice"), as("bob")), 0))
          .contains("2 read   2 accepted");
      PathUtils.deleteDirectory(project.folder.resolve(".millrace"));
      run(
          "sources.typed { format = parquet, path = \"/bob/out/{{day}}\", %s, rejects.path = \"file:\"@/rejects }\noutputs.copy { from = typed, format = csv, path = \"file:\"@/copy }"
              .formatted(as("bob")),
          0);

      assertThat(project.lines("copy")).contains("1,a", "2,b");
      assertThat(cluster.isAlive()).isTrue();
    }
  }

  private static String as(String user) {
    return "user = %s, keytab = @/%1$s.keytab".formatted(user);
  }

  private String run(String workflow, int exit) {
    return ChildProcess.driver(
            project.workflow(workflow), "-Djava.security.krb5.conf=krb5.conf", "day=d1")
        .exitsWith(exit);
  }
}
