package dev.millrace.readers.excel;

import dev.millrace.spi.BadFileException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.poi.EncryptedDocumentException;
import org.apache.poi.OldFileFormatException;
import org.apache.poi.hssf.record.FormatRecord;
import org.apache.poi.hssf.usermodel.HSSFCell;
import org.apache.poi.hssf.usermodel.HSSFCellStyle;
import org.apache.poi.hssf.usermodel.HSSFSheet;
import org.apache.poi.hssf.usermodel.HSSFWorkbook;
import org.apache.poi.poifs.filesystem.POIFSFileSystem;
import org.apache.poi.ss.usermodel.Cell;
import org.apache.poi.ss.usermodel.CellType;
import org.apache.poi.ss.usermodel.FormulaError;
import org.apache.poi.ss.usermodel.Sheet;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/** An xls file, which POI holds in memory. */
final class XlsWorkbook implements Workbook {
  private final HSSFWorkbook book;
  private final UncalculatedFormulaFinder formulas;
  private final Map<Integer, String> codes = new HashMap<>();
  private final Map<Integer, ExcelNumberFormat> formats = new HashMap<>();

  private XlsWorkbook(HSSFWorkbook book) {
    this.book = book;
    this.formulas = new UncalculatedFormulaFinder(book);
    for (FormatRecord format : book.getInternalWorkbook().getFormats()) {
      codes.put(format.getIndexCode(), format.getFormatString());
    }
  }

  static Workbook open(InputStream in, URI file) throws IOException {
    BadFileException locked = new BadFileException(file, "it has a password. Save it without one");
    POIFSFileSystem parts = new POIFSFileSystem(in);
    if (parts.getRoot().hasEntry("EncryptedPackage")) {
      throw locked;
    }
    try {
      return new XlsWorkbook(new HSSFWorkbook(parts));
    } catch (EncryptedDocumentException e) {
      throw locked;
    } catch (OldFileFormatException e) {
      throw new BadFileException(file, "it is in the format of Excel 95 or older. Save it as xlsx");
    }
  }

  @Override
  public List<Sheet> sheets() {
    return IntStream.range(0, book.getNumberOfSheets())
        .mapToObj(
            i ->
                new Sheet(
                    book.getSheetName(i),
                    !book.isSheetHidden(i) && !book.isSheetVeryHidden(i),
                    true))
        .toList();
  }

  @Override
  public Rows rows(int index) {
    HSSFSheet sheet = book.getSheetAt(index);
    Iterator<org.apache.poi.ss.usermodel.Row> rows = sheet.rowIterator();
    return new Rows() {
      @Override
      public @Nullable Row next() {
        if (!rows.hasNext()) {
          return null;
        }
        org.apache.poi.ss.usermodel.Row row = rows.next();
        List<Cell> cells = new ArrayList<>();
        row.forEach(cell -> cells.add(new Cell(cell.getColumnIndex(), value((HSSFCell) cell))));
        return new Row(row.getRowNum(), cells);
      }

      @Override
      public void close() {
        // The workbook holds the rows.
      }
    };
  }

  @Override
  public void close() throws IOException {
    book.close();
  }

  private ExcelCellValue value(HSSFCell cell) {
    boolean formula = cell.getCellType() == CellType.FORMULA;
    if (formula && formulas.lacksResult(cell)) {
      return ExcelCellValue.notCalculated(UncalculatedFormulaFinder.textOf(cell));
    }
    return switch (formula ? cell.getCachedFormulaResultType() : cell.getCellType()) {
      case STRING -> ExcelCellValue.written(cell.getStringCellValue());
      case BOOLEAN -> ExcelCellValue.of(cell.getBooleanCellValue());
      case NUMERIC ->
          ExcelCellValue.of(
              cell.getNumericCellValue(),
              formatOf(cell.getCellStyle()),
              book.getInternalWorkbook().isUsing1904DateWindowing());
      case ERROR -> ExcelCellValue.error(FormulaError.forInt(cell.getErrorCellValue()).getString());
      default -> ExcelCellValue.BLANK;
    };
  }

  private ExcelNumberFormat formatOf(HSSFCellStyle style) {
    return formats.computeIfAbsent(
        (int) style.getDataFormat(), id -> ExcelNumberFormat.of(id, codes.get(id)));
  }
}
