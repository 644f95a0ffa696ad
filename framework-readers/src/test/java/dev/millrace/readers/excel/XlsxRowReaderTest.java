package dev.millrace.readers.excel;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.readers.Records;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Cells as programs other than POI write them. */
class XlsxRowReaderTest {
  private static final String STRICT = "http://purl.oclc.org/ooxml/officeDocument/relationships";
  private static final String RICH =
      "<r><rPr><b/></rPr><t>1.</t></r> <r><t xml:space='preserve'>0_x000D_"
          + " _x005F_x0041_</t></r><rPh><t>reading</t></rPh>";

  @TempDir Path folder;

  @Test
  void inlineStringsAndFormulaResultsAreDecodedAsSharedStringsAre() throws IOException {
    assertThat(
            rows(
                "",
                "<c t='s'><v>0</v></c><c t='inlineStr'><is>"
                    + RICH
                    + "</is></c><c t='str'><f>A1</f><v>1.0_x000D_ _x005F_x0041_</v></c>"))
        .containsExactly(String.join("|", Collections.nCopies(3, "1.0\r _x0041_")));
  }

  @Test
  void datesAndTimesOfTheStrictFormAreRead() throws IOException {
    assertThat(
            rows(
                "",
                "<c t='d'><v>2024-05-03</v></c><c t='d'><v>2024-05-03T01:02:03Z</v></c><c"
                    + " t='d'><v>06:00:00</v></c>"))
        .containsExactly("2024-05-03|2024-05-03 01:02:03|06:00:00");
  }

  @Test
  void everyCellOfAnArrayFormulaThatWasNeverCalculatedIsAReject() throws IOException {
    assertThat(
            rows(
                "<calcPr fullCalcOnLoad='1'/>",
                "<c><f t='array'"
                    + " ref='A1:B1'>X</f><v>0</v></c><c><v>0</v></c><c><f>X</f><v>7</v></c>"))
        .singleElement()
        .asString()
        .contains("_c0: is a formula", "_c1: is a formula")
        .doesNotContain("_c2");
  }

  private List<String> rows(String calculation, String cells) throws IOException {
    Path file = folder.resolve("a.xlsx");
    try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(file))) {
      add(
          zip,
          "[Content_Types].xml",
          "<Types xmlns='http://schemas.openxmlformats.org/package/2006/content-types'><Default"
              + " Extension='rels'"
              + " ContentType='application/vnd.openxmlformats-package.relationships+xml'/><Default"
              + " Extension='xml'"
              + " ContentType='application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main+xml'/></Types>");
      add(zip, "_rels/.rels", links("officeDocument"));
      add(zip, "_rels/officeDocument.xml.rels", links("worksheet", "sharedStrings"));
      add(
          zip,
          "officeDocument.xml",
          "<workbook xmlns:r='%s'><sheets><sheet name='A' r:id='worksheet'/></sheets>%s</workbook>"
              .formatted(STRICT, calculation));
      add(zip, "sharedStrings.xml", "<sst><si>" + RICH + "</si></sst>");
      add(
          zip,
          "worksheet.xml",
          "<worksheet><sheetData><row>" + cells + "</row></sheetData></worksheet>");
    }
    return Records.read(new ExcelReader(), "header = false", file, 1).rows();
  }

  private static String links(String... types) {
    return Arrays.stream(types)
        .map(
            type ->
                "<Relationship Id='%1$s' Type='%2$s/%1$s' Target='%1$s.xml'/>"
                    .formatted(type, STRICT))
        .collect(
            joining(
                "",
                "<Relationships"
                    + " xmlns='http://schemas.openxmlformats.org/package/2006/relationships'>",
                "</Relationships>"));
  }

  private static void add(ZipOutputStream zip, String name, String xml) throws IOException {
    zip.putNextEntry(new ZipEntry(name));
    zip.write(xml.getBytes(UTF_8));
  }
}
