package dev.millrace.readers.excel;

import java.io.Serializable;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A rectangle of cells, counted from 0 and with both ends included. */
record ExcelCellRange(int top, int left, int bottom, int right) implements Serializable {
  static final ExcelCellRange ALL = new ExcelCellRange(0, 0, Integer.MAX_VALUE, Integer.MAX_VALUE);

  private static final Pattern RANGE =
      Pattern.compile("([A-Z]{1,3})([1-9][0-9]{0,6})?(?::([A-Z]{1,3})([1-9][0-9]{0,6})?)?");

  /** Reads B3:F100, B3:F, B:F, or B3 for all from there on. */
  static ExcelCellRange parse(String text) {
    Matcher range = RANGE.matcher(text.toUpperCase(Locale.ROOT).replaceAll("[$\\s]", ""));
    ExcelCellRange area =
        !range.matches()
            ? null
            : new ExcelCellRange(
                range.group(2) == null ? 0 : Integer.parseInt(range.group(2)) - 1,
                column(range.group(1)),
                range.group(4) == null ? Integer.MAX_VALUE : Integer.parseInt(range.group(4)) - 1,
                range.group(3) == null ? Integer.MAX_VALUE : column(range.group(3)));
    if (area == null || area.top() > area.bottom() || area.left() > area.right()) {
      throw new IllegalArgumentException(
          "expected cells such as \"B3:F100\", or the first alone as B3");
    }
    return area;
  }

  ExcelCellRange below(int rows) {
    return new ExcelCellRange(
        (int) Math.min(Integer.MAX_VALUE, (long) top + rows), left, bottom, right);
  }

  private static int column(String letters) {
    return letters.chars().reduce(0, (number, letter) -> number * 26 + letter - 'A' + 1) - 1;
  }
}
