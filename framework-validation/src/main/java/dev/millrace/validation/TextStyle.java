package dev.millrace.validation;

import java.io.Serializable;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.util.Locale;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DateType;
import org.jspecify.annotations.Nullable;

/**
 * How a source writes numbers and times. Where a part is null, every spelling that has only one
 * meaning is read.
 *
 * @param dateFormat a {@link DateTimeFormatter} pattern for dates
 * @param timestampFormat the same for timestamps
 * @param zone the zone of timestamps that name none
 * @param decimalSeparator what precedes a fraction
 * @param groupingSeparator what stands between thousands
 * @param pointMayGroup whether "1.250" might mean 1250, as it might in a semicolon file
 * @param dateOrder whether the day or the month comes first in a date such as 03/04/2024
 */
public record TextStyle(
    @Nullable String dateFormat,
    @Nullable String timestampFormat,
    ZoneId zone,
    @Nullable Character decimalSeparator,
    @Nullable Character groupingSeparator,
    boolean pointMayGroup,
    DayMonthOrder dateOrder)
    implements Serializable {

  /** No settings but the zone. */
  public static TextStyle in(ZoneId zone) {
    return new TextStyle(null, null, zone, null, null, false, DayMonthOrder.UNKNOWN);
  }

  /** This style in a file whose authors may write a point between thousands. */
  public TextStyle wherePointMayGroup() {
    return new TextStyle(
        dateFormat, timestampFormat, zone, decimalSeparator, groupingSeparator, true, dateOrder);
  }

  /** This style in a column whose dates have this order. */
  public TextStyle withDateOrder(DayMonthOrder order) {
    return new TextStyle(
        dateFormat,
        timestampFormat,
        zone,
        decimalSeparator,
        groupingSeparator,
        pointMayGroup,
        order);
  }

  /** Whether values of this type are dates or timestamps for which the source gives no pattern. */
  public boolean lacksPatternFor(DataType type) {
    return Columns.isTime(type)
        && (type instanceof DateType ? dateFormat : timestampFormat) == null;
  }

  /** The strict formatter for a pattern; throws IllegalArgumentException for a bad one. */
  public static DateTimeFormatter formatter(String pattern) {
    String letters = pattern.replaceAll("'[^']*'", "");
    if (letters.contains("Y") && !letters.contains("w")) {
      throw new IllegalArgumentException("Y is the year of a week; write yyyy");
    }
    if (letters.contains("D") && letters.contains("M")) {
      throw new IllegalArgumentException("D is the day of the year; write dd");
    }
    if (letters.contains("h") && !letters.contains("a")) {
      throw new IllegalArgumentException(
          "h is the hour from 1 to 12; write HH, or add a for AM/PM");
    }
    if (!letters.matches("(?s)(?=.*[yuY]).*[MLDw].*")) {
      throw new IllegalArgumentException(
          "expected a pattern with a year and a month, such as yyyy-MM-dd; mm is the minute");
    }
    DateTimeFormatterBuilder builder =
        new DateTimeFormatterBuilder().parseCaseInsensitive().appendPattern(pattern);
    if (!letters.matches("(?s).*[dDw].*")) {
      builder.parseDefaulting(ChronoField.DAY_OF_MONTH, 1);
    }
    return builder
        .parseDefaulting(ChronoField.ERA, 1)
        .toFormatter(Locale.US)
        .withResolverStyle(ResolverStyle.STRICT);
  }
}
