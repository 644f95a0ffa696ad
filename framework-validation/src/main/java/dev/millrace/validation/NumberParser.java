package dev.millrace.validation;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Locale;
import java.util.stream.LongStream;
import org.apache.spark.sql.types.ByteType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.ShortType;

/** Reads a number of any numeric type, without rounding. */
final class NumberParser implements ValueParser {
  private static final int LONG_DIGITS = 18;
  private static final int DOUBLE_DIGITS = 15;
  private static final int FLOAT_DIGITS = 6;
  private static final int SHOWN_BY_SPREADSHEETS = 11;
  private static final long[] TENS =
      LongStream.iterate(1, n -> n * 10).limit(LONG_DIGITS + 1).toArray();

  private final DataType type;
  private final NumberSpelling spelling;
  private final boolean plainPoint;
  private final boolean threeDigitsInDoubt;
  private final Misfit misfit;

  NumberParser(DataType type, TextStyle style) {
    this.type = type;
    this.spelling = new NumberSpelling(style);
    this.plainPoint = spelling.pointMayBeDecimal();
    this.threeDigitsInDoubt = spelling.pointIsInDoubt();
    this.misfit = Misfit.of(type);
  }

  /** Takes the commonest spelling, such as -12.50, without allocating. */
  @Override
  public Object parse(char[] text, int start, int end) {
    boolean negative = start < end && text[start] == '-';
    long unscaled = 0;
    int digits = 0;
    int point = -1;
    for (int i = negative ? start + 1 : start; i < end; i++) {
      char c = text[i];
      if (c >= '0' && c <= '9') {
        unscaled = unscaled * 10 + (c - '0');
        digits++;
      } else if (c == '.' && point < 0 && plainPoint) {
        point = i;
      } else {
        return spelled(text, start, end);
      }
    }
    int scale = point < 0 ? 0 : end - point - 1;
    if (digits == 0 || digits > LONG_DIGITS || (scale == 3 && threeDigitsInDoubt)) {
      return spelled(text, start, end);
    }
    return plain(negative ? -unscaled : unscaled, digits, scale);
  }

  private Object plain(long unscaled, int digits, int scale) {
    if (type instanceof DecimalType decimal) {
      int pad = decimal.scale() - scale;
      if (pad >= 0 && digits + pad <= Math.min(decimal.precision(), LONG_DIGITS)) {
        return Decimal.createUnsafe(unscaled * TENS[pad], decimal.precision(), decimal.scale());
      }
    } else if (type instanceof DoubleType) {
      if (digits <= DOUBLE_DIGITS) {
        // Both operands are exact, so the quotient is the nearest double.
        return (double) unscaled / (double) TENS[scale];
      }
    } else if (scale == 0 && !(type instanceof FloatType)) {
      return integer(unscaled);
    }
    return exact(BigDecimal.valueOf(unscaled, scale));
  }

  private Object spelled(char[] text, int start, int end) {
    String written = new String(text, start, end - start);
    if (type instanceof DoubleType || type instanceof FloatType) {
      Double special =
          switch (written.toLowerCase(Locale.ROOT)) {
            case "nan" -> Double.NaN;
            case "inf", "+inf", "infinity", "+infinity" -> Double.POSITIVE_INFINITY;
            case "-inf", "-infinity" -> Double.NEGATIVE_INFINITY;
            default -> null;
          };
      if (special != null) {
        return type instanceof FloatType ? (Object) special.floatValue() : special;
      }
    }
    return exact(spelling.read(written).orElseThrow(() -> misfit));
  }

  private Object exact(BigDecimal value) {
    if (type instanceof DoubleType) {
      return keepsDigits(value, value.doubleValue(), DOUBLE_DIGITS, Double.MIN_NORMAL);
    }
    if (type instanceof FloatType) {
      return keepsDigits(value, value.floatValue(), FLOAT_DIGITS, Float.MIN_NORMAL);
    }
    if (value.scale() < 0 && value.precision() - value.scale() > SHOWN_BY_SPREADSHEETS) {
      throw new Misfit(
          "is rounded, as a spreadsheet shows a long number; export it with all of its digits");
    }
    try {
      if (type instanceof DecimalType decimal) {
        BigDecimal scaled = value.setScale(decimal.scale(), RoundingMode.UNNECESSARY);
        if (scaled.precision() > decimal.precision()) {
          throw misfit;
        }
        return Decimal.apply(scaled, decimal.precision(), decimal.scale());
      }
      return integer(value.longValueExact());
    } catch (ArithmeticException e) {
      throw misfit;
    }
  }

  /** A binary number fits when it gives the written digits back. */
  private Number keepsDigits(BigDecimal written, Number binary, int safeDigits, double least) {
    double magnitude = Math.abs(binary.doubleValue());
    if (Double.isInfinite(magnitude)) {
      throw misfit;
    }
    int digits = written.stripTrailingZeros().precision();
    if ((digits <= safeDigits && magnitude >= least)
        || new BigDecimal(binary.toString()).compareTo(written) == 0
        || new BigDecimal(binary.doubleValue()).round(new MathContext(digits)).compareTo(written)
            == 0) {
      return binary;
    }
    throw new Misfit("has more digits than a " + type.simpleString() + " keeps; declare a decimal");
  }

  private Object integer(long value) {
    if (type instanceof LongType) {
      return value;
    }
    if (type instanceof IntegerType && value == (int) value) {
      return (int) value;
    }
    if (type instanceof ShortType && value == (short) value) {
      return (short) value;
    }
    if (type instanceof ByteType && value == (byte) value) {
      return (byte) value;
    }
    throw misfit;
  }
}
