package dev.millrace.integration;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.millrace.internal.files.FolderCommitMarker;
import dev.millrace.internal.files.Ledger;
import dev.millrace.internal.run.RunDecision;
import dev.millrace.internal.run.RunPlan;
import dev.millrace.internal.state.CurrentRun;
import dev.millrace.internal.state.RunHistory;
import dev.millrace.internal.state.VersionedJson;
import dev.millrace.internal.state.WorkflowState;
import dev.millrace.testing.InProject;
import dev.millrace.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A project as format version 1 stored it: one run done, and a second decided and half published.
 * Every release must be able to go on from there.
 */
class StoredFormatTest extends InProject {
  private static final Path STORED =
      Project.ROOT.resolve("integration-tests/src/test/resources/format-1");
  private static final Map<String, Class<?>> KINDS =
      Map.of(
          ".*/state\\.json", WorkflowState.class,
          ".*/e[0-9]+-ledger-.*", Ledger.Segment.class,
          ".*/e[0-9]+-plan-.*", RunPlan.class,
          ".*/e[0-9]+-decision-.*", RunDecision.class,
          ".*/history/.*", RunHistory.Entry.class,
          ".*\\.(begin|done)", FolderCommitMarker.class);

  @ParameterizedTest
  @ValueSource(strings = {"format-1", "format-3"})
  void storedRunIsCompletedAndNothingIsReadAgain(String version) throws IOException {
    copy(STORED.resolveSibling(version));

    assertThat(project.command("status", "--runs").succeeded().out())
        .contains("decided", "2 rows read, 1 rejected", "id: not an int");
    project.write("in/3.csv", "id,day\n4,b");

    project.run().succeeded();
    assertThat(project.run("--workflow", "up").succeeded().out())
        .contains("w  run 3", "1 file   1 read");

    assertThat(project.lines("out"))
        .containsExactlyInAnyOrder("{\"id\":1}", "{\"id\":2}", "{\"id\":3}", "{\"id\":4}");
    assertThat(project.lines("last")).containsExactly("{\"id\":4,\"day\":\"b\"}");
    assertThat(project.lines("state/local/w/rejects/s")).hasSize(2);
  }

  /** Version 2 is stored after one run and a rename. */
  @Test
  void formatTwoKnowsItsOutputsAndItsOldName() throws IOException {
    copy(STORED.resolveSibling("format-2"));
    PathUtils.deleteDirectory(project.folder.resolve("out"));

    project.command("backfill --missing o --yes").succeeded();
    project.write("in/2.csv", "id\n2").run().succeeded();

    assertThat(project.lines("out")).containsExactlyInAnyOrder("{\"id\":1}", "{\"id\":2}");
    project.write("old.conf", Files.readString(project.folder.resolve("w.conf")));
    assertThat(project.run("--workflow", "old").failedWith(1)).contains("was renamed to \"w\"");
  }

  /** Version 3 holds the same project as version 1. */
  @ParameterizedTest
  @ValueSource(strings = {"format-1", "format-3"})
  void everyKindOfRecordIsReadWhole(String version) throws IOException {
    Path stored = STORED.resolveSibling(version);
    for (Map.Entry<String, Class<?>> kind : KINDS.entrySet()) {
      List<Path> files =
          storedFiles(stored).stream()
              .filter(file -> file.toString().matches(kind.getKey()))
              .toList();
      assertThat(files).as(kind.getKey()).isNotEmpty();
      for (Path file : files) {
        Object record =
            VersionedJson.parse(Files.readAllBytes(file), kind.getValue(), file.toString());
        Path today = STORED.resolveSibling("format-3").resolve(stored.relativize(file));

        assertThat(new ObjectMapper().readTree(VersionedJson.bytes(record)))
            .isEqualTo(new ObjectMapper().readTree(today.toFile()));
      }
    }
  }

  @ParameterizedTest
  @CsvSource({
    "planned, PLANNED",
    "aborted, ABORTED",
    "rolledBack, ROLLED_BACK",
    "decided, DECIDED"
  })
  void everyPhaseKeepsItsStoredName(String stored, CurrentRun.Phase phase) throws IOException {
    String record =
        Files.readString(STORED.resolve("state/local/w/state.json"))
            .replace("\"decided\"", "\"" + stored + "\"");

    assertThat(
            VersionedJson.parse(record.getBytes(UTF_8), WorkflowState.class, "the record")
                .current()
                .phase())
        .isEqualTo(phase);
  }

  @Test
  void rejectsAreStillWrittenAsTheyWereStored() throws IOException {
    project
        .pipe("format = csv, schema = \"id int, day string\"", "")
        .write("in/1.csv", Files.readString(STORED.resolve("in/1.csv")))
        .run()
        .succeeded();

    assertThat(new Project(STORED).lines("state/local/w/rejects/s"))
        .containsAll(project.lines("rejects"))
        .isNotEmpty();
    assertThat(project.lines("rejects")).hasSize(1);
  }

  private void copy(Path stored) throws IOException {
    for (Path file : storedFiles(stored)) {
      project.write(
          stored.relativize(file).toString(),
          Files.readString(file).replace("/PROJECT", project.folder.toString()));
    }
  }

  private static List<Path> storedFiles(Path stored) throws IOException {
    try (Stream<Path> all = Files.walk(stored)) {
      return all.filter(Files::isRegularFile).toList();
    }
  }
}
