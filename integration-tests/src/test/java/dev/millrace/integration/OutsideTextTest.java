package dev.millrace.integration;

import static org.apache.spark.sql.functions.col;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.millrace.testing.InOutside;
import dev.millrace.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Other projects' CSV and JSON files, and their answers. */
class OutsideTextTest extends InOutside {
  @Test
  void csvSpectrumGivesItsAnswers() throws IOException {
    Map<String, String> files;
    try (Stream<Path> all = Files.list(OUTSIDE.resolve("csv-spectrum/csvs"))) {
      files =
          all.collect(
              Collectors.toMap(file -> file.getFileName().toString(), file -> "format = csv"));
    }

    Map<String, Dataset<Row>> out = ingest("csv-spectrum/csvs", files);

    assertThat(out).hasSize(12);
    for (String file : files.keySet()) {
      JsonNode answer =
          JSON.readTree(
              OUTSIDE.resolve("csv-spectrum/json/" + file.replace(".csv", ".json")).toFile());
      if (answer instanceof ObjectNode row) {
        // This answer is no list, and has another phone number than its file.
        answer = JSON.createArrayNode().add(row.put("Contact Phone Number", "2095257564"));
      }
      assertThat(JSON.readTree(out.get(file).toJSON().collectAsList().toString()))
          .as(file)
          .isEqualTo(answer);
    }
  }

  @Test
  void csvkitsCsvFilesGiveTheirAnswers() {
    Map<String, Dataset<Row>> out =
        ingest(
            "csvkit",
            Map.of(
                "test_utf8_bom.csv", "format = csv",
                "test_utf16_*.csv", "format = csv, charset = UTF-16",
                "test_latin1.csv", "format = csv, charset = ISO-8859-1",
                "mac_newlines.csv", "format = csv",
                "bad.csv", "format = csv, rejects.path = @/rejects",
                "{dummy,dummy_col_shuffled}.csv", "format = csv",
                "test_locale.csv",
                    "format = csv, inferSchema = true, decimalSeparator = \",\", groupingSeparator"
                        + " = \".\""));

    assertThat(out.get("test_utf8_bom.csv").columns()).containsExactly("foo", "bar", "baz");
    assertThat(Project.text(out.get("test_utf8_bom.csv"))).containsExactly("1|2|3", "4|5|ʤ");
    assertThat(Project.text(out.get("test_utf16_*.csv").select("a", "b", "c")))
        .containsExactly("1|2|3", "4|5|ʤ", "1|2|3", "4|5|ʤ");
    assertThat(Project.text(out.get("test_latin1.csv"))).containsExactly("1|2|3", "4|5|©");
    assertThat(Project.text(out.get("mac_newlines.csv")))
        .containsExactly("1|2|3", "Once upon\ra time|5|6");
    assertThat(Project.text(out.get("bad.csv"))).containsExactly("0|mixed types.... uh oh|17");
    assertThat(project.reasons()).containsExactly("bad.csv:2 format", "bad.csv:3 format");
    assertThat(Project.text(out.get("{dummy,dummy_col_shuffled}.csv").select("a", "b", "c")))
        .containsExactly("1|2|3", "1|2|3");
    assertThat(Project.text(out.get("test_locale.csv"))).containsExactly("1.700000|200000000|null");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '@',
      value = {
        "testjson @ 5 @ schema = \"text string, float double, datetime timestamp, boolean boolean,"
            + " date date, integer int\"",
        "testjson_multiline @ 2 @ charset = UTF-8"
      })
  void csvkitsJsonFilesGiveTheValuesOfTheirConversions(String name, int rows, String settings) {
    Dataset<Row> read =
        ingest("csvkit", Map.of(name + ".json", "format = json, " + settings)).get(name + ".json");
    Dataset<Row> answer =
        Project.spark()
            .read()
            .option("header", true)
            .csv(OUTSIDE + "/csvkit/" + name + "_converted.csv");

    Column[] typed =
        Arrays.stream(read.schema().fields())
            .map(field -> col(field.name()).cast(field.dataType()))
            .toArray(Column[]::new);

    assertThat(read.columns()).containsExactly(answer.drop("time").columns());
    assertThat(Project.text(read)).hasSize(rows).isEqualTo(Project.text(answer.select(typed)));
  }
}
