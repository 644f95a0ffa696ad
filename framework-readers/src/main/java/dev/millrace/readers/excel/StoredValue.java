package dev.millrace.readers.excel;

import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.regex.Pattern;
import org.apache.commons.lang3.time.DurationFormatUtils;
import org.apache.poi.hssf.usermodel.HSSFCell;
import org.apache.poi.ss.usermodel.Cell;
import org.apache.poi.ss.usermodel.CellStyle;
import org.apache.poi.ss.usermodel.CellType;
import org.apache.poi.ss.usermodel.DateUtil;
import org.apache.poi.ss.usermodel.FormulaError;
import org.jspecify.annotations.Nullable;

/**
 * What a cell holds, however it is displayed.
 *
 * @param typed whether the text is the one spelling of a number, time or boolean, and not what
 *     someone wrote
 * @param number of a cell that holds one and no time
 * @param fault why it is no value
 */
record StoredValue(String text, boolean typed, @Nullable Double number, @Nullable String fault) {
  static final StoredValue BLANK = written("");

  private static final StoredValue NOT_CALCULATED =
      new StoredValue(
          "=",
          false,
          null,
          "is a formula with no stored result; open the file in Excel and save it");

  /** What Excel itself keeps of a fraction. Further digits are the noise of its arithmetic. */
  private static final MathContext DIGITS = new MathContext(15);

  private static final double EXACT_WHOLES = 1L << 53;
  private static final int FALSE_LEAP_DAY = 60;
  private static final Pattern ELAPSED = Pattern.compile("(?i)\\[(h+|m+|s+)]");

  /** A formula gives the result that was stored with it. */
  static StoredValue of(Cell cell, boolean from1904) {
    boolean formula = cell.getCellType() == CellType.FORMULA;
    return switch (formula ? cell.getCachedFormulaResultType() : cell.getCellType()) {
      case STRING -> written(cell.getStringCellValue());
      case BOOLEAN -> typed(Boolean.toString(cell.getBooleanCellValue()));
      case NUMERIC -> numeric(cell, from1904);
      case ERROR -> new StoredValue(error(cell), false, null, "is an error cell");
      default -> formula ? NOT_CALCULATED : BLANK;
    };
  }

  /** A streamed cell gives a formula's error only as text. */
  private static String error(Cell cell) {
    return cell instanceof HSSFCell
        ? FormulaError.forInt(cell.getErrorCellValue()).getString()
        : cell.getStringCellValue().replaceFirst("^ERROR: *", "");
  }

  /** Programs other than Excel write an empty value where they have calculated none. */
  private static StoredValue numeric(Cell cell, boolean from1904) {
    try {
      return numeric(cell.getNumericCellValue(), cell.getCellStyle(), from1904);
    } catch (NumberFormatException e) {
      return cell.getCellType() == CellType.FORMULA
          ? NOT_CALCULATED
          : new StoredValue("?", false, null, "is a number cell that holds no number");
    }
  }

  private static StoredValue numeric(double value, @Nullable CellStyle style, boolean from1904) {
    String format = style == null ? null : style.getDataFormatString();
    if (style == null || value < 0 || !DateUtil.isADateFormat(style.getDataFormat(), format)) {
      boolean whole = value == Math.rint(value) && Math.abs(value) <= EXACT_WHOLES;
      BigDecimal digits =
          whole
              ? BigDecimal.valueOf((long) value)
              : new BigDecimal(value, DIGITS).stripTrailingZeros();
      return new StoredValue(digits.toPlainString(), true, value, null);
    }
    if (ELAPSED.matcher(String.valueOf(format)).find()
        || (value < 1 && !String.valueOf(format).matches("(?i).*(yy|dd).*"))) {
      Duration time = Duration.ofMillis(Math.round(value * Duration.ofDays(1).toMillis()));
      return typed(
          DurationFormatUtils.formatDuration(
              time.toMillis(), time.toMillisPart() == 0 ? "HH:mm:ss" : "HH:mm:ss.SSS"));
    }
    if (!from1904 && ((int) value == FALSE_LEAP_DAY || value < 1)) {
      return new StoredValue(
          Double.toString(value), false, null, "is a day that only Excel's calendar has");
    }
    LocalDateTime time = DateUtil.getLocalDateTime(value, from1904);
    return typed(
        time.toLocalTime().equals(LocalTime.MIDNIGHT)
            ? time.toLocalDate().toString()
            : DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time).replace('T', ' '));
  }

  private static StoredValue written(String text) {
    return new StoredValue(text, false, null, null);
  }

  private static StoredValue typed(String text) {
    return new StoredValue(text, true, null, null);
  }
}
