package dev.millrace.integration;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.millrace.testing.ChildProcess;
import dev.millrace.testing.InProject;
import dev.millrace.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The commands that only look: plan, show and status. */
class InspectionTest extends InProject {
  private static final String WORKFLOW =
      """
      batchTime = 1h
      sources.s { format = csv, path = @/in, schema = "id int, card string", mask.card = keepLast(2), rules.id = [minValue(1)] }
      sources.names { format = json, path = @/names.json, incremental = false }
      transactions = [
        { name = t, sql = "select %s from s left join names using (id)", rules.id = [notNull] }
        { name = sums, sql = "select count(*) as n from t", perRun = true }
        { name = known, sql = "select count(*) as n from names" }
      ]
      outputs.o { from = t, format = parquet, path = @/out, checks = [unique(id)] }
      outputs.sums { from = sums, format = json, path = @/sums }
      outputs.known { from = known, format = json, path = @/known }
      """;

  @BeforeEach
  void deliver() {
    Project.spark();
    project
        .workflow(WORKFLOW.formatted("id, card, name"))
        .write("in/a.csv", "id,card\n1,4111\n0,5222")
        .write("names.json", "{\"id\":1,\"name\":\"two\\nlines\"}");
  }

  @Test
  void planAndShowTellWhatARunWouldDoAndLeaveNoTrace() throws IOException {
    List<Path> before = everything();

    String plan = project.command("plan").succeeded().out();
    String shown = project.command("show", "o").succeeded().out();
    String rejected = project.command("show", "s_rejected", "--json").succeeded().out();
    project.command("status").succeeded();
    project.command("rejects").succeeded();

    assertThat(plan)
        .contains(
            "id int, card string, name string",
            "next run: 1 file",
            "from t: append to",
            "exactly once");
    assertThat(shown).contains("1     xx11     two\\nlines", "2 read   1 rejected");
    assertThat(rejected).contains("minValue", "xx22").doesNotContain("5222");
    assertThat(everything()).isEqualTo(before);
  }

  @Test
  void planFindsWrongColumnsAndTargetsTogether() {
    project.run("--once").succeeded();

    assertThat(project.workflow(WORKFLOW.formatted("id, crad")).command("plan").failedWith(1))
        .contains("crad", "`card`")
        .hasLineCount(1);
    project.workflow(
        WORKFLOW.formatted("id, 1 as card")
            + """
            outputs.sums.checks = [notNull(m)]
            outputs.db { from = s, format = jdbc, table = t, url = "jdbc:h2:mem:missing;IFEXISTS=TRUE" }
            """);
    assertThat(project.command("plan").failedWith(1))
        .contains("\"card\" was string and is now int", "names the column \"m\"", "not found");
  }

  @Test
  void showTakesTheLastRunsFilesWhenNothingWaitsAndASampleOfALargeOne() throws IOException {
    project.run("--once").succeeded();
    project.write("in/b.csv", "id,card\n7,1").run("--once").succeeded();
    assertThat(project.command("show", "s").succeeded().out())
        .contains("1 row of s", "b.csv")
        .doesNotContain("a.csv");

    project.write("in/c.csv", "id,card\n" + ("8," + "1".repeat(500) + "\n").repeat(20_000));
    JsonNode shown =
        new ObjectMapper().readTree(project.command("show", "sums", "--json").succeeded().out());
    assertThat(shown.get("rows").toString()).isEqualTo("[[\"10000\"]]");
    assertThat(shown.at("/counts/0").toString())
        .isEqualTo(
            "{\"name\":\"s\",\"kind\":\"source\",\"read\":10000,\"rejected\":0,\"reasons\":[]}");
    assertThat(shown.at("/inputs/s").asText()).isEqualTo("up to 10,000 rows of c.csv");
    assertThat(project.command("show", "sums", "--all").succeeded().out()).contains("20000");
    assertThat(project.command("show", "sum").failedWith(2)).contains("Did you mean \"sums\"?");
  }

  @Test
  void statusHasBacklogNextRunAndTheFateOfEachFile() throws IOException {
    project.run("--once").succeeded();
    project.write("in/b.csv", "id,card\n2,1").write("in/c.csv.tmp", "id").write("in/empty.csv", "");

    assertThat(project.command("status").succeeded().out())
        .contains(
            "w  behind", "next run", "once a driver runs", "s: 1 file, 11 bytes, the oldest for");
    JsonNode status =
        new ObjectMapper()
            .readTree(project.command("status", "--json", "--runs").succeeded().out())
            .get(0);
    assertThat(status.at("/backlog/0/lagSeconds").asLong()).isGreaterThanOrEqualTo(60);
    assertThat(status.at("/runs/0/report/steps").findValuesAsText("name"))
        .contains("validating s", "writing o", "checking o");
    Map.of(
            project.folder + "/in/a.csv",
            "read in run 1 of",
            "b.csv",
            "waits for the next run",
            "c.csv.tmp",
            "hidden or unfinished",
            "empty.csv",
            "it is empty",
            "../w.conf",
            "no source has such a file")
        .forEach(
            (file, answer) ->
                assertThat(project.command("status", "--why", file).succeeded().out())
                    .contains(answer)
                    .hasLineCount(1));
  }

  @Test
  void completionScriptCompletesCommandsAndOptions() {
    project.write("completion.sh", Project.cli("completion").succeeded().out());
    String script =
        "source completion.sh; COMP_WORDS=(millrace backfill --wit); COMP_LINE='millrace backfill"
            + " --wit'; COMP_CWORD=2; _complete_millrace; echo \"${COMPREPLY[@]}\" > completed";

    new ChildProcess(project, Map.of(), List.of("bash", "-c", script)).exitsWith(0);

    assertThat(project.folder.resolve("completed")).hasContent("--without");
  }

  private List<Path> everything() throws IOException {
    try (Stream<Path> all = Files.walk(project.folder)) {
      return all.sorted().toList();
    }
  }
}
