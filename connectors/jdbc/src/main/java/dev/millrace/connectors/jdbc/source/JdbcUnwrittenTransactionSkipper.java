package dev.millrace.connectors.jdbc.source;

import dev.millrace.connectors.jdbc.source.OpenDatabaseTransactions.Dated;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Lets a column of times move past the transactions that have only read so far. If one of them
 * writes after all, PostgreSQL's now() gives its rows the time at which it began. So that one value
 * is left out, and is read once the transaction has ended.
 */
record JdbcUnwrittenTransactionSkipper(
    JdbcSourceQuery.Rows rows, JdbcColumnTimeZoneClock clock, OpenDatabaseTransactions open) {
  /** The values that stay unread when a cursor moves on to {@code read}. */
  List<String> after(JdbcTableReadPosition from, @Nullable String read) throws SQLException {
    JdbcIncrementalValueConverter scale = clock.scale();
    List<String> stillOpen = open.dated().flatMap(this::valuesOf).toList();
    // A transaction that has left its session may have been prepared, and so still be open.
    List<String> released =
        from.skipped().stream()
            .filter(value -> open.undated().isEmpty() && !stillOpen.contains(value))
            .toList();
    if (Objects.equals(read, from.read()) && !occur(released)) {
      return from.skipped();
    }
    return Stream.concat(
            from.skipped().stream().filter(value -> !released.contains(value)),
            open.readers().stream()
                .flatMap(this::valuesOf)
                .filter(value -> scale.exceeds(scale.stored(value), from.read()))
                .filter(value -> !scale.exceeds(scale.stored(value), read)))
        .distinct()
        .toList();
  }

  /** A transaction because of which committed rows are skipped, as they share its value. */
  Optional<Dated> delayingRows(List<String> skipped) throws SQLException {
    for (Dated transaction : open.dated().toList()) {
      if (occur(valuesOf(transaction).filter(skipped::contains).toList())) {
        return Optional.of(transaction);
      }
    }
    return Optional.empty();
  }

  private Stream<String> valuesOf(Dated transaction) {
    return clock.valuesOf(transaction.since()).map(clock.scale()::text);
  }

  private boolean occur(List<String> values) throws SQLException {
    return !values.isEmpty()
        && clock.scale().among(new FromClause(rows.from()), values).hasRows(rows.session());
  }
}
