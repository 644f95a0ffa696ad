package dev.millrace.readers.cobol;

import dev.millrace.validation.Misfit;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Turns the bytes of fields into Spark's values. An instance serves one thread. */
final class CobolFieldDecoder {
  private static final int INT_DIGITS = 9;
  private static final int LONG_DIGITS = 18;
  private static final String TOO_LARGE = "has more digits than its PICTURE";

  private final Style style;
  private final CobolNumberDecoder numbers;
  private final CharsetDecoder decoder;
  private final Misfit notText;
  private final byte space;

  /** Which type numbers get. */
  enum NumberTypes {
    MIXED,
    DECIMAL,
    DOUBLE,
    STRING
  }

  /** How COMP-1 and COMP-2 are stored. */
  enum Floats {
    IBM,
    IEEE
  }

  /**
   * A source's settings for its fields.
   *
   * @param emptyValue the value of blank text; null for null
   */
  record Style(
      String codePage,
      CobolDataOriginPlatform machine,
      Floats floats,
      NumberTypes numbers,
      @Nullable String emptyValue)
      implements Serializable {
    DataType typeOf(CopybookField.Field field) {
      if (field.isText() || numbers == NumberTypes.STRING) {
        return DataTypes.StringType;
      }
      if (numbers == NumberTypes.DOUBLE || field.picture().digits() == 0) {
        // IBM's short form has a wider range than a float.
        boolean single =
            field.usage() == CobolUsageClause.FLOAT
                && floats == Floats.IEEE
                && numbers != NumberTypes.DOUBLE;
        return single ? DataTypes.FloatType : DataTypes.DoubleType;
      }
      return exactType(field);
    }

    private DataType exactType(CopybookField.Field field) {
      CobolPictureClause picture = field.picture();
      int precision = picture.precision();
      int scale = Math.max(0, picture.scale());
      int bits = field.size() * Byte.SIZE - (picture.signed() ? 1 : 0);
      boolean fullRange = field.usage() == CobolUsageClause.NATIVE_BINARY;
      if (fullRange) {
        // COMP-5 may use all of its bits, whatever its PICTURE.
        precision =
            Math.max(
                precision,
                BigInteger.TWO.pow(bits).toString().length() - Math.min(0, picture.scale()));
      }
      boolean byBits = fullRange && picture.scale() == 0;
      if (scale > 0
          || numbers == NumberTypes.DECIMAL
          || (byBits ? bits >= Long.SIZE : precision > LONG_DIGITS)) {
        return DataTypes.createDecimalType(Math.min(precision, DecimalType.MAX_PRECISION()), scale);
      }
      return (byBits ? bits < Integer.SIZE : precision <= INT_DIGITS)
          ? DataTypes.IntegerType
          : DataTypes.LongType;
    }
  }

  CobolFieldDecoder(Style style) {
    Charset charset = Charset.forName(style.codePage());
    char[] characters = new char[256];
    for (int code = 0; code < characters.length; code++) {
      characters[code] = (new String(new byte[] {(byte) code}, charset) + "\uFFFD").charAt(0);
    }
    this.style = style;
    this.numbers = new CobolNumberDecoder(style.machine(), characters);
    this.decoder = charset.newDecoder();
    this.notText = new Misfit("not text in " + charset.name() + "; check codePage");
    this.space = " ".getBytes(charset)[0];
  }

  /** The value as its type, or null for a blank. Throws a Misfit if the bytes are no value. */
  @Nullable Object of(CopybookField.Field field, DataType type, byte[] bytes, int at) {
    if (field.isText()) {
      String text = text(field, bytes, at);
      return UTF8String.fromString(text.isEmpty() ? style.emptyValue() : text);
    }
    if (field.picture().digits() == 0) {
      double value = numbers.floating(field, bytes, at, style.floats() == Floats.IBM);
      return type instanceof FloatType
          ? (Object) (float) value
          : type instanceof DoubleType
              ? (Object) value
              : UTF8String.fromString(Double.toString(value));
    }
    BigDecimal number = number(field, bytes, at);
    return number == null ? null : typed(number, type);
  }

  /** A field's text, without the spaces and low values around it. */
  String text(CopybookField.Field field, byte[] bytes, int at) {
    int from = at;
    int to = at + field.size();
    while (from < to && isPadding(bytes[to - 1])) {
      to--;
    }
    while (from < to && isPadding(bytes[from])) {
      from++;
    }
    try {
      return decoder.decode(ByteBuffer.wrap(bytes, from, to - from)).toString();
    } catch (CharacterCodingException e) {
      throw notText;
    }
  }

  /** A field's number, or null for a blank. */
  @Nullable BigDecimal number(CopybookField.Field field, byte[] bytes, int at) {
    boolean mayBeBlank =
        field.usage() == CobolUsageClause.DISPLAY || field.usage() == CobolUsageClause.PACKED;
    if (mayBeBlank && isAll(bytes[at], bytes, at, at + field.size()) && isPadding(bytes[at])) {
      return field.blankWhenZero() ? BigDecimal.ZERO : null;
    }
    return numbers.exact(field, bytes, at);
  }

  /** Whether these bytes are all spaces and low values. */
  boolean isPadding(byte[] bytes, int from, int to) {
    int at = from;
    while (at < to && isPadding(bytes[at])) {
      at++;
    }
    return at >= to;
  }

  private boolean isPadding(byte code) {
    return code == space || code == 0;
  }

  private static boolean isAll(byte code, byte[] bytes, int from, int to) {
    int at = from;
    while (at < to && bytes[at] == code) {
      at++;
    }
    return at == to;
  }

  private static Object typed(BigDecimal number, DataType type) {
    try {
      if (type instanceof DecimalType decimal) {
        BigDecimal scaled = number.setScale(decimal.scale(), RoundingMode.UNNECESSARY);
        if (scaled.precision() > decimal.precision()) {
          throw new Misfit(TOO_LARGE);
        }
        return scaled.precision() <= LONG_DIGITS
            ? Decimal.createUnsafe(
                scaled.scaleByPowerOfTen(decimal.scale()).longValue(),
                decimal.precision(),
                decimal.scale())
            : Decimal.apply(scaled, decimal.precision(), decimal.scale());
      }
      if (type instanceof IntegerType) {
        return number.intValueExact();
      }
      if (type instanceof LongType) {
        return number.longValueExact();
      }
    } catch (ArithmeticException e) {
      throw new Misfit(TOO_LARGE);
    }
    if (type instanceof DoubleType
        && BigDecimal.valueOf(number.doubleValue()).compareTo(number) != 0) {
      throw new Misfit("has more digits than a double keeps; set number = mixed");
    }
    return type instanceof DoubleType
        ? (Object) number.doubleValue()
        : UTF8String.fromString(number.toPlainString());
  }
}
