package dev.millrace.internal.files;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.internal.config.WorkflowConfig;
import dev.millrace.testing.InWorld;
import dev.millrace.testing.World;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which of the files in a source's folder are data. */
class FileListingTest extends InWorld {
  @Test
  void metadataAndScratchFilesOfOtherToolsAreNoData() {
    Stream.of(
            "_delta_log/00000000000000000000.json",
            "_spark_metadata/0",
            "_metadata",
            "_common_metadata",
            "_committed_42",
            "_started_42",
            "day=1/_tmp.000000_0",
            "_tmp.day=1/000000_0",
            "_task_tmp.-ext-10002/000000_0",
            "-ext-10000/000000_0",
            "_SCRATCH0.51/day=1/x",
            "_impala_insert_staging/x/y",
            "__magic_job-1/x",
            "b.csv.filepart")
        .forEach(name -> world.deliver(name, name));
    world.deliver("a.csv", "1");
    world.deliver("_orders.csv", "2");
    world.deliver("_started_on=monday/a.csv", "3");

    world.run(world.config(World.WORKFLOW, ""));

    assertThat(lake()).containsExactlyInAnyOrder("1", "2", "3");
    assertThat(world.rows("w/snapshot")).containsExactlyInAnyOrder("1", "2", "3");
  }

  @ParameterizedTest
  @CsvSource({
    "t/_delta_log/0.json, t/day=1/a.parquet, in, a Delta table",
    "t/_delta_log/0.json, t/day=1/a.parquet, in/t/day=1, a Delta table",
    "t/_delta_log/0.json, t/day=1/a.parquet, in/t/*/*.parquet, a Delta table",
    "t/metadata/v1.metadata.json, t/data/a.orc, in/t, an Iceberg table",
    "t/metadata/v1.metadata.json, t/data/a.orc, in/t/data, an Iceberg table",
    "t/.hoodie/hoodie.properties, t/2024/01/a.parquet, in/t/2024, a Hudi table",
    "t/base_0000002/bucket_00000, t/delta_0000001_0000001_0000/bucket_00000, in, Hive table"
  })
  void dataFilesOfATableAreRefused(String log, String data, String path, String table) {
    world.deliver(log, "log");
    world.deliver(data, "1");

    assertThat(world.run(reading(path)).error()).contains("as plain files", table);
    assertThat(lake()).isEmpty();
  }

  @Test
  void filesBesideATableAndInAFolderNamedMetadataAreData() {
    world.deliver("t/_delta_log/0.json", "log");
    world.deliver("t/a.parquet", "old");
    world.deliver("raw/a.parquet", "1");
    world.deliver("raw/metadata/b.json", "2");

    world.run(reading("in/r*"));

    assertThat(lake()).containsExactlyInAnyOrder("1", "2");
  }

  @Test
  void fileOfADatabricksJobIsReadOnceTheJobHasCommittedAndNotOnceItIsOverwritten() {
    WorkflowConfig config = world.config(World.WORKFLOW, "");
    world.deliver("part-00000-tid-1-a.csv", "1");
    world.deliver("_committed_1", "{\"added\":[\"part-00000-tid-1-a.csv\"],\"removed\":[]}");
    world.deliver("_started_2");
    world.deliver("part-00000-tid-2-b.csv", "2");
    assertThat(world.run(config).notes()).singleElement().asString().contains("not committed");
    assertThat(world.rows("w/snapshot")).containsExactly("1");

    world.deliver(
        "_committed_2",
        "{\"added\":[\"part-00000-tid-2-b.csv\"],\"removed\":[\"part-00000-tid-1-a.csv\"]}");
    world.run(config);

    assertThat(world.rows("w/snapshot")).containsExactly("2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"caf%E9/a.csv", "x/caf%E9.csv"})
  @EnabledOnOs(value = OS.LINUX, disabledReason = "Other systems refuse such a name")
  void nameThatIsNotUtf8FailsTheRunUnlessThePathLeavesItOut(String escaped) throws IOException {
    world.deliver("b.csv", "1");
    Path file = Path.of(URI.create(world.root.toUri() + "in/" + escaped));
    Files.createDirectories(file.getParent());
    Files.writeString(file, "2");
    String path = "sources.fresh.path = \"" + world.root + "/in%s\"";

    assertThat(world.run(config(path.formatted(""))).error()).contains("caf", "is not UTF-8");
    assertThat(lake()).isEmpty();

    world.run(config(path.formatted("/*.csv")));
    assertThat(lake()).containsExactly("1");
  }

  private WorkflowConfig reading(String path) {
    return config("sources.fresh.path = \"faulty://%s/%s\"".formatted(world.root, path));
  }
}
