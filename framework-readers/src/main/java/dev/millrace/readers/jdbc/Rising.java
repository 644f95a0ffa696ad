package dev.millrace.readers.jdbc;

import static java.util.Objects.requireNonNull;

import dev.millrace.MillraceException;
import dev.millrace.spi.TableSource;
import dev.millrace.support.Words;
import dev.millrace.support.jdbc.Session;
import java.math.BigDecimal;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Follows a column whose values are given out in order, but may be committed out of it. A value is
 * safe once every transaction that might hold a lower one has had {@code lag} to end.
 *
 * @param zone that of a column of times without one, if the config gives it
 */
record Rising(
    Selection selection, String column, Duration lag, Optional<ZoneId> zone, ZoneId applicationZone)
    implements TableSource.Progress {
  @Override
  public String location(Map<String, String> variables) {
    return column.toLowerCase(Locale.ROOT) + " in " + selection.location(variables);
  }

  @Override
  public TableSource.Look look(TableSource.Cursor from, Map<String, String> variables) {
    return selection.with(
        variables,
        rows -> {
          Scale scale = scale(rows);
          Session session = rows.session();
          Condition all = new Condition(rows.from());
          if (session
              .first("SELECT 1 FROM " + all.and(scale.sql() + " IS NULL").sql())
              .isPresent()) {
            throw new MillraceException(
                "Cannot read %s: \"%s\" is null in some rows, which no run would ever find. Give them a value, or leave them out with where."
                    .formatted(rows.title(), column));
          }
          Optional<BigDecimal> latest = scale.find(session, "MAX", all);
          Instant now = now(session);
          TableSource.Cursor next =
              scale.isTime()
                  ? byClock(from, scale, session, all, now)
                  : bySight(from, scale, latest, now);
          return new TableSource.Look(
              next, latest.flatMap(it -> note(scale, it, next.read())).stream().toList());
        });
  }

  @Override
  public TableSource.Cursor end(Map<String, String> variables) {
    return selection.with(
        variables,
        rows -> {
          Scale scale = scale(rows);
          Condition all = new Condition(rows.from());
          // A time in the future would hide every row until then.
          Condition past =
              scale.isTime()
                  ? scale.limit(
                      all, "<=", scale.of(onItsClock(rows.session(), now(rows.session()))))
                  : all;
          return TableSource.Cursor.at(
              scale.find(rows.session(), "MAX", past).map(scale::text).orElse(null));
        });
  }

  /** The selected rows that lie in a span. */
  Condition within(Selection.Rows rows, TableSource.Span span) throws SQLException {
    Scale scale = scale(rows);
    Condition all = new Condition(rows.from());
    return span.equals(TableSource.Span.NONE)
        ? all.and("1 = 0")
        : scale.limit(
            after(scale, all, span.after()), "<=", scale.stored(requireNonNull(span.through())));
  }

  private Scale scale(Selection.Rows rows) throws SQLException {
    return rows.scale("incrementalColumn", column);
  }

  private TableSource.Cursor byClock(
      TableSource.Cursor from, Scale scale, Session session, Condition all, Instant now)
      throws SQLException {
    ZonedDateTime safe = onItsClock(session, now.minus(lag));
    // A column may keep only whole seconds, or days, and the present one is not over.
    Condition ripe =
        scale.limit(
            after(scale, all, from.read()), "<", scale.of(safe.truncatedTo(ChronoUnit.SECONDS)));
    return TableSource.Cursor.at(
        scale.find(session, "MAX", ripe).map(scale::text).orElse(from.read()));
  }

  private TableSource.Cursor bySight(
      TableSource.Cursor from, Scale scale, Optional<BigDecimal> latest, Instant now) {
    if (from.seenAt() != null && from.seenAt().plus(lag).isAfter(now)) {
      return from;
    }
    String read = from.seen() != null ? from.seen() : from.read();
    return latest
        .filter(value -> read == null || value.compareTo(scale.stored(read)) > 0)
        .map(scale::text)
        .map(
            seen ->
                lag.isZero()
                    ? TableSource.Cursor.at(seen)
                    : new TableSource.Cursor(read, seen, now))
        .orElse(TableSource.Cursor.at(read));
  }

  private Optional<String> note(Scale scale, BigDecimal latest, @Nullable String read) {
    int order = read == null ? 1 : latest.compareTo(scale.stored(read));
    if (order > 0) {
      return Optional.of(
          "rows up to %s = %s wait for the lag of %s; a later run reads them"
              .formatted(column, scale.text(latest), Words.duration(lag)));
    }
    return order == 0
        ? Optional.empty()
        : Optional.of(
            "%s now ends at %s, and runs have read through %s. If the table has started over, use \"millrace state move SOURCE --drop\""
                .formatted(column, scale.text(latest), read));
  }

  /**
   * Times without a zone were written on the application's clock or on the server's. The one that
   * is behind can only delay a row, where the other could lose it.
   */
  private ZonedDateTime onItsClock(Session session, Instant time) throws SQLException {
    if (zone.isPresent()) {
      return time.atZone(zone.get());
    }
    String ahead =
        switch (session.product()) {
          // The driver hides the server's timezone. Unless someone has changed one, its log has the
          // same.
          case POSTGRESQL ->
              "SELECT EXTRACT(EPOCH FROM (now() AT TIME ZONE current_setting('log_timezone')) -"
                  + " (now() AT TIME ZONE 'UTC'))";
          case MYSQL ->
              "SELECT TIMESTAMPDIFF(SECOND, NOW(), CONVERT_TZ(NOW(), '+00:00',"
                  + " @@global.time_zone))";
          case OTHER -> "";
        };
    ZoneOffset server =
        ahead.isEmpty()
            ? clock(session).getOffset()
            : ZoneOffset.ofTotalSeconds(
                new BigDecimal(session.first(ahead).orElseThrow().get(0)).intValue());
    return Collections.min(
        List.of(time.atZone(applicationZone), time.atZone(server)),
        Comparator.comparing(ZonedDateTime::toLocalDateTime));
  }

  private static Condition after(Scale scale, Condition rows, @Nullable String value) {
    return value == null ? rows : scale.limit(rows, ">", scale.stored(value));
  }

  private static Instant now(Session session) throws SQLException {
    return clock(session).toInstant();
  }

  private static OffsetDateTime clock(Session session) throws SQLException {
    boolean mysql = session.product() == Session.Product.MYSQL;
    String sql =
        switch (session.connection().getMetaData().getDatabaseProductName()) {
          case "Oracle" -> "SELECT SYSTIMESTAMP FROM DUAL";
          case "Microsoft SQL Server" -> "SELECT SYSDATETIMEOFFSET()";
          default -> mysql ? "SELECT UTC_TIMESTAMP(6)" : "VALUES (CURRENT_TIMESTAMP)";
        };
    try (PreparedStatement query = session.prepare(sql);
        ResultSet row = query.executeQuery()) {
      row.next();
      return mysql
          ? row.getObject(1, LocalDateTime.class).atOffset(ZoneOffset.UTC)
          : row.getObject(1, OffsetDateTime.class);
    }
  }
}
