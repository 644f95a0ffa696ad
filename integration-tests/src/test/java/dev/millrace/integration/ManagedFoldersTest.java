package dev.millrace.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.connectors.delta.Deltas;
import dev.millrace.testing.InProject;
import dev.millrace.testing.Project;
import java.nio.file.Files;
import java.util.UUID;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.junit.jupiter.api.Test;

/** File sources on folders that Delta or a Spark stream has written. */
class ManagedFoldersTest extends InProject {
  @Test
  void parquetSourceOnADeltaTableIsRefusedByPlanAndRun() {
    Deltas.sql(project.folder.resolve("in"), "create table @ using delta as select 1 as id");
    project.pipe("format = parquet", "");

    assertThat(project.command("plan").failedWith(1)).contains("a Delta table", "format = delta");
    assertThat(project.run().failedWith(1)).contains("a Delta table", "format = delta");
    assertThat(project.files("out")).isEmpty();
  }

  @Test
  void fileThatAStreamHasNotCommittedIsNotRead() throws Exception {
    String compaction = "spark.sql.streaming.fileSink.log.compactInterval";
    var spark = Project.spark().newSession();
    spark.conf().set(compaction, "2");
    project.write("feed/1", "1").write("feed/2", "2").write("feed/3", "3");
    StreamingQuery stream =
        spark
            .readStream()
            .option("maxFilesPerTrigger", 1)
            .text(project.folder + "/feed")
            .selectExpr("value", "'x' as p")
            .writeStream()
            .format("json")
            .partitionBy("p")
            .option("checkpointLocation", project.folder + "/checkpoint")
            .start(project.folder + "/in");
    try {
      stream.processAllAvailable();
    } finally {
      stream.stop();
    }
    String orphan = "p=x/part-00000-" + UUID.nameUUIDFromBytes(new byte[0]) + ".c000.json";
    project.write("in/" + orphan, Files.readAllBytes(project.files("in").get(0)));
    String source = "format = json, incremental = false, settleTime = 0s";

    project.pipe(source, "mode = replace").run().succeeded();
    assertThat(project.rows()).containsExactlyInAnyOrder("1|x", "2|x", "3|x");
    assertThat(project.command("status", "--why", orphan).succeeded().out())
        .contains("has not committed it");

    project
        .pipe(source + ", path = @/\"in/p=x\"", "mode = replace, schemaChange = add")
        .run()
        .succeeded();
    assertThat(project.parquet("out").count()).isEqualTo(3);
  }
}
