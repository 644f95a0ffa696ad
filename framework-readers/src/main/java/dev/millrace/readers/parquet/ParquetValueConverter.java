package dev.millrace.readers.parquet;

import static org.apache.spark.sql.functions.call_function;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.timestamp_micros;
import static org.apache.spark.sql.functions.udf;
import static org.apache.spark.sql.functions.when;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.Period;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.util.UUID;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/** Decodes the plain numbers and bytes that Spark has read for a {@link UnsupportedParquetType}. */
final class ParquetValueConverter {
  private static final int NANOS_PER_MICRO = 1000;
  private static final int JULIAN_DAY_OF_1970 = 2_440_588;

  private ParquetValueConverter() {}

  /**
   * A decoded value.
   *
   * @param inexact true where the value has lost digits below a microsecond
   * @param text the value with all of its digits
   */
  record Decoded(Column value, Column inexact, Column text) {
    static Decoded exact(Column value) {
      return new Decoded(value, lit(false), value);
    }
  }

  /** Gives null for null. */
  private interface Decoder<T> extends UDF1<@Nullable T, @Nullable Object> {
    Object decode(T stored);

    @Override
    default @Nullable Object call(@Nullable T stored) {
      return stored == null ? null : decode(stored);
    }
  }

  static Decoded decode(UnsupportedParquetType type, Column stored) {
    int scale = type.scale();
    return switch (type.kind()) {
      case INSTANT_NANOS -> nanos(stored, timestamp_micros(micros(stored)), "Z");
      case LOCAL_NANOS ->
          nanos(
              stored,
              lit(LocalDate.EPOCH.atStartOfDay())
                  .plus(lit(Duration.ofNanos(NANOS_PER_MICRO)).multiply(micros(stored))),
              "");
      case INT96 ->
          new Decoded(
              timestamp_micros(
                  ofBytes(stored, DataTypes.LongType, bytes -> microsOf(int96(bytes)))),
              ofBytes(
                  stored,
                  DataTypes.BooleanType,
                  bytes -> int96(bytes).get(ChronoField.NANO_OF_SECOND) % NANOS_PER_MICRO != 0),
              ofBytes(stored, DataTypes.StringType, bytes -> int96(bytes).toString()));
      case TIME ->
          Decoded.exact(
              asText(
                  stored,
                  units ->
                      DateTimeFormatter.ISO_LOCAL_TIME.format(
                          LocalTime.MIDNIGHT.plusNanos(units * (long) Math.pow(10, 9 - scale)))));
      case UUID ->
          Decoded.exact(ofBytes(stored, DataTypes.StringType, ParquetValueConverter::uuid));
      case FLOAT16 ->
          Decoded.exact(ofBytes(stored, DataTypes.FloatType, ParquetValueConverter::float16));
      case WIDE_DECIMAL ->
          Decoded.exact(
              ofBytes(
                  stored,
                  DataTypes.StringType,
                  bytes -> new BigDecimal(new BigInteger(bytes), scale).toPlainString()));
      case INTERVAL ->
          Decoded.exact(ofBytes(stored, DataTypes.StringType, ParquetValueConverter::interval));
      case NULL -> Decoded.exact(lit(null));
      case OTHER -> Decoded.exact(stored);
    };
  }

  private static Decoded nanos(Column stored, Column value, String zone) {
    return new Decoded(
        value,
        stored.mod(NANOS_PER_MICRO).notEqual(0),
        asText(
            stored,
            nanos ->
                DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(
                        LocalDate.EPOCH.atStartOfDay().plusNanos(nanos))
                    + zone));
  }

  /** Rounded down, also before 1970. */
  private static Column micros(Column nanos) {
    return call_function("div", nanos, lit(NANOS_PER_MICRO))
        .minus(when(nanos.mod(NANOS_PER_MICRO).lt(0), 1).otherwise(0));
  }

  private static long microsOf(Instant time) {
    return Math.addExact(
        Math.multiplyExact(time.getEpochSecond(), 1_000_000), time.getNano() / NANOS_PER_MICRO);
  }

  private static Column ofBytes(Column stored, DataType type, Decoder<byte[]> decoder) {
    return udf(decoder, type).apply(stored);
  }

  private static Column asText(Column stored, Decoder<Long> decoder) {
    return udf(decoder, DataTypes.StringType).apply(stored.cast(DataTypes.LongType));
  }

  /** The nanoseconds of the day, and then the Julian day. */
  private static Instant int96(byte[] bytes) {
    ByteBuffer parts = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    long nanos = parts.getLong();
    return Instant.ofEpochSecond(
        Duration.ofDays((long) parts.getInt() - JULIAN_DAY_OF_1970).toSeconds(), nanos);
  }

  private static String uuid(byte[] bytes) {
    ByteBuffer halves = ByteBuffer.wrap(bytes);
    return new UUID(halves.getLong(), halves.getLong()).toString();
  }

  /** IEEE 754 binary16, which Java has a method for only from version 20. */
  private static float float16(byte[] bytes) {
    int bits = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).getShort();
    int exponent = (bits >> 10) & 0x1F;
    int fraction = bits & 0x3FF;
    float size =
        exponent == 0x1F
            ? (fraction == 0 ? Float.POSITIVE_INFINITY : Float.NaN)
            : exponent == 0
                ? Math.scalb((float) fraction, -24)
                : Math.scalb((float) (fraction | 0x400), exponent - 25);
    return bits < 0 ? -size : size;
  }

  /** Months, days and milliseconds, as ISO 8601 writes them. */
  private static String interval(byte[] bytes) {
    ByteBuffer parts = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    return Period.of(0, parts.getInt(), parts.getInt())
        + Duration.ofMillis(Integer.toUnsignedLong(parts.getInt())).toString().substring(1);
  }
}
