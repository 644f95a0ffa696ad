package dev.millrace.validation;

import java.io.Serializable;
import java.math.BigDecimal;
import java.util.EnumSet;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DoubleType;

/**
 * The types that all of a column's values so far would fit. The choice leaves room for later runs'
 * values, and never changes a code into a number: 02134 and +44123 are text.
 */
public final class ColumnTypeInferrer implements Serializable {
  private static final int PRECISION = 38;
  private static final int LEAST_SCALE = 6;
  private static final Pattern CODE = Pattern.compile("\\+.*|-?0[0-9].*");
  private static final Pattern BOOLEAN = Pattern.compile("(?i)true|false");
  private static final Pattern ROUNDED = Pattern.compile("[1-9]([.,][0-9]+)?E\\+1[1-8]");
  private static final Pattern DIGITS = Pattern.compile("[-+]?[0-9]+");

  private static final Set<Kind> NUMBERS = Set.of(Kind.LONG, Kind.DECIMAL, Kind.DOUBLE);

  private final Set<Kind> possible = EnumSet.allOf(Kind.class);
  private boolean hasRows;
  private boolean seen;
  private int wholeDigits;
  private int scale;

  /** In the order of preference. */
  private enum Kind {
    DATE,
    TIMESTAMP,
    LONG,
    DECIMAL,
    DOUBLE,
    BOOLEAN
  }

  /** Reads values in one file's style. An instance serves one thread. */
  public static final class Judge {
    private final Pattern number;
    private final NumberSeparatorResolver spelling;
    private final ValueParser doubles;
    private final ValueParser dates;
    private final ValueParser timestamps;
    private final TextStyle style;

    public Judge(TextStyle style) {
      // Unless the source or its file says otherwise, 1,2 is a list and 192.168.100.200 an address.
      String decimal =
          style.decimalSeparator() != null
              ? style.decimalSeparator().toString()
              : style.pointMayGroup() || Objects.equals(style.groupingSeparator(), '.')
                  ? ".,"
                  : ".";
      String grouping =
          style.groupingSeparator() != null ? style.groupingSeparator().toString() : "";
      String whole = "[0-9][0-9" + (grouping.isEmpty() ? "" : Pattern.quote(grouping)) + "]*";
      this.number =
          Pattern.compile(
              "-?%s(?:[%s][0-9]+)?(?<exponent>[eE][-+][0-9]+)?"
                  .formatted(whole, Pattern.quote(decimal)));
      this.spelling = new NumberSeparatorResolver(style);
      this.doubles = ValueParser.of(DataTypes.DoubleType, style).orElseThrow();
      this.dates = ValueParser.of(DataTypes.DateType, style).orElseThrow();
      this.timestamps = ValueParser.of(DataTypes.TimestampType, style).orElseThrow();
      this.style = style;
    }

    /** Whether the text is written as the numbers of an inferred column of this type are. */
    boolean isNumber(CharSequence text, DataType type) {
      Matcher shape = number.matcher(text);
      return shape.matches()
          && !CODE.matcher(text).matches()
          && (type instanceof DoubleType || shape.group("exponent") == null);
    }
  }

  /** Whether the column could still be anything but text. */
  public boolean isOpen() {
    return !possible.isEmpty();
  }

  /**
   * Takes in one value, which is empty for a null. One with two meanings fits: it will be a reject
   * that names the setting.
   */
  public void add(String value, Judge judge) {
    hasRows = true;
    String text = StringUtils.strip(value, " \t\u00a0\u202f");
    if (text.isEmpty()) {
      return;
    }
    seen = true;
    addNumber(text, judge);
    boolean spelled = !DIGITS.matcher(text).matches();
    keep(Kind.BOOLEAN, () -> BOOLEAN.matcher(text).matches());
    keep(
        Kind.DATE,
        () ->
            (spelled || judge.style.dateFormat() != null)
                && !text.contains(":")
                && fits(() -> judge.dates.parse(text)));
    keep(
        Kind.TIMESTAMP,
        () ->
            (spelled || judge.style.timestampFormat() != null)
                && fits(() -> judge.timestamps.parse(text)));
  }

  /** Takes in a value that its file stores as text, whatever it looks like. */
  public void addText() {
    hasRows = true;
    seen = true;
    possible.clear();
  }

  /** Takes in the values that another has seen. */
  public void addAll(ColumnTypeInferrer other) {
    possible.retainAll(other.possible);
    seen |= other.seen;
    hasRows |= other.hasRows;
    wholeDigits = Math.max(wholeDigits, other.wholeDigits);
    scale = Math.max(scale, other.scale);
  }

  /** The best type. A column with no values is text, and one with no rows has none yet. */
  public DataType type() {
    int room = PRECISION - wholeDigits;
    return possible.stream()
        .filter(kind -> seen && (kind != Kind.DECIMAL || scale <= room))
        .findFirst()
        .map(
            kind ->
                switch (kind) {
                  case LONG -> DataTypes.LongType;
                  case DECIMAL ->
                      DataTypes.createDecimalType(
                          PRECISION, scale == 0 ? 0 : Math.max(scale, Math.min(room, LEAST_SCALE)));
                  case DOUBLE -> DataTypes.DoubleType;
                  case BOOLEAN -> DataTypes.BooleanType;
                  case DATE -> DataTypes.DateType;
                  case TIMESTAMP -> DataTypes.TimestampType;
                })
        .orElse(hasRows ? DataTypes.StringType : DataTypes.NullType);
  }

  private void addNumber(String text, Judge judge) {
    Matcher shape = judge.number.matcher(text);
    keep(Kind.DOUBLE, () -> shape.matches() && fits(() -> judge.doubles.parse(text)));
    if (!shape.matches() || CODE.matcher(text).matches()) {
      possible.removeAll(NUMBERS);
    } else if (shape.group("exponent") != null) {
      possible.remove(Kind.DECIMAL);
      // Among whole numbers this is an id that a spreadsheet has rounded, and must be rejected.
      keep(Kind.LONG, () -> ROUNDED.matcher(text).matches());
    } else {
      try {
        judge.spelling.read(text).ifPresentOrElse(this::measure, () -> possible.removeAll(NUMBERS));
      } catch (Misfit twoMeanings) {
        possible.remove(Kind.LONG);
        scale = Math.max(scale, 1);
      }
    }
  }

  private void measure(BigDecimal number) {
    wholeDigits = Math.max(wholeDigits, number.precision() - number.scale());
    scale = Math.max(scale, number.scale());
    keep(Kind.LONG, () -> number.scale() == 0 && number.unscaledValue().bitLength() < Long.SIZE);
  }

  private void keep(Kind kind, BooleanSupplier fits) {
    if (possible.contains(kind) && !fits.getAsBoolean()) {
      possible.remove(kind);
    }
  }

  private static boolean fits(Runnable parsing) {
    try {
      parsing.run();
      return true;
    } catch (Misfit e) {
      return e.hasTwoMeanings();
    }
  }
}
