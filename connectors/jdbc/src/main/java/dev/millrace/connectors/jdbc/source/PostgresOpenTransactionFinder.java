package dev.millrace.connectors.jdbc.source;

import static java.util.Objects.requireNonNull;

import dev.millrace.connectors.jdbc.JdbcSession;
import dev.millrace.connectors.jdbc.source.OpenDatabaseTransactions.Dated;
import dev.millrace.connectors.jdbc.source.OpenDatabaseTransactions.Undated;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Lists what is open in a PostgreSQL database. */
record PostgresOpenTransactionFinder(JdbcSourceQuery.Rows rows) {
  /**
   * A transaction gets its id only with its first row. It takes the lock earlier: when it calls
   * nextval, or starts a statement that writes. VACUUM and automatic ANALYZE add no rows.
   */
  private static final String SESSIONS =
      """
      SELECT pid, usename, COALESCE(xact_start, backend_start),
        backend_xid IS NOT NULL OR pid IN (
          SELECT pid FROM pg_locks WHERE locktype = 'relation' AND mode = 'RowExclusiveLock')
      FROM pg_stat_activity
      WHERE datname = current_database() AND pid <> pg_backend_pid()
        AND (xact_start IS NOT NULL OR state = 'disabled')
        AND backend_type <> 'autovacuum worker'
        AND pid NOT IN (SELECT pid FROM pg_stat_progress_vacuum)
      """;

  /** The oldest id that is open and the next to be given out, which xmax can be below. */
  private static final String IDS =
      """
      (SELECT txid_snapshot_xmin(s) AS oldest,
        txid_snapshot_xmax(s) + age((txid_snapshot_xmax(s) % 4294967296)::text::xid) AS next
      FROM txid_current_snapshot() s) ids
      """;

  /** An idle primary commits nothing, but its messages show that there is nothing to replay. */
  private static final String REPLAYED =
      """
      SELECT GREATEST(pg_last_xact_replay_timestamp(), (
        SELECT last_msg_send_time FROM pg_stat_wal_receiver
        WHERE latest_end_lsn <= pg_last_wal_replay_lsn()))
      """;

  private static final String SUBSCRIPTIONS =
      """
      SELECT subname, latest_end_time FROM pg_stat_subscription
      WHERE relid IS NULL AND subid IN (
        SELECT r.srsubid FROM pg_subscription_rel r JOIN pg_locks l ON l.relation = r.srrelid
        WHERE l.pid = pg_backend_pid())
      """;

  OpenDatabaseTransactions list() throws SQLException {
    requireVisibility();
    return holds("pg_is_in_recovery()") ? onStandby() : onPrimary();
  }

  private void requireVisibility() throws SQLException {
    if (!holds("pg_has_role('pg_read_all_stats', 'USAGE')")) {
      String user = session().first("SELECT quote_ident(current_user)").orElseThrow().get(0);
      throw OpenDatabaseTransactions.hidden(
          rows,
          "the user lacks the role pg_read_all_stats, which shows open transactions",
          "Run \"GRANT pg_read_all_stats TO %s\"".formatted(user));
    }
    if (!holds("current_setting('track_activities')::boolean")) {
      throw OpenDatabaseTransactions.hidden(
          rows, "the server does not show open transactions", "Switch track_activities on");
    }
  }

  private OpenDatabaseTransactions onPrimary() throws SQLException {
    List<Dated> writers = new ArrayList<>(subscriptions());
    List<Dated> readers = new ArrayList<>();
    session()
        .forEach(
            SESSIONS,
            row ->
                (row.getBoolean(4) ? writers : readers)
                    .add(
                        Dated.session(
                            row.getString(1),
                            row.getString(2),
                            requireNonNull(time(row, 3)),
                            false)));
    // These come last, so that a transaction which is prepared meanwhile is in one of the lists.
    List<Undated> prepared = new ArrayList<>();
    session()
        .forEach(
            "SELECT gid, next - age(transaction) FROM pg_prepared_xacts, "
                + IDS
                + "WHERE database = current_database()",
            row ->
                prepared.add(
                    new Undated(
                        "the prepared transaction '" + row.getString(1) + "'", row.getLong(2))));
    return new OpenDatabaseTransactions(writers, prepared, readers);
  }

  /** A standby knows the primary's transactions only as a range of ids, of all databases. */
  private OpenDatabaseTransactions onStandby() throws SQLException {
    List<Dated> replay = new ArrayList<>();
    session().forEach(REPLAYED, row -> replay.add(Dated.replica("the replica", time(row, 1))));
    List<Undated> open = new ArrayList<>();
    session()
        .forEach(
            "SELECT unnest(ARRAY[oldest, next - 1]) FROM " + IDS + "WHERE oldest < next",
            row ->
                open.add(
                    new Undated(
                        "transaction %s of the primary, whose end the replica has not replayed"
                            .formatted(row.getLong(1)),
                        row.getLong(1))));
    return new OpenDatabaseTransactions(replay, open, List.of());
  }

  /** The subscriptions that fill the selected tables. */
  private List<Dated> subscriptions() throws SQLException {
    List<Dated> found = new ArrayList<>();
    if (holds("EXISTS (SELECT 1 FROM pg_subscription_rel)")) {
      session()
          .inTransaction(
              () -> {
                // Planning locks every table behind a view, a query or a partitioned table.
                session().first("EXPLAIN SELECT 1 FROM " + rows.from());
                session()
                    .forEach(
                        SUBSCRIPTIONS,
                        row ->
                            found.add(
                                Dated.replica("subscription " + row.getString(1), time(row, 2))));
              });
    }
    return found;
  }

  private boolean holds(String condition) throws SQLException {
    return session().first("SELECT 1 WHERE " + condition).isPresent();
  }

  private JdbcSession session() {
    return rows.session();
  }

  private static @Nullable Instant time(ResultSet row, int column) throws SQLException {
    OffsetDateTime time = row.getObject(column, OffsetDateTime.class);
    return time == null ? null : time.toInstant();
  }
}
