package dev.millrace.importers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.testing.Project;
import dev.millrace.testing.WithKafka;
import dev.millrace.testing.Workbooks;
import java.nio.file.Files;
import java.util.Properties;
import org.junit.jupiter.api.Test;

class ImportTest extends WithKafka {
  @Test
  void fusionFileWithEveryProcessorBecomesAChainThatRuns() throws Exception {
    String url = "jdbc:h2:mem:imported;DB_CLOSE_DELAY=-1;DATABASE_TO_LOWER=TRUE";
    Project.spark()
        .sql("select * from values (1, 5), (2, 6), (3, 0) as t(id, stock)")
        .write()
        .jdbc(url, "stock", new Properties());
    project
        .write("in/2024-02/a.csv", "1;\"Ada \\\"A\\\"\"\n2;Bo\n3;Cy\n4")
        .write("fixed/a.txt", "1 red\n2 blue")
        .write("cobol/a.dat", "1OSLO2RIGA".getBytes("cp037"))
        .write(
            "towns.cpy",
            "       01 TOWN-REC.\n          05 TW-ID PIC 9.\n          05 TW-TOWN PIC X(4).")
        .write("excel/a.xlsx", Workbooks.workbook())
        .write(
            "Fusion.yaml", Files.readString(Project.ROOT.resolve("examples/imports/Fusion.yaml")));

    String said =
        Project.cli("import", project.folder + "/Fusion.yaml", "--out", project.folder + "/conf")
            .succeeded()
            .out();
    assertThat(said).contains("--workflow Fusion_1,Fusion_2,Fusion", "Fusion.yaml:");
    Project.cli(
            "--config",
            project.folder + "/conf",
            "--workflow",
            "Fusion_1,Fusion_2,Fusion",
            "--time",
            "2024-03-15T00:00Z",
            "home=" + project.folder,
            "database=" + url,
            "brokers=" + KAFKA.servers(),
            "topic=" + in)
        .succeeded();

    assertThat(project.lines("report"))
        .containsExactly("1|\"Ada \\\"A\\\"\"|red|OSLO|secret-a|5|3");
    assertThat(project.files("archive"))
        .singleElement()
        .asString()
        .contains("toorc-1-")
        .endsWith(".orc");
    assertThat(Project.text(Project.spark().read().jdbc(url, "loads", new Properties())))
        .containsExactly("3");
  }

  @Test
  void whatCannotBeExpressedIsRefusedByKeyAndLineAndNothingIsWritten() {
    assertThat(
            refusal(
                """
                a:
                  __class: spark.reader.CsvReader
                  path: $(Random 3)
                  colour: red
                b:
                  __class: spark.ScalaFunction
                  scala: 1
                c:
                  __class: spark.writer.OrcWriter
                  table: none
                  path: out
                  onSuccess:
                    - __class: ext.SshExec
                """))
        .contains(
            "x.yml:3: path: only the commands",
            "x.yml:4: colour:",
            "x.yml:5: b: Scala",
            "x.yml:10: table:",
            "x.yml:13: onSuccess:",
            "x.yml:1: a: no writer");
    assertThat(
            refusal(
                """
                variables:
                  years: [1, 2]
                load:
                  executor: remote
                  commands:
                    one:
                      command: echo {{vars.years}} {{$..x}}
                      skip_on_test_failed: true
                  mails: {}
                """))
        .contains(
            "x.yml:4: executor:",
            "x.yml:7: command: {{vars.years}} is a list",
            "{{$..x}}",
            "x.yml:8: skip_on_test_failed:",
            "x.yml:9: mails:");
    assertThat(refusal("a:\n\tb: 1")).contains("x.yml:2:", "Correct the YAML");
    assertThat(refusal("etlSets:\n  default: [{etlSet: default}]")).contains("includes itself");
    assertThat(refusal("a: &a\n  step: *a")).contains("hold itself");
  }

  @Test
  void activityThatEtlJsWouldNotRunIsAWorkflowOfItsOwnAndNoFileIsReplaced() {
    project.write(
        "x.yml",
        "\uFEFFfirst:\r\n"
            + "  commands:\r\n"
            + "    a:\r\n"
            + "      command: echo \"${HOME:+one}\"\r\n"
            + "second:\r\n"
            + "  commands:\r\n"
            + "    b:\r\n"
            + "      command: echo two\r\n");

    assertThat(importing().succeeded().out()).contains("x_second");

    assertThat(
            Project.cli("--config", project.folder + "/conf", "--workflow", "x").succeeded().out())
        .contains("one")
        .doesNotContain("two");
    assertThat(importing().failedWith(2)).contains("is there already");
  }

  @Test
  void keyThatWasPastedWithANoBreakSpaceIsNotTakenForAnotherName() {
    assertThat(
            refusal(
                "variables:\n"
                    + "  year\u00A0: 2024\n"
                    + "load:\n"
                    + "  commands:\n"
                    + "    a:\n"
                    + "      command: echo {{year}}\n"))
        .contains("x.yml:2:", "no-break space");
  }

  private String refusal(String yaml) {
    project.write("x.yml", yaml);
    String error = importing().failedWith(2);
    assertThat(project.folder.resolve("conf")).doesNotExist();
    return error;
  }

  private Project.Outcome importing() {
    return Project.cli("import", project.folder + "/x.yml", "--out", project.folder + "/conf");
  }
}
