package dev.millrace.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.testing.Project;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** An output that replaces, where another workflow has written. */
class SharedTargetTest extends WithTarget {
  @ParameterizedTest
  @EnumSource
  void replaceIsRefusedUntilItTakesTheTargetOver(TargetKind kind) {
    runOther(kind, "");
    replacing(kind, "");

    assertThat(project.command("plan").failedWith(1)).contains("would delete the rows that");
    assertThat(project.run().failedWith(1)).contains("other", "millrace state take-over o");
    assertThat(kind.rows(project)).containsExactly("7");

    project.command("state take-over o --yes").succeeded();
    project.run().succeeded();
    assertThat(kind.rows(project)).containsExactly("1");
  }

  @ParameterizedTest
  @CsvSource({"out/sub/deep, out", "'out', 'out/id=7'"})
  void replaceIsRefusedWhereOneFolderHoldsTheOther(String other, String own) {
    runOther(TargetKind.FILES, "path = @/%s, partitionBy = id, from = t".formatted(other));

    assertThat(replacing(TargetKind.FILES, "path = @/\"" + own + "\"").run().failedWith(1))
        .contains("would delete the rows that \"other\" has written");
    assertThat(project.files("out")).hasSize(1);
  }

  @Test
  void partitionIsReplacedOnlyWhileNoOtherWorkflowHasAppendedToIt() {
    runOther(TargetKind.FILES, "partitionBy = id, from = t");
    replacing(
        TargetKind.FILES,
        "mode = replacePartitions, partitionBy = id, from = t }\n"
            + "transactions = [{ name = t, sql = \"select id, 1 as n from s\" }]\noutputs.o {");
    project.run().succeeded();
    project.run().succeeded();

    assertThat(deliver(7).run().failedWith(1)).contains("would delete the rows that \"other\"");
    assertThat(project.rows()).containsExactlyInAnyOrder("0|7", "1|1");
  }

  @Test
  void replaceIsRefusedAboveADeltaTable() {
    runOther(TargetKind.DELTA, "path = @/out/table");

    assertThat(replacing(TargetKind.FILES, "").run().failedWith(1))
        .contains("would delete files of the Delta table");
  }

  @Test
  void takeOverEndsWhenTheOtherWorkflowWritesAgain() {
    runOther(TargetKind.FILES, "");
    replacing(TargetKind.FILES, "").command("state take-over o --yes").succeeded();
    project.write("other/b.csv", "id\n8");
    as("other", "run").succeeded();

    assertThat(project.run().failedWith(1)).contains("would delete the rows that \"other\"");
  }

  private void runOther(TargetKind kind, String output) {
    configure(
            kind,
            "path = @/other",
            output
                + "\n"
                + "}\n"
                + "transactions = [{ name = t, sql = \"select id, 0 as n from s\" }]\n"
                + "outputs.o {")
        .write("other/a.csv", "id\n7");
    renameFile("w", "other");
    Project.spark();
    as("other", "run").succeeded();
  }

  private Project replacing(TargetKind kind, String output) {
    deliver(1);
    return configure(kind, "incremental = false", "mode = replace\n" + output);
  }
}
