package dev.millrace.readers.excel;

import java.util.Locale;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** What a cell's number format says that its number is. Excel stores dates and times as numbers. */
enum ExcelNumberFormat {
  NUMBER,
  /** Shows the day or the year. */
  DATE,
  /** Shows only the time of day, though the number may have a day too. */
  TIME,
  /** Shows hours, minutes or seconds that run on beyond a day. */
  DURATION;

  private static final Pattern LITERALS = Pattern.compile("\"[^\"]*+\"?|[\\\\_*!].");
  private static final Pattern ELAPSED = Pattern.compile("\\[(h++|m++|s++)]");
  private static final Pattern NO_CODES =
      Pattern.compile(
          "\\[[^\\]]*+]|general|standard|boolean|g/[^;]*+|am/pm|a/p|(?<=s)[.,]0++|^b[12]");
  private static final Pattern DIGITS = Pattern.compile("[0#?@]");

  /** The letters of days and years, of Japanese eras, of Buddhist years, and in Thai. */
  private static final Pattern DAY_OR_YEAR = Pattern.compile("[dyegbวดป]|mmm|aaa");

  private static final Pattern CLOCK = Pattern.compile("[hsชนท]");

  /**
   * Tells a format's kind. Any text is allowed.
   *
   * @param code the format's text, or null for a built-in format, which each locale shows in its
   *     own way
   */
  static ExcelNumberFormat of(int id, @Nullable String code) {
    if (code == null) {
      return builtIn(id);
    }
    String forPositive =
        StringUtils.substringBefore(
            LITERALS.matcher(code.toLowerCase(Locale.ROOT)).replaceAll(""), ';');
    if (ELAPSED.matcher(forPositive).find()) {
      return DURATION;
    }
    String letters = NO_CODES.matcher(forPositive).replaceAll("");
    if (DIGITS.matcher(letters).find()) {
      return NUMBER;
    }
    if (DAY_OR_YEAR.matcher(letters).find()) {
      return DATE;
    }
    return CLOCK.matcher(letters).find() ? TIME : letters.contains("m") ? DATE : NUMBER;
  }

  /** By ECMA-376, part 1, 18.8.30. The ids from 27 are East Asian, and those from 71 Thai. */
  private static ExcelNumberFormat builtIn(int id) {
    return switch (id) {
      case 14,
          15,
          16,
          17,
          22,
          27,
          28,
          29,
          30,
          31,
          36,
          50,
          51,
          52,
          53,
          54,
          57,
          58,
          71,
          72,
          73,
          74,
          77,
          81 ->
          DATE;
      case 18, 19, 20, 21, 32, 33, 34, 35, 45, 47, 55, 56, 75, 76, 78, 80 -> TIME;
      case 46, 79 -> DURATION;
      default -> NUMBER;
    };
  }
}
