package dev.millrace.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.testing.Project;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A scheduler gives the same --time twice to a workflow that appends what it reads whole. */
class RepeatedRunTest extends WithTarget {
  private static final String DATED =
      "incremental = false, path = @/\"in/{{DateTime yyyy-MM-dd}}\"";

  @BeforeEach
  void deliverTwoDays() {
    project.write("in/2024-03-01/a.csv", "id\n1").write("in/2024-03-02/a.csv", "id\n2");
    configure(TargetKind.FILES, DATED, "");
  }

  @ParameterizedTest
  @EnumSource
  void sameTimeAndInputDoNothing(TargetKind kind) {
    configure(kind, DATED, "");
    runFor("2024-03-01").succeeded();
    runFor("2024-03-02").succeeded();
    project.write("in/2024-03-01/a.csv", "id\n1");

    assertThat(runFor("2024-03-01").succeeded().out()).contains("run 1 had the same time");
    assertThat(kind.rows(project)).containsExactlyInAnyOrder("1", "2");
  }

  @Test
  void otherFilesAreRefusedAndARedoReplacesThatRun() {
    runFor("2024-03-01").succeeded();
    runFor("2024-03-02").succeeded();
    project.write("in/2024-03-01/a.csv", "id\n9");

    assertThat(runFor("2024-03-01").failedWith(1)).contains("--redo --time 2024-03-01T00:00:00Z");

    project.run("--redo", "--time", "2024-03-01").succeeded();
    runFor("2024-03-01").succeeded();
    assertThat(project.rows()).containsExactlyInAnyOrder("9", "2");
  }

  @Test
  void retryWhoseDatedOutputIsGoneIsNotTakenAsDone() {
    configure(TargetKind.FILES, DATED, "path = @/\"out/{{DateTime dd}}\"");
    runFor("2024-03-01").succeeded();
    TargetKind.FILES.delete(project);

    assertThat(runFor("2024-03-01").failedWith(1))
        .contains("does not have its rows", "--redo --time");

    project.run("--redo", "--time", "2024-03-01").succeeded();
    assertThat(Project.text(project.parquet("out/01"))).containsExactly("1");
  }

  @Test
  void redoOfATimeThatNoRunHadIsRefused() {
    runFor("2024-03-01").succeeded();

    assertThat(project.run("--redo", "--time", "2024-03-02").failedWith(1))
        .contains("No completed run had the time 2024-03-02T00:00:00Z");
  }

  @Test
  void otherArgumentsMakeAnotherRun() {
    configure(TargetKind.FILES, "incremental = false, path = @/\"in/{{day}}\"", "");

    project.run("--time", "2024-03-01", "day=2024-03-01").succeeded();
    project.run("--time", "2024-03-01", "day=2024-03-02").succeeded();

    assertThat(project.rows()).containsExactlyInAnyOrder("1", "2");
  }

  @Test
  void forceAppendsAgain() {
    runFor("2024-03-01").succeeded();

    project.run("--time", "2024-03-01", "--force").succeeded();

    assertThat(project.rows()).containsExactly("1", "1");
  }

  @Test
  void incrementalSourceReadsNewFilesAtTheSameTime() {
    configure(TargetKind.FILES, "", "");
    runFor("2024-03-01").succeeded();
    deliver(3);

    runFor("2024-03-01").succeeded();

    assertThat(project.rows()).containsExactlyInAnyOrder("1", "2", "3");
  }

  private Project.Outcome runFor(String day) {
    return project.run("--time", day);
  }
}
