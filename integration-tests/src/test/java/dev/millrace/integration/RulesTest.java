package dev.millrace.integration;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.testing.InProject;
import dev.millrace.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RulesTest extends InProject {
  @Test
  void eachRuleRejectsWhatItShouldAndARejectHasEveryReason() {
    project.pipe(
        """
        format = csv
        schema = "id int, name string, code string, qty int, day date"
        rules {
          id = [notNull, oneOf(1, 02, 3, 4, 5, 6)]
          name = [notBlank, minLength(2), maxLength(3)]
          code = [matches("[A-Z]{1,2}"), oneOf("A,B", AB, A)]
          qty = [minValue(0.5), maxValue(10)]
          day = [minValue(2020-01-01)]
        }
        expect.not_future = "day <= current_date()"
        """,
        "");
    project.write(
        "in/a.csv",
        """
        id,name,code,qty,day
        1,Zoë,AB,10,2024-01-31
        2,Al,,,
        ,Al,A,1,2024-01-01
        7,"  ","A,B",0,2019-12-31
        3,,ABC,11,2024-02-01
        x,Alan,A,y,never
        """);

    project.run("--time", "2024-01-31T23:00Z").succeeded();

    assertThat(project.rows())
        .containsExactlyInAnyOrder("1|Zoë|AB|10|2024-01-31", "2|Al|null|null|null");
    assertThat(project.reasons())
        .containsExactly(
            "a.csv:4 id notNull",
            "a.csv:5 id oneOf, name notBlank, code matches, qty minValue, day minValue",
            "a.csv:6 name notBlank, name minLength, code matches, code oneOf, qty maxValue,"
                + " not_future",
            "a.csv:7 id type, qty type, day type, name maxLength");
    assertThat(project.rejects().get(3).toString())
        .startsWith(
            "{\"run\":1,\"file\":\"a.csv\",\"line\":7,\"raw\":\"x,Alan,A,y,never\",\"values\":{\"id\":\"x\",\"name\":\"Alan\",");
  }

  @Test
  void nullPassesAComparisonAndIsOnExactlyOneSide() {
    project
        .pipe("format = csv, schema = \"id int, qty int\", expect.positive = \"qty > 0\"", "")
        .write("in/a.csv", "id,qty\n1,5\n2,-1\n3,");

    assertThat(project.run().succeeded().out()).contains("3 read   2 accepted   1 rejected");
    assertThat(project.rows()).containsExactlyInAnyOrder("1|5", "3|null");
    assertThat(project.reasons()).containsExactly("a.csv:3 positive");
  }

  @Test
  void boundOnTextComparesNumbersAndRejectsWhatIsNone() {
    project
        .pipe("format = csv, rules.v = [maxValue(10)]", "")
        .write("in/a.csv", "v\n9\n100\nabc\n10.0")
        .run()
        .succeeded();

    assertThat(project.rows()).containsExactlyInAnyOrder("9", "10.0");
  }

  @Test
  void countsDoNotDependOnWhatIsSelectedAndRejectsAreDatasets() {
    project.write("in/a.csv", "id,qty\n1,5\n2,five\n3\n4,6,7");
    project.workflow(
        """
        sources.s { format = csv, path = @/in, schema = "id int, qty int" }
        transactions = [
          { name = ids, sql = "select id from s" }
          { name = bad, sql = "select line, raw, values.qty, errors[0].rule rule from s_rejected" }
          { name = all, sql = "select id, size(_errors) n from s_all" }
        ]
        outputs.o { from = ids, format = parquet, path = @/out }
        outputs.bad { from = bad, format = parquet, path = @/bad }
        outputs.all { from = all, format = parquet, path = @/all }
        """);

    assertThat(project.run().succeeded().out()).contains("4 read   1 accepted   3 rejected");
    assertThat(project.rows()).containsExactly("1");
    assertThat(Project.text(project.parquet("bad")))
        .containsExactlyInAnyOrder("3|2,five|five|type", "4|3|null|format", "5|4,6,7|null|format");
    assertThat(Project.text(project.parquet("all")))
        .containsExactlyInAnyOrder("1|0", "2|1", "null|1", "null|1");
    assertThat(project.lines(".millrace/local/w/rejects/s")).hasSize(3);
  }

  @ParameterizedTest
  @CsvSource({"10, 0, '', 0", "11, 99, '', 0", "11, 98, '', 1", "11, 11, maxRejected = 50%, 0"})
  void runFailsOnlyAboveBothTenRowsAndMaxRejected(int bad, int good, String setting, int exit) {
    project
        .pipe("format = csv, schema = \"v int\"\n" + setting, "")
        .write("in/a.csv", "v\n" + "x\n".repeat(bad) + "1\n".repeat(good));

    Project.Outcome outcome = project.run();

    assertThat(outcome.exit()).isEqualTo(exit);
    assertThat(outcome.out()).contains("v: not an int");
    assertThat(outcome.err().contains("maxRejected of 10%")).isEqualTo(exit == 1);
    assertThat(project.rejects()).hasSize(exit == 0 ? bad : 0);
  }

  @Test
  void transactionWithRulesHasRejectsOfItsOwnEvenIfItsRowsAreRandom() {
    project.write(
        "in/a.csv",
        "id\n" + IntStream.range(0, 200).mapToObj(Integer::toString).collect(joining("\n")));
    project.workflow(
        """
        sources.s { format = csv, path = @/in }
        transactions = [{
          name = t, sql = "select id, java_method('java.lang.Math', 'random') r from s"
          rules.r = [matches("0\\\\.[0-4].*")], maxRejected = 100%, rejects.path = @/rejects
        }]
        outputs.o { from = t, format = parquet, path = @/out }
        """);

    assertThat(project.run().succeeded().out()).contains("transaction t");

    Stream<String> rejected =
        project.rejects().stream().map(reject -> reject.at("/values/id").asText());
    assertThat(Stream.concat(Project.text(project.parquet("out").select("id")).stream(), rejected))
        .hasSize(200)
        .doesNotHaveDuplicates();
  }

  @Test
  void ruleOnAColumnThatTheFilesLackFailsTheRun() {
    project.pipe("format = csv, rules.qty = [notNull]", "").write("in/a.csv", "id,quantity\n1,2");

    assertThat(project.run().failedWith(1)).contains("\"qty\", but the columns are id, quantity");
  }

  @Test
  void rejectsAreDeletedOnlyAfterTheirRetention() throws IOException {
    project
        .pipe("format = csv, schema = \"v int\", rejects.retention = 30d", "")
        .write("in/a.csv", "v\nold")
        .run()
        .succeeded();
    Files.setLastModifiedTime(
        project.files("rejects").get(0), FileTime.from(Instant.now().minus(Duration.ofDays(31))));

    project.write("in/b.csv", "v\nnew").run().succeeded();
    project.write("in/c.csv", "v\n1").run().succeeded();

    assertThat(project.reasons()).containsExactly("b.csv:2 v type");
  }

  @ParameterizedTest
  @ValueSource(strings = {"csv", "parquet"})
  void expectThatRaisesAnErrorRejectsOnlyThatRow(String format) {
    if (format.equals("csv")) {
      project.write("in/a", "a,b\n4,2\n4,0\n4,x\n1,2\n4,");
    } else {
      project.write(
          "in/a",
          format,
          "select * from values ('4','2'), ('4','0'), ('4','x'), ('1','2'), ('4',null) t(a, b)");
    }

    project
        .pipe(
            "format = "
                + format
                + ", expect { low = \"int(a) / int(b) > 1\", high = \"int(a) / int(b) < 9\" }",
            "")
        .run()
        .succeeded();

    assertThat(project.rows()).containsExactly("4|2", "4|null");
    assertThat(project.rejects())
        .extracting(reject -> reject.at("/errors/0/message").asText())
        .containsExactly(
            "expected int(a) / int(b) < 9, which raises an error for this row",
            "expected int(a) / int(b) < 9, which raises an error for this row",
            "expected int(a) / int(b) > 1");
  }
}
