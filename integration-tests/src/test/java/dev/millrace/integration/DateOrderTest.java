package dev.millrace.integration;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.testing.InProject;
import java.util.Collections;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Dates such as 03/04/2024, whose order the other dates of their column decide. */
class DateOrderTest extends InProject {
  private static final String CSV = "format = csv, schema = \"day date\"";
  private static final String MONTH_FIRST = "day\n1/13/2024\n1/14/2024\n1/15/2024\n";
  private static final String AMBIGUOUS = "day\n3/4/2024\n";

  @Test
  void eachColumnIsReadInItsOwnOrderWithInferredTypes() {
    project
        .write(
            "in/a.csv",
            "us,uk\n"
                + "3/4/2024,3.4.2024 9:05\n"
                + "1/13/2024,13.1.2024\n"
                + "1/14/2024,14.1.2024\n"
                + "1/15/2024,15.1.2024")
        .pipe("format = csv, inferSchema = true", "")
        .run()
        .succeeded();

    assertThat(project.rows()).hasSize(4).contains("2024-03-04|2024-04-03 09:05:00");
    assertThat(project.parquet("out").schema().json()).doesNotContain("dateOrder");
  }

  @Test
  void orderIsRememberedForLaterFilesAndReplaysUntilAFileContradictsIt() {
    project.pipe(CSV, "").write("in/a.csv", AMBIGUOUS).run().succeeded();
    assertThat(project.rejects())
        .singleElement()
        .asString()
        .contains("could be day first or month first; set dateFormat");

    project.write("in/b.csv", MONTH_FIRST).run().succeeded();
    project.write("in/c.csv", "day\n5/6/2024").run().succeeded();
    project.command("rejects replay", "--yes").succeeded();
    assertThat(project.rows()).hasSize(5).contains("2024-03-04", "2024-05-06");

    project.write("in/d.csv", "day\n13/1/2024").run().succeeded();
    project
        .write("in/e.csv", AMBIGUOUS)
        .write("in/f.csv", MONTH_FIRST + "7/8/2024")
        .run()
        .succeeded();
    assertThat(project.reasons()).containsExactly("e.csv:2 day type");
    assertThat(project.rows()).contains("2024-07-08");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"1/13/2024\n1/13/2024\n1/14/2024", "1/13/2024\n1/14/2024\n1/15/2024\n16/1/2024"})
  void fewerThanThreeDifferentDatesOrOneThatContradictsSettleNothing(String others) {
    project.pipe(CSV, "").write("in/a.csv", AMBIGUOUS + others).run().succeeded();

    assertThat(project.reasons()).containsExactly("a.csv:2 day type");
  }

  @Test
  void datesFarBelowIsoDatesSettleTheirColumnInJsonToo() {
    String days =
        Stream.concat(
                Collections.nCopies(300, "2024-01-01").stream(),
                Stream.of("3/4/2024", "13/1/2024", "14/1/2024", "15/1/2024"))
            .map(day -> "{\"day\": \"" + day + "\"}\n")
            .collect(joining());

    project
        .pipe("format = json, schema = \"day date\"", "")
        .write("in/a.json", days)
        .run()
        .succeeded();

    assertThat(project.rows()).hasSize(304).containsOnlyOnce("2024-04-03");
  }
}
