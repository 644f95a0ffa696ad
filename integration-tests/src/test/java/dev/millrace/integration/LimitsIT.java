package dev.millrace.integration;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.testing.ChildProcess;
import dev.millrace.testing.InProject;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.apache.poi.xssf.streaming.SXSSFRow;
import org.apache.poi.xssf.streaming.SXSSFSheet;
import org.apache.poi.xssf.streaming.SXSSFWorkbook;
import org.junit.jupiter.api.Test;

/** With a heap of 1 GB, large input is read, and input past a limit is refused in words. */
class LimitsIT extends InProject {
  private static final int MEGABYTES = 600;

  @Test
  void filesPastTheLimitsAreNamedAndTheRestIsRead() throws IOException {
    fill("csv/quote.csv", "a,b\n1,\"never closed\n", "2,x\n");
    fill("csv/field.csv", "a,b\n1,", "x");
    fill("csv/header.csv", "", "x");
    fill("csv/commas.csv", "a,b\n1,2\n", ",");
    project.write(
        "csv/wide.csv", IntStream.range(0, 20_000).mapToObj(i -> "c" + i).collect(joining(",")));
    fill("json/deep.json", "[\n", "[");
    fill("json/string.json", "[{\"a\":\"", "x");
    fill("json/line.json", "{\"a\":\"1\"}\n{\"a\":[", "1,");
    project
        .write("csv/good.csv", "a,b\n1,2")
        .workflow(
            """
            sources.c { format = csv, path = csv, onBadFile = hold }
            sources.j { format = json, path = json, onBadFile = hold }
            outputs.o { from = c, format = parquet, path = out }
            """);

    try (ChildProcess driver = ChildProcess.driver(project, "")) {
      assertThat(driver.exitsWith(0).lines().filter(line -> line.contains("limit")))
          .hasSize(8)
          .noneMatch(line -> line.contains("Error") || line.contains("Exception"));
    }
    assertThat(project.rows()).containsExactly("1|2");
  }

  @Test
  void workbookOfHalfAMillionRowsIsRead() throws IOException {
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    try (SXSSFWorkbook book = new SXSSFWorkbook(null, 100, true, true)) {
      SXSSFSheet sheet = book.createSheet();
      for (int i = 0; i < 500_000; i++) {
        SXSSFRow row = sheet.createRow(i);
        row.createCell(0).setCellValue(i);
        for (int column = 1; column < 5; column++) {
          row.createCell(column)
              .setCellValue(column < 3 ? "text " + column + " of row " + i : "one of " + i % 100);
        }
      }
      book.write(file);
    }
    project.write("in/a.xlsx", file.toByteArray()).pipe("format = excel, header = false", "");

    try (ChildProcess driver = ChildProcess.driver(project, "")) {
      assertThat(driver.exitsWith(0)).contains("500,000 accepted");
    }
    assertThat(project.parquet("out").where("_c2 = concat('text 2 of row ', _c0)").count())
        .isEqualTo(500_000);
  }

  /** Compressed, so that the test needs little disk. */
  private void fill(String name, String start, String filler) throws IOException {
    ByteArrayOutputStream block = new ByteArrayOutputStream();
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    try (OutputStream head = new GZIPOutputStream(file);
        OutputStream body = new GZIPOutputStream(block)) {
      head.write(start.getBytes(UTF_8));
      body.write(filler.repeat((1 << 20) / filler.length()).getBytes(UTF_8));
    }
    for (int i = 0; i < MEGABYTES; i++) {
      block.writeTo(file);
    }
    project.write(name + ".gz", file.toByteArray());
  }
}
