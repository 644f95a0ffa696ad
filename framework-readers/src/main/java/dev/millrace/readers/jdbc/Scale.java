package dev.millrace.readers.jdbc;

import dev.millrace.spi.Values;
import dev.millrace.support.jdbc.Session;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.EnumSet;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * A column of numbers or times, whose values are handled as numbers: themselves, days, or seconds
 * since 1970.
 *
 * @param sql its quoted name
 */
record Scale(String sql, Stored kind) {
  private static final int NANO_DIGITS = 9;

  static Optional<Scale> of(Session session, Session.Column column) throws SQLException {
    Stored kind = Stored.of(session.product(), column);
    return EnumSet.of(
                Stored.INT,
                Stored.LONG,
                Stored.DECIMAL,
                Stored.ANY_NUMBER,
                Stored.DATE,
                Stored.LOCAL_TIME,
                Stored.INSTANT,
                Stored.UTC_TIME)
            .contains(kind)
        ? Optional.of(new Scale(session.quote(column.name()), kind))
        : Optional.empty();
  }

  boolean isTime() {
    return EnumSet.of(Stored.DATE, Stored.LOCAL_TIME, Stored.INSTANT, Stored.UTC_TIME)
        .contains(kind);
  }

  /** The column's MIN or MAX among some rows, if there are any. */
  Optional<BigDecimal> find(Session session, String aggregate, Condition rows) throws SQLException {
    try (PreparedStatement query =
            session.prepare(
                "SELECT %s(%s) FROM %s".formatted(aggregate, sql, rows.sql()),
                rows.values().toArray());
        ResultSet found = query.executeQuery()) {
      found.next();
      return switch (kind) {
        case DATE ->
            Optional.ofNullable(found.getObject(1, LocalDate.class))
                .map(day -> of(day.atStartOfDay(ZoneOffset.UTC)));
        case LOCAL_TIME, UTC_TIME ->
            Optional.ofNullable(found.getObject(1, LocalDateTime.class))
                .map(time -> of(time.atZone(ZoneOffset.UTC)));
        case INSTANT ->
            Optional.ofNullable(found.getObject(1, OffsetDateTime.class))
                .map(time -> of(time.toZonedDateTime()));
        default -> Optional.ofNullable(found.getBigDecimal(1));
      };
    }
  }

  /** A time on this scale. A column without a zone takes it as its clock shows it. */
  BigDecimal of(ZonedDateTime time) {
    if (kind == Stored.DATE) {
      return BigDecimal.valueOf(time.toLocalDate().toEpochDay());
    }
    long seconds =
        kind == Stored.LOCAL_TIME
            ? time.toLocalDateTime().toEpochSecond(ZoneOffset.UTC)
            : time.toEpochSecond();
    return BigDecimal.valueOf(seconds).add(BigDecimal.valueOf(time.getNano(), NANO_DIGITS));
  }

  /** A value as people write it. {@link #stored} reads it back. */
  String text(BigDecimal value) {
    return isTime() ? bound(value).toString() : value.stripTrailingZeros().toPlainString();
  }

  /** Reads what {@link #text} gave, to the nanosecond. */
  BigDecimal stored(String text) {
    try {
      return !isTime()
          ? new BigDecimal(text)
          : of(
              switch (kind) {
                case DATE -> LocalDate.parse(text).atStartOfDay(ZoneOffset.UTC);
                case INSTANT -> ZonedDateTime.parse(text);
                default -> LocalDateTime.parse(text).atZone(ZoneOffset.UTC);
              });
    } catch (DateTimeException | NumberFormatException e) {
      throw new IllegalArgumentException(
          "its position %s is no value of %s. Use \"millrace state move SOURCE --drop\""
              .formatted(text, sql),
          e);
    }
  }

  /** Reads a bound that a user gave, or throws IllegalArgumentException. */
  BigDecimal parse(String text) {
    Supplier<IllegalArgumentException> unfit =
        () ->
            new IllegalArgumentException(
                "\"%s\" is no %s, as the values of %s are. Correct it"
                    .formatted(text, isTime() ? "time" : "number", sql));
    if (isTime()) {
      return of(Values.moment(text, ZoneOffset.UTC).orElseThrow(unfit).atZone(ZoneOffset.UTC));
    }
    try {
      return new BigDecimal(text);
    } catch (NumberFormatException e) {
      throw unfit.get();
    }
  }

  /** Some rows, less those whose value does not compare in this way. */
  Condition limit(Condition rows, String operator, BigDecimal value) {
    return rows.and(sql + " " + operator + " ?", bound(value));
  }

  Serializable bound(BigDecimal value) {
    BigDecimal whole = value.setScale(0, RoundingMode.FLOOR);
    if (!isTime()) {
      // Compared with a decimal, a column of integers would not use its index.
      return whole.compareTo(value) == 0 && whole.toBigInteger().bitLength() < Long.SIZE
          ? (Serializable) whole.longValue()
          : value;
    }
    if (kind == Stored.DATE) {
      return LocalDate.ofEpochDay(whole.longValue());
    }
    LocalDateTime time =
        LocalDateTime.ofEpochSecond(
            whole.longValue(),
            value.subtract(whole).movePointRight(NANO_DIGITS).intValue(),
            ZoneOffset.UTC);
    return kind == Stored.INSTANT ? time.atOffset(ZoneOffset.UTC) : time;
  }
}
