package dev.millrace.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.testing.InProject;
import dev.millrace.testing.Transactions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Workflows in Trapezium's spelling. */
class TrapeziumTest extends InProject {
  private static final String PEOPLE =
      """
      runMode = "BATCH"
      dataSource = "HDFS"
      hdfsFileBatch = {
        batchTime = 600
        timerStartDelay = 5
        batchInfo = [{
          name = "people"
          dataDirectory = { local = "in", prod = "elsewhere", query = "/*.psv" }
          validation = {
            columns = ["name", "age", "seen"]
            datatypes = ["String", "Int", "Timestamp"]
            dateFormat = "yyyy/MM/dd HH:mm"
            delimiter = "|"
            minimumColumn = 3
            rules = { name = [maxLength(5), checkSpace], age = [maxValue(100), MINVALUE(1)] }
          }
          rejects.path = rejects
        }]
      }
      transactions = [{
        transactionName = "dev.millrace.testing.Transactions.Keep"
        inputData = [{ name = "people" }]
        persistDataName = "kept"
      }]
      """;

  @BeforeEach
  void writeAppConfig() {
    Transactions.CALLS.clear();
    project.write(
        "local_app_mgr.conf", "fileSystemPrefix = \"file://%s/\"".formatted(project.folder));
  }

  @Test
  void validationBlockGivesTypesRulesAndRejects() {
    String bad = "Methuselah|969|2024/01/02 03:04\n".repeat(20);
    project
        .workflow(PEOPLE)
        .write("in/skipped.txt", "x")
        .write("in/a.psv", "# name|age|seen\n Ann | 30 |2024/01/02 03:04|extra\n\nBo|4\n" + bad);

    project.run("--once").succeeded();

    assertThat(Transactions.CALLS).containsExactly("persist [Ann|30|2024-01-02 03:04:00]");
    assertThat(project.reasons())
        .hasSize(21)
        .startsWith("a.psv:4 format", "a.psv:5 age maxValue, name maxLength");
  }

  @Test
  void problemIsReportedAtTheLineWhereItWasWritten() {
    project.workflow(PEOPLE.replace("batchTime", "batchTme").replace("checkSpace", "checkSpase"));

    assertThat(project.command("run").failedWith(2))
        .contains("w.conf:4: unknown key \"batchTme\"", "w.conf:15: in source \"people\"");
  }

  @Test
  void fullDatasetIsReadInEveryRunAndIsPersistTurnsPersistingOff() {
    project.workflow(
        PEOPLE
                .replace("rejects.path", "readFullDataset = true, rejects.path")
                .replace("persistDataName", "isPersist = false, persistDataName")
            + "singleRun = true");
    project.write("in/a.psv", "Ann|30|2024/01/02 03:04").run().succeeded();

    assertThat(project.run().succeeded().out()).contains("run 2", "1 accepted");
    assertThat(Transactions.CALLS).isEmpty();
  }
}
