package dev.millrace.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.testing.ChildProcess;
import dev.millrace.testing.InProject;
import dev.millrace.testing.Project;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PeopleExampleIT extends InProject {
  @Test
  void twelveAreMaskedTenAreValidAndNoTitleIsAnywhereInClear() throws IOException {
    Path example = Project.ROOT.resolve("examples/people");
    for (String file : List.of("in/people.txt", "local_app_mgr.conf")) {
      project.write(file, Files.readAllBytes(example.resolve(file)));
    }
    project.write(
        "w.conf",
        Files.readString(example.resolve("people.conf"))
            + "outputs.table.options.compression = none");

    String summary =
        ChildProcess.driver(project, "-DMILLRACE_LOG_LEVEL=INFO", "--report", "report.json")
            .exitsWith(0);
    project.workflow(
        "sources.people { format = hive, table = masked_people }\n"
            + "outputs.copy { from = people, format = json, path = @/copy }");
    project.command("state move", "people", "--drop", "--yes").succeeded();
    ChildProcess.driver(project, "").exitsWith(0);

    assertThat(summary).contains("12 read   10 accepted   2 rejected");
    assertThat(project.lines("out/masked"))
        .hasSize(1 + 12)
        .contains("40112,Luca,,Apprxxxxxxxxxxxxxxx,40104");
    assertThat(project.lines("out/valid")).hasSize(1 + 10);
    assertThat(project.lines("out/invalid")).hasSize(2);
    assertThat(project.lines("out/teams")).contains("40102,4");
    assertThat(project.lines("copy")).hasSize(12);
    List<String> titles =
        Files.readAllLines(example.resolve("in/people.txt")).stream()
            .map(line -> line.substring(50, 70).strip())
            .toList();
    try (Stream<Path> all = Files.walk(project.folder)) {
      assertThat(all.filter(Files::isRegularFile).filter(file -> !file.endsWith("in/people.txt")))
          .anyMatch(file -> file.toString().endsWith(".log"))
          .noneMatch(file -> file.endsWith("derby.log"))
          .allSatisfy(
              file ->
                  assertThat(titles)
                      .as(file.toString())
                      .noneMatch(Files.readString(file, StandardCharsets.ISO_8859_1)::contains));
    }
  }
}
