package dev.millrace.integration;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.regexp_replace;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.testing.InOutside;
import dev.millrace.testing.Project;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Other projects' workbooks and fixed-width files, and their answers. */
class OutsideExcelTest extends InOutside {
  private static final String EXCEL = "format = excel, ";

  @Test
  void sparkExcelsWorkbooksGiveTheirAnswers() {
    Map<String, Dataset<Row>> out =
        ingest(
            "spark-excel",
            Map.of(
                "plain_number.xlsx", EXCEL + "rejects.path = @/rejects",
                "Issue_747_plain_number.xlsx", EXCEL,
                "with_errors_all_types.xlsx", EXCEL + "inferSchema = true, rejects.path = @/errors",
                "issue_463_cristichircu.xlsx", EXCEL + "inferSchema = true",
                "issue_944_faulty_dimension.xlsx", EXCEL + "sheet = faulty_dim",
                "issue_965_blank_rows.xlsx", EXCEL + "sheet = blank_row",
                "issue_965_*.xlsx", EXCEL + "sheet = space_row"));

    assertThat(Project.text(out.get("plain_number.xlsx")))
        .containsExactly(
            "12345678901|12345678901-123|2020-12-01",
            "123456789012|123456789012|0.01",
            "-0.12345678901|0.05|0h 14m");
    assertThat(project.rejects()).singleElement().asString().contains("#DIV/0!", "abc.def");
    assertThat(Project.text(out.get("Issue_747_plain_number.xlsx")))
        .containsExactly("9024523|902", "1020001|102", "9764342|L906");
    assertThat(Project.text(out.get("with_errors_all_types.xlsx")))
        .containsExactly("1|true|2021-02-19|hello|A1", "2|false|2021-02-19|hello|A3");
    assertThat(project.lines("errors")).hasSize(2);
    assertThat(Project.text(out.get("issue_463_cristichircu.xlsx")))
        .containsExactly("item1|1.100000|2021-10-01");
    assertThat(Project.text(out.get("issue_944_faulty_dimension.xlsx")))
        .containsExactly("A|B|C|D|E", "A1|B1|C1|D1|E1");
    assertThat(out.get("issue_965_blank_rows.xlsx").collectAsList())
        .hasSize(2)
        .allMatch(row -> row.size() == 5);
    assertThat(out.get("issue_965_*.xlsx").collectAsList())
        .hasSize(3)
        .allMatch(row -> row.size() == 5);
  }

  @Test
  void readxlsWorkbooksGiveTheirAnswers() {
    String both = EXCEL + "schema = \"dttm timestamp, dttm_string timestamp\", ";
    Map<String, Dataset<Row>> out =
        ingest(
            "readxl",
            Map.of(
                "dates-190*", EXCEL + "header = false",
                "datetime-rounding.*", both,
                "dates-leap-year-1900-xlsx.xlsx",
                    both + "sheet = for_testing, rejects.path = @/rejects",
                "big-texty-numbers-*", EXCEL + "schema = \"number string\""));

    assertThat(Project.text(out.get("dates-190*")))
        .hasSize(3)
        .containsOnly(String.join("|", Collections.nCopies(5, "2000-01-01")));
    assertThat(out.get("datetime-rounding.*").where("dttm = dttm_string").count()).isEqualTo(8);
    assertThat(out.get("dates-leap-year-1900-xlsx.xlsx").where("dttm = dttm_string").count())
        .isEqualTo(6);
    assertThat(project.rejects()).singleElement().asString().contains("only Excel's calendar");
    List<String> numbers =
        List.of(
            "blah blah", "2147483647", "2147483648", "2147483649", "-2147483648", "-2147483649");
    assertThat(Project.text(out.get("big-texty-numbers-*")))
        .isEqualTo(Stream.concat(numbers.stream(), numbers.stream()).toList());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '@',
      value = {
        "test.xlsx @ testxlsx @ format = excel",
        "sheets.xlsx @ testxlsx @ format = excel, sheet = data",
        "test.xls @ testxls @ format = excel",
        "testfixed @ testfixed @ format = fixedWidth",
        "testfixed_skip_lines @ testfixed @ format = fixedWidth, skipLines = 3"
      })
  void csvkitsFilesGiveTheValuesOfTheirConversions(String file, String answer, String settings) {
    String schema =
        "text string, date date, integer int, boolean boolean, float double, datetime timestamp";
    String fields =
        ", minimumColumn = 1, fields ="
            + " \"text:0-18,date:18-28,integer:29-33,boolean:33-38,float:38-49,time:50-58,datetime:58-77,empty_column:77-79\"";

    Dataset<Row> read =
        ingest(
                "csvkit",
                Map.of(
                    file,
                    settings
                        + (settings.contains("fixed") ? fields : "")
                        + ", schema = \""
                        + schema
                        + "\""))
            .get(file);

    Column[] typed =
        Arrays.stream(read.schema().fields())
            .map(field -> regexp_replace(col(field.name()), "\\.0$", "").cast(field.dataType()))
            .toArray(Column[]::new);
    Dataset<Row> converted =
        Project.spark()
            .read()
            .option("header", true)
            .csv(OUTSIDE + "/csvkit/" + answer + "_converted.csv");
    assertThat(Project.text(read))
        .hasSizeGreaterThan(3)
        .isEqualTo(Project.text(converted.select(typed)));
  }
}
