package dev.millrace.integration;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.testing.InProject;
import dev.millrace.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OutputsTest extends InProject {
  private static final String PEOPLE =
      "format = csv, schema = \"first string, last string, day string\"";

  @ParameterizedTest
  @ValueSource(strings = {"parquet", "orc", "avro", "csv", "json"})
  void whatIsWrittenReadsBackTheSame(String format) {
    String schema = "schema = \"id int, v string, amt decimal(9,3), at timestamp, day date\"";
    project.write(
        "in/a.csv",
        "id,v,amt,at,day\n"
            + "1,\" a \",1.25,2024-01-31 01:02:03.123456,1500-01-01\n"
            + "2,\"\",,,\n"
            + "3,,,,\n"
            + "4,\"x,\"\"y\"\"\r\n"
            + "C:\\\",,,\n5,\"a\rb\",,,");
    project.pipe(
        "format = csv, " + schema,
        "format = %s, path = @/middle, verifyCounts = true, filePrefix = daily_".formatted(format));
    project.write(
        "back.conf",
        "sources.s { path = ${configDir}/middle, format = %s, %s }\noutputs.o { from = s, format = parquet, path = ${configDir}/out }"
            .formatted(format, schema));

    project.run("--workflow", "back").succeeded();

    assertThat(project.rows())
        .containsExactlyInAnyOrder(
            "1| a |1.250|2024-01-31 01:02:03.123456|1500-01-01",
            "2||null|null|null",
            "5|a\rb|null|null|null",
            "3|null|null|null|null",
            "4|x,\"y\"\r\nC:\\|null|null|null");
    assertThat(project.files("middle"))
        .isNotEmpty()
        .allMatch(file -> file.getFileName().toString().matches("daily_1-.*\\." + format));
  }

  @Test
  void csvKeepsFormulasAsTextAndLosesNoLoneNull() {
    project.write(
        "in/a.json",
        Stream.of("\"=1+1\"", "\"@x\"", "\"-2+3\"", "\"-5\"", "\"+44 (0)20 7946-0000\"", "null")
            .map(v -> "{\"v\":" + v + "}")
            .collect(joining("\n")));

    assertThat(
            project
                .pipe("format = json", "format = csv, verifyCounts = true")
                .run()
                .succeeded()
                .out())
        .contains("a spreadsheet would run them: 3");
    assertThat(project.lines("out"))
        .containsExactly("v", "'=1+1", "'@x", "'-2+3", "-5", "+44 (0)20 7946-0000", "\"\"");
  }

  @ParameterizedTest
  @ValueSource(strings = {"a date, b int, c string", "a date, b timestamp"})
  void csvRowOfNullsIsNotTakenForAnEmptyRow(String schema) {
    project
        .write("in/a.json", "{\"a\":null}")
        .pipe("format = json, schema = \"" + schema + "\"", "format = csv, path = @/middle");
    project.write(
        "back.conf",
        "sources.s { path = ${configDir}/middle, format = csv, schema = \"%s\" }\noutputs.o { from = s, format = parquet, path = ${configDir}/out }"
            .formatted(schema));

    project.run("--workflow", "back").succeeded();

    assertThat(project.rows()).singleElement().asString().matches("null(\\|null)+");
  }

  @Test
  void replacePartitionsTouchesOnlyThoseThatTheRunWrites() {
    project.pipe(
        "format = csv", "mode = replacePartitions, partitionBy = [day], latestOnly = true");
    project.write("in/1.csv", "first,last,day\nAda,Byron,d1\nOld,Row,d2").run().succeeded();

    project.write("in/2.csv", "day,last,first\nd2,Hopper,Grace\nd3,Noether,Emmy").run().succeeded();
    project.write("in/3.csv", "day,last,first\n").run().succeeded();
    project.run().succeeded();

    assertThat(project.rows())
        .containsExactlyInAnyOrder("Ada|Byron|d1", "Grace|Hopper|d2", "Emmy|Noether|d3");
  }

  @Test
  void replaceLeavesOnlyTheLatestRunInEveryPartition() {
    project.pipe(PEOPLE + ", incremental = false", "mode = replace, partitionBy = day");
    project.write("in/1.csv", "first,last,day\nAda,Byron,d1").run().succeeded();

    project.write("in/1.csv", "first,last,day\nGrace,Hopper,x.tmp").run().succeeded();
    project.run().succeeded();

    assertThat(project.rows()).containsExactly("Grace|Hopper|x.tmp");
  }

  @Test
  void replaceIsLeftAloneWhenOnlyAnotherSourceHasNews() {
    project.write("in/a.csv", "id\n1").write("other/a.csv", "id\n2");
    project.workflow(
        """
        sources { s { format = csv, path = @/in }, t { format = csv, path = @/other } }
        outputs.o { from = s, format = parquet, path = @/out, mode = replace, latestOnly = true }
        outputs.p { from = t, format = parquet, path = @/log }
        """);
    project.run().succeeded();

    project.write("other/b.csv", "id\n3").run().succeeded();

    assertThat(project.rows()).containsExactly("1");
  }

  @Test
  void whenTheSecondOutputFailsOnceBothGetTheRowsOnce() throws IOException {
    project.write("in/a.csv", "id\n1\n2").write("blocked", "a file where a folder should be");
    project.workflow(
        """
        sources.s { format = csv, path = @/in }
        transactions = [{ name = t, sql = "select id, if({{ok}} = 1, id, raise_error('disk full')) v from s" }]
        outputs.a { from = s, format = parquet, path = @/out }
        outputs.b { from = t, format = parquet, path = @/blocked }
        """);
    assertThat(project.run("ok=1").failedWith(1)).contains("blocked");
    Files.delete(project.folder.resolve("blocked"));
    assertThat(project.run("ok=0").failedWith(1)).contains("output \"b\"", "disk full");
    assertThat(project.folder.resolve("out/_millrace/staging")).isEmptyDirectory();
    assertThat(project.files("out")).isEmpty();

    project.run("ok=1").succeeded();

    assertThat(project.rows()).containsExactlyInAnyOrder("1", "2");
    assertThat(Project.text(project.parquet("blocked"))).containsExactlyInAnyOrder("1|1", "2|2");
  }

  @Test
  void coalesceAndRepartitionSetTheNumberOfFiles() {
    project.write("in/a.csv", "id\n" + "1\n".repeat(50));
    project.workflow(
        """
        sources.s { format = csv, path = @/in, repartition = 4 }
        outputs.a { from = s, format = json, path = @/four }
        outputs.b { from = s, format = json, path = @/one, coalesce = 1 }
        outputs.c { from = s, format = json, path = @/three, repartition = 3 }
        """);

    assertThat(project.run().succeeded().out().lines().filter(line -> line.contains("50 rows")))
        .hasSize(3);
    assertThat(Stream.of("four", "one", "three").map(output -> project.files(output).size()))
        .containsExactly(4, 1, 3);
  }

  @Test
  void verifyCountsRefusesFilesThatDoNotHoldTheRows() {
    project
        .write("in/a.csv", "id,v\n1,\"a\nb\"")
        .pipe("format = csv", "format = csv, verifyCounts = true, options.multiLine = false");

    assertThat(project.run().failedWith(1)).contains("was given 1 row, but its files hold 2");
    assertThat(project.files("out")).isEmpty();
  }

  @Test
  void changeThatReadersWouldMissIsRefusedBeforePublishing() {
    project.pipe("format = csv", "").write("in/a.csv", "id\n1").run().succeeded();
    project.write("in/b.csv", "id,email\n2,x");

    assertThat(project.run().failedWith(1)).contains("\"email\" is new", "schemaChange = add");
    assertThat(project.pipe("format = csv, schema = \"id int\"", "").run().failedWith(1))
        .contains("\"id\" was string and is now int");
    assertThat(
            project
                .pipe("format = csv", "schemaChange = add, partitionBy = id")
                .run()
                .failedWith(1))
        .contains("partitionBy = []");
    project.pipe("format = csv", "schemaChange = add").run().succeeded();
    assertThat(project.rows()).containsExactlyInAnyOrder("1|null", "2|x");
  }
}
