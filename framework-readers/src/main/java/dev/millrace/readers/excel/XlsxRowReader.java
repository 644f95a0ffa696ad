package dev.millrace.readers.excel;

import java.io.IOException;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.List;
import javax.xml.stream.XMLStreamException;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.poi.ss.util.CellRangeAddress;
import org.apache.poi.ss.util.CellReference;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one sheet of an xlsx file. A row or a cell that gives no place follows the one
 * before.
 */
final class XlsxRowReader implements Workbook.Rows {
  private final XlsxXmlReader xml;
  private final XlsxWorkbook book;

  /**
   * The areas of array formulas that were never calculated. Only their first cell has the formula.
   */
  private final List<CellRangeAddress> notCalculated = new ArrayList<>();

  private int row = -1;

  XlsxRowReader(XlsxXmlReader xml, XlsxWorkbook book) {
    this.xml = xml;
    this.book = book;
  }

  @Override
  public Workbook.@Nullable Row next() throws IOException {
    try {
      while (xml.next("sheetData")) {
        if (xml.is("row")) {
          row = NumberUtils.toInt(xml.attribute("r", ""), row + 2) - 1;
          notCalculated.removeIf(area -> area.getLastRow() < row);
          return new Workbook.Row(row, cells());
        }
      }
      return null;
    } catch (XMLStreamException e) {
      throw new IOException(e);
    }
  }

  @Override
  public void close() throws IOException {
    xml.close();
  }

  private List<Workbook.Cell> cells() throws XMLStreamException {
    List<Workbook.Cell> cells = new ArrayList<>();
    int column = -1;
    while (xml.next("row")) {
      if (xml.is("c")) {
        String letters = StringUtils.stripEnd(xml.attribute("r", ""), "0123456789");
        column = letters.isEmpty() ? column + 1 : CellReference.convertColStringToIndex(letters);
        cells.add(new Workbook.Cell(column, value(column)));
      }
    }
    return cells;
  }

  private ExcelCellValue value(int column) throws XMLStreamException {
    String type = xml.attribute("t", "n");
    int style = NumberUtils.toInt(xml.attribute("s", "0"));
    String formula = null;
    String arrayArea = "";
    String stored = null;
    while (xml.next("c")) {
      if (xml.is("f")) {
        arrayArea = xml.attribute("t", "").equals("array") ? xml.attribute("ref", "") : "";
        formula = xml.text();
      } else if (xml.is("is")) {
        type = "inlineStr";
        stored = xml.richText();
      } else if (xml.is("v") && stored == null) {
        stored = xml.text();
      }
    }
    if (formula != null && lacksResult(type, stored)) {
      if (!arrayArea.isEmpty()) {
        notCalculated.add(CellRangeAddress.valueOf(arrayArea));
      }
      return ExcelCellValue.notCalculated(formula);
    }
    if (!notCalculated.isEmpty()
        && notCalculated.stream().anyMatch(area -> area.isInRange(row, column))) {
      return ExcelCellValue.notCalculated("");
    }
    return stored == null || stored.isEmpty() ? ExcelCellValue.BLANK : decode(type, stored, style);
  }

  /** Programs that calculate nothing store no result, an empty one, or 0. */
  private boolean lacksResult(String type, @Nullable String stored) {
    if (stored == null || (stored.isEmpty() && !type.equals("str"))) {
      return true;
    }
    return book.awaitsCalculation()
        && (stored.isEmpty() || (type.equals("n") && NumberUtils.toDouble(stored, 1) == 0));
  }

  private ExcelCellValue decode(String type, String stored, int style) {
    try {
      return switch (type) {
        case "s" -> ExcelCellValue.written(book.sharedString(Integer.parseInt(stored.strip())));
        case "str", "inlineStr" -> ExcelCellValue.written(stored);
        case "b" -> ExcelCellValue.of(stored.strip().matches("(?i)1|true"));
        case "e" -> ExcelCellValue.error(stored);
        case "d" -> isoTime(StringUtils.stripEnd(stored.strip(), "Z"));
        default -> book.number(Double.parseDouble(stored), style);
      };
    } catch (NumberFormatException | DateTimeException e) {
      return ExcelCellValue.invalid(stored);
    }
  }

  /** The strict form of the standard stores dates, times and durations as ISO 8601 writes them. */
  private static ExcelCellValue isoTime(String text) {
    if (text.matches("[0-9]{4}-.*")) {
      return ExcelCellValue.of(
          text.contains("T") ? LocalDateTime.parse(text) : LocalDate.parse(text).atStartOfDay());
    }
    Duration time =
        text.contains("P")
            ? Duration.parse(text)
            : Duration.ofNanos(LocalTime.parse(StringUtils.stripStart(text, "T")).toNanoOfDay());
    return ExcelCellValue.of(
        (double) time.toMillis() / Duration.ofDays(1).toMillis(),
        ExcelNumberFormat.DURATION,
        false);
  }
}
