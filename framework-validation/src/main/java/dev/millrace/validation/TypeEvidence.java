package dev.millrace.validation;

import java.io.Serializable;
import java.math.BigDecimal;
import java.nio.CharBuffer;
import java.util.EnumSet;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NumericType;

/**
 * The types that all of a column's values so far would fit. The choice leaves room for later runs'
 * values, and never changes a code into a number: 02134 and +44123 are text.
 */
public final class TypeEvidence implements Serializable {
  private static final int PRECISION = 38;
  private static final int LEAST_SCALE = 6;
  private static final Pattern CODE = Pattern.compile("\\+.*|-?0[0-9].*");
  private static final Pattern BOOLEAN = Pattern.compile("(?i)true|false");
  private static final Pattern DIGITS = Pattern.compile("[-+]?[0-9]+");

  private static final Set<Kind> NUMBERS = Set.of(Kind.LONG, Kind.DECIMAL, Kind.DOUBLE);

  private final Set<Kind> possible = EnumSet.allOf(Kind.class);
  private boolean seen;
  private int wholeDigits;
  private int scale;

  /** In the order of preference. */
  private enum Kind {
    LONG,
    DECIMAL,
    DOUBLE,
    BOOLEAN,
    DATE,
    TIMESTAMP
  }

  /** Reads values in one file's style. An instance serves one thread. */
  public static final class Judge {
    private final Pattern number;
    private final NumberSpelling spelling;
    private final ValueParser doubles;
    private final ValueParser dates;
    private final ValueParser timestamps;
    private final boolean hasPattern;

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
      this.spelling = new NumberSpelling(style);
      this.doubles = ValueParser.of(DataTypes.DoubleType, style).orElseThrow();
      this.dates = ValueParser.of(DataTypes.DateType, style).orElseThrow();
      this.timestamps = ValueParser.of(DataTypes.TimestampType, style).orElseThrow();
      this.hasPattern = style.dateFormat() != null || style.timestampFormat() != null;
    }
  }

  /** A parser for a column whose type was inferred, perhaps from the values of earlier runs. */
  public static ValueParser guarding(DataType type, ValueParser parser) {
    Misfit code =
        new Misfit("starts with a 0 or + that the inferred type would drop; declare a schema");
    return (text, start, end) -> {
      if (type instanceof NumericType
          && text[start] <= '0'
          && CODE.matcher(CharBuffer.wrap(text, start, end - start)).matches()) {
        throw code;
      }
      try {
        return parser.parse(text, start, end);
      } catch (Misfit e) {
        throw e.hasTwoMeanings()
            ? e
            : new Misfit(
                e.getMessage() + "; the type was inferred, so declare a schema to change it");
      }
    };
  }

  /** Whether the column could still be anything but text. */
  public boolean isOpen() {
    return !possible.isEmpty();
  }

  /** Takes in one value. One with two meanings fits: it will be a reject that names the setting. */
  public void add(String value, Judge judge) {
    String text = value.replaceAll("^\\h+|\\h+$", "");
    if (text.isEmpty()) {
      return;
    }
    seen = true;
    addNumber(text, judge);
    boolean timely = judge.hasPattern || !DIGITS.matcher(text).matches();
    keep(Kind.BOOLEAN, () -> BOOLEAN.matcher(text).matches());
    keep(Kind.DATE, () -> timely && !text.contains(":") && fits(() -> judge.dates.parse(text)));
    keep(Kind.TIMESTAMP, () -> timely && fits(() -> judge.timestamps.parse(text)));
  }

  /** Takes in the values that another has seen. */
  public void addAll(TypeEvidence other) {
    possible.retainAll(other.possible);
    seen |= other.seen;
    wholeDigits = Math.max(wholeDigits, other.wholeDigits);
    scale = Math.max(scale, other.scale);
  }

  /** The best type. A column with no values is text. */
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
        .orElse(DataTypes.StringType);
  }

  private void addNumber(String text, Judge judge) {
    Matcher shape = judge.number.matcher(text);
    keep(Kind.DOUBLE, () -> shape.matches() && fits(() -> judge.doubles.parse(text)));
    if (!shape.matches() || CODE.matcher(text).matches()) {
      possible.removeAll(NUMBERS);
    } else if (shape.group("exponent") != null) {
      possible.removeAll(Set.of(Kind.LONG, Kind.DECIMAL));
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
