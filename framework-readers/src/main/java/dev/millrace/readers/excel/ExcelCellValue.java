package dev.millrace.readers.excel;

import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import org.apache.commons.lang3.time.DurationFormatUtils;
import org.apache.poi.ss.usermodel.DateUtil;
import org.jspecify.annotations.Nullable;

/**
 * What a cell holds, however it is displayed.
 *
 * @param typed whether the text is the one spelling of a number, time or boolean, and not what
 *     someone wrote
 * @param number of a cell that holds one and no time
 * @param fault why it is no value
 */
record ExcelCellValue(String text, boolean typed, @Nullable Double number, @Nullable String fault) {
  static final ExcelCellValue BLANK = written("");

  /** What Excel itself keeps of a fraction. Further digits are the noise of its arithmetic. */
  private static final MathContext DIGITS = new MathContext(15);

  private static final double EXACT_WHOLES = 1L << 53;
  private static final int FALSE_LEAP_DAY = 60;
  private static final int YEAR_10000 = 2_958_466;
  private static final int DAYS_TO_1904 = 1462;

  static ExcelCellValue written(String text) {
    return new ExcelCellValue(text, false, null, null);
  }

  static ExcelCellValue of(boolean value) {
    return typed(Boolean.toString(value));
  }

  static ExcelCellValue of(LocalDateTime time) {
    return typed(
        time.toLocalTime().equals(LocalTime.MIDNIGHT)
            ? time.toLocalDate().toString()
            : DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time).replace('T', ' '));
  }

  /** A number that no date can be stays a number, whatever its format. */
  static ExcelCellValue of(double value, ExcelNumberFormat format, boolean from1904) {
    if (!Double.isFinite(value)) {
      return invalid(Double.toString(value));
    }
    boolean inCalendar = Math.abs(value) < YEAR_10000 - (from1904 ? DAYS_TO_1904 : 0);
    if (format == ExcelNumberFormat.NUMBER
        || !inCalendar
        || (format == ExcelNumberFormat.DATE && value < 0)) {
      return number(value);
    }
    if (format == ExcelNumberFormat.DURATION || (format == ExcelNumberFormat.TIME && value < 1)) {
      return duration(value);
    }
    if (!from1904 && ((int) value == FALSE_LEAP_DAY || value < 1)) {
      return new ExcelCellValue(
          Double.toString(value), false, null, "is a day that only Excel's calendar has");
    }
    return of(DateUtil.getLocalDateTime(value, from1904));
  }

  static ExcelCellValue error(String code) {
    return new ExcelCellValue(code, false, null, "is an error cell");
  }

  static ExcelCellValue invalid(String text) {
    return new ExcelCellValue(
        text, false, null, "is a cell whose value is not of the cell's own type");
  }

  static ExcelCellValue notCalculated(String formula) {
    return new ExcelCellValue(
        "=" + formula,
        false,
        null,
        "is a formula that was never calculated, so it has no stored result; open the file in Excel"
            + " and save it");
  }

  private static ExcelCellValue number(double value) {
    boolean whole = value == Math.rint(value) && Math.abs(value) <= EXACT_WHOLES;
    BigDecimal digits =
        whole
            ? BigDecimal.valueOf((long) value)
            : new BigDecimal(value, DIGITS).stripTrailingZeros();
    return new ExcelCellValue(digits.toPlainString(), true, value, null);
  }

  private static ExcelCellValue duration(double days) {
    long millis = Math.round(Math.abs(days) * Duration.ofDays(1).toMillis());
    return typed(
        (days < 0 ? "-" : "")
            + DurationFormatUtils.formatDuration(
                millis, millis % 1000 == 0 ? "HH:mm:ss" : "HH:mm:ss.SSS"));
  }

  private static ExcelCellValue typed(String text) {
    return new ExcelCellValue(text, true, null, null);
  }
}
