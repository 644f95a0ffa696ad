package dev.millrace.integration;

import static dev.millrace.testing.DirectOutput.owner;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.connectors.delta.Deltas;
import dev.millrace.testing.DirectOutput;
import dev.millrace.testing.InProject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.Test;

/** Which runs a Delta table says that it holds. */
class DeltaMarksIT extends InProject {
  @Test
  void folderThatIsCopiedBackOrDeletedShowsWhatItHas() throws IOException {
    sql("create table @ (id int) using delta tblproperties (delta.checkpointInterval = 2)");
    DirectOutput output = output("w").publish(1, "select 1 id");
    Path backup = project.folder.resolve("backup");
    PathUtils.copyDirectory(table(), backup);
    assertThat(output.publish(2, "select 2 id").surviving()).isEqualTo(2);

    PathUtils.deleteDirectory(table());
    PathUtils.copyDirectory(backup, table());
    assertThat(output.surviving()).isEqualTo(1);
    assertThat(output.publish(3, "select 3 id").surviving()).isEqualTo(3);
    assertThat(sql("select * from @")).containsExactlyInAnyOrder("1", "3");

    PathUtils.deleteDirectory(table());
    assertThat(output.surviving()).isZero();
    assertThat(output.publish(4, "select 4 id").surviving()).isEqualTo(4);
  }

  @Test
  void restoreUndoesTheMarksAfterItsVersionOrTime() throws IOException {
    DirectOutput output = output("w").publish(1, "select 1 id").publish(2, "select 2 id");
    sql("optimize @");
    sql("delete from @ where id = 1");
    assertThat(output.surviving()).isEqualTo(2);

    sql("restore table @ to version as of 1");
    assertThat(output.surviving()).isEqualTo(1);
    sql("restore table @ to version as of 3");
    assertThat(output.surviving()).isEqualTo(2);
    Instant between = Instant.now().minus(Duration.ofDays(2));
    Files.setLastModifiedTime(commit(0), FileTime.from(between.minus(Duration.ofDays(2))));
    sql("restore table @ to timestamp as of '%s'".formatted(between));
    assertThat(output.owners()).isEmpty();

    assertThat(output.publish(3, "select 3 id").surviving()).isEqualTo(3);
  }

  @Test
  void replacedTableHasNoMark() {
    DirectOutput output = output("w").publish(1, "select 1 id");
    sql("replace table @ (id int) using delta");
    assertThat(output.surviving()).isZero();
    assertThat(output.publish(2, "select 2 id").surviving()).isEqualTo(2);
  }

  @Test
  void markOutlivesTheRetentionOfItsCommit() throws IOException {
    DirectOutput output = output("w").publish(1, "select 1 id");
    sql("alter table @ set tblproperties (delta.checkpointInterval = 1)");
    sql("insert into @ values (9)");
    Files.delete(commit(0));
    Files.delete(commit(1));

    assertThat(output.surviving()).isEqualTo(1);
  }

  @Test
  void renamedOutputTakesTheMarkAndChangesNoRow() {
    output("old").publish(4, "select 1 id");

    DirectOutput renamed =
        new DirectOutput(project, "w", "format = delta, path = @/out, mode = replace")
            .takeMarkOf("old");

    assertThat(renamed.owners()).isEqualTo(Map.of(owner("old"), 4L, owner("w"), 4L));
    assertThat(sql("select * from @")).containsExactly("1");
  }

  private DirectOutput output(String workflow) {
    return new DirectOutput(project, workflow, "format = delta, path = @/out");
  }

  private Path table() {
    return project.folder.resolve("out");
  }

  private Path commit(int version) {
    return table().resolve("_delta_log/%020d.json".formatted(version));
  }

  private List<String> sql(String statement) {
    return Deltas.sql(table(), statement);
  }
}
