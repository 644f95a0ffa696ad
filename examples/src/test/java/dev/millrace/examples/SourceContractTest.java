package dev.millrace.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Properties;
import org.apache.poi.xssf.usermodel.XSSFRow;
import org.apache.poi.xssf.usermodel.XSSFSheet;
import org.apache.poi.xssf.usermodel.XSSFWorkbook;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What core does for every source. Kafka's is in {@link KafkaSourceTest}. */
class SourceContractTest extends InProject {
  private static final String ROWS =
      "select * from values (1, 'secret-a'), (0, 'secret-b') as t(id, name)";

  @ParameterizedTest
  @ValueSource(
      strings = {
        "csv",
        "json",
        "parquet",
        "orc",
        "avro",
        "fixedWidth",
        "cobol",
        "excel",
        "jdbc",
        "hive",
        "delta"
      })
  void rulesAndMasksApplyAndOnlyARunThatSucceedsCountsAsRead(String format) throws Exception {
    String source =
        "format = %s, rules.id = [minValue(1)], mask.name = keepLast(1), rejects.path = @/rejects, %s"
            .formatted(format, deliver(format));
    String workflow =
        "sources.s { %s }\n"
            + "transactions = [{ name = t, sql = \"select id, name from s where %s\" }]\n"
            + "outputs.o { from = t, format = parquet, path = @/out, %s }";
    boolean whole = format.matches("hive|delta");
    String mode = whole ? "mode = replace" : "";

    project
        .workflow(workflow.formatted(source, "assert_true(id < 0) is null", mode))
        .run()
        .failedWith(1);
    assertThat(project.rejects()).isEmpty();
    Project.Outcome first =
        project.workflow(workflow.formatted(source, "true", mode)).run().succeeded();

    assertThat(first.out()).contains("2 read   1 accepted   1 rejected");
    assertThat(project.rejects())
        .singleElement()
        .asString()
        .contains("minValue", "xxxxxxxb")
        .doesNotContain("secret");
    assertThat(project.run().succeeded().out()).contains(whole ? "2 read" : "nothing new");
    assertThat(project.rows()).containsExactly("1|xxxxxxxa");
  }

  /** Puts the rows in place, and gives the keys that read them. */
  private String deliver(String format) throws Exception {
    String typed = "path = @/in, schema = \"id int, name string\"";
    switch (format) {
      case "csv" -> project.write("in/a.csv", "id,name\n1,secret-a\n0,secret-b");
      case "fixedWidth" -> {
        project.write("in/a.txt", "1secret-a\n0secret-b");
        return typed + ", fields = \"id:0-1,name:1\"";
      }
      case "cobol" -> {
        project.write("in/a.dat", "1secret-a0secret-b".getBytes("cp037"));
        return "path = @/in, copybook = \"01 R. 05 ID PIC 9. 05 NAME PIC X(8).\"";
      }
      case "excel" -> project.write("in/a.xlsx", workbook());
      case "jdbc" -> {
        String url = "jdbc:h2:mem:contract;DB_CLOSE_DELAY=-1";
        Project.spark()
            .sql(ROWS)
            .write()
            .option("createTableColumnTypes", "name varchar(9)")
            .jdbc(url, "people", new Properties());
        return "url = \"%s\", table = people, incrementalColumn = id, lag = 0".formatted(url);
      }
      case "hive" -> {
        project.write("local_app_mgr.conf", Hive.config());
        Hive.sql("create table people stored as orc as " + ROWS);
        return "table = people";
      }
      case "delta" ->
          Deltas.sql(project.folder.resolve("in"), "create table @ using delta as " + ROWS);
      default -> project.write("in/a." + format, format, ROWS);
    }
    return typed;
  }

  static byte[] workbook() throws IOException {
    try (XSSFWorkbook book = new XSSFWorkbook()) {
      XSSFSheet sheet = book.createSheet();
      for (String line : List.of("id,name", "1,secret-a", "0,secret-b")) {
        XSSFRow row = sheet.createRow(sheet.getPhysicalNumberOfRows());
        Arrays.stream(line.split(","))
            .forEach(text -> row.createCell(row.getPhysicalNumberOfCells()).setCellValue(text));
      }
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      book.write(bytes);
      return bytes.toByteArray();
    }
  }
}
