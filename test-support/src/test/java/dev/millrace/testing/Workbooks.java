package dev.millrace.testing;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.apache.poi.xssf.usermodel.XSSFRow;
import org.apache.poi.xssf.usermodel.XSSFSheet;
import org.apache.poi.xssf.usermodel.XSSFWorkbook;

/** Excel files for tests. */
public final class Workbooks {
  private Workbooks() {}

  public static byte[] workbook() throws IOException {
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
