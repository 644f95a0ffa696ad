package dev.millrace.connectors.jdbc;

import java.io.Serializable;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One connection, on which values keep their meaning whatever the JVM's or the server's time zone.
 */
public final class JdbcSession implements AutoCloseable {
  private static final Set<String> NO_SUCH_TABLE =
      Set.of("42P01", "42S02", "42S03", "42S04", "42X05", "42704", "S0002");
  private static final int LAST_YEAR = 9999;
  private static final int ORACLE_NO_SUCH_TABLE = 942;

  private final Connection connection;
  private final DatabaseMetaData about;
  private final Product product;

  /** The databases whose own SQL is known. */
  public enum Product {
    POSTGRESQL,
    MYSQL,
    OTHER
  }

  /** A column of a table, with its type as JDBC numbers it and as the database names it. */
  public record Column(String name, int type, String typeName, int precision, int scale)
      implements Serializable {}

  /** Some statements on a session. */
  public interface Statements {
    void run() throws SQLException;
  }

  /** Takes in one row of a result. */
  public interface RowHandler {
    void accept(ResultSet row) throws SQLException;
  }

  JdbcSession(Connection connection) throws SQLException {
    this.connection = connection;
    this.about = connection.getMetaData();
    this.product =
        switch (about.getDatabaseProductName()) {
          case "PostgreSQL" -> Product.POSTGRESQL;
          case "MySQL", "MariaDB" -> Product.MYSQL;
          default -> Product.OTHER;
        };
    connection.setAutoCommit(true);
    if (product == Product.POSTGRESQL) {
      // The driver would give the session the JVM's zone.
      update("SET TIME ZONE 'UTC'; SET standard_conforming_strings = on");
      // With this setting off, a crash of the server would take back what was committed.
      first(
          "SELECT set_config('synchronous_commit', 'local', false) WHERE"
              + " current_setting('synchronous_commit') = 'off'");
    }
    if (product == Product.MYSQL) {
      // Without these modes it would cut a value to fit, and give a key of 0 another number.
      update(
          "SET time_zone = '+00:00', sql_mode = CONCAT(@@sql_mode,"
              + " ',STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO')");
    }
  }

  public Connection connection() {
    return connection;
  }

  public Product product() {
    return product;
  }

  public boolean isMariaDb() throws SQLException {
    return (about.getDatabaseProductName() + about.getDatabaseProductVersion()).contains("MariaDB");
  }

  /** Exactly this name, as SQL. */
  public String quote(String name) throws SQLException {
    String mark = about.getIdentifierQuoteString();
    return mark + name.replace(mark, mark + mark) + mark;
  }

  /**
   * A name as the database stores it: one in double quotes as it is, any other in the database's
   * letter case.
   */
  public String stored(String name) throws SQLException {
    if (name.length() > 1 && name.startsWith("\"") && name.endsWith("\"")) {
      return name.substring(1, name.length() - 1).replace("\"\"", "\"");
    }
    return about.storesUpperCaseIdentifiers()
        ? name.toUpperCase(Locale.ROOT)
        : about.storesLowerCaseIdentifiers() ? name.toLowerCase(Locale.ROOT) : name;
  }

  /** The columns of a table, given as SQL, if it exists. No transaction may be open. */
  public Optional<List<Column>> columns(String table) throws SQLException {
    try (PreparedStatement query =
            connection.prepareStatement("SELECT * FROM " + table + " WHERE 1 = 0");
        ResultSet none = query.executeQuery()) {
      return Optional.of(columnsOf(none));
    } catch (SQLException e) {
      if (NO_SUCH_TABLE.contains(String.valueOf(e.getSQLState()))
          || e.getErrorCode() == ORACLE_NO_SUCH_TABLE) {
        return Optional.empty();
      }
      throw e;
    }
  }

  /** The columns of a result. */
  public List<Column> columnsOf(ResultSet result) throws SQLException {
    ResultSetMetaData fields = result.getMetaData();
    List<Column> columns = new ArrayList<>();
    for (int i = 1; i <= fields.getColumnCount(); i++) {
      columns.add(
          new Column(
              fields.getColumnLabel(i),
              fields.getColumnType(i),
              fields.getColumnTypeName(i),
              fields.getPrecision(i),
              scaleOf(fields, i)));
    }
    return columns;
  }

  /** A time without a zone, as text. A driver's own text may have passed through the JVM's zone. */
  public static @Nullable String localTime(ResultSet row, int index) throws SQLException {
    LocalDateTime time = row.getObject(index, LocalDateTime.class);
    return time == null || Math.abs(time.getYear()) > LAST_YEAR ? row.getString(index) : text(time);
  }

  /** Runs a statement, and gives the number of rows that it changed. */
  public long update(String sql, Object... values) throws SQLException {
    try (PreparedStatement statement = prepare(sql, values)) {
      return statement.executeLargeUpdate();
    }
  }

  /** Commits all of the statements, or none. */
  public void inTransaction(Statements statements) throws SQLException {
    connection.setAutoCommit(false);
    try {
      statements.run();
      connection.commit();
    } finally {
      if (!connection.isClosed()) {
        connection.rollback();
        connection.setAutoCommit(true);
      }
    }
  }

  /** Hands each row of a query to a handler. */
  public void forEach(String sql, RowHandler handler) throws SQLException {
    try (PreparedStatement statement = prepare(sql);
        ResultSet rows = statement.executeQuery()) {
      while (rows.next()) {
        handler.accept(rows);
      }
    }
  }

  /** The first row of a query, as text. */
  public Optional<List<String>> first(String sql, Object... values) throws SQLException {
    try (PreparedStatement statement = prepare(sql, values)) {
      statement.setMaxRows(1);
      try (ResultSet rows = statement.executeQuery()) {
        List<String> row = new ArrayList<>();
        for (int i = 1, count = rows.next() ? rows.getMetaData().getColumnCount() : 0;
            i <= count;
            i++) {
          row.add(String.valueOf(rows.getString(i)));
        }
        return Optional.of(row).filter(it -> !it.isEmpty());
      }
    }
  }

  /**
   * Begins a transaction that only reads, in which PostgreSQL sends rows as they are fetched.
   *
   * @param snapshot what {@link #shareSnapshot} gave on a session that is still open, or null
   */
  public void beginReading(@Nullable String snapshot) throws SQLException {
    connection.setReadOnly(true);
    connection.setAutoCommit(false);
    if (snapshot != null) {
      update("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ");
      update("SET TRANSACTION SNAPSHOT '" + snapshot + "'");
    }
  }

  /** Names the state that PostgreSQL has now, for other sessions to read while this one is open. */
  public String shareSnapshot() throws SQLException {
    connection.setAutoCommit(false);
    update(
        "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SET LOCAL"
            + " idle_in_transaction_session_timeout = 0");
    return first("SELECT pg_export_snapshot()").orElseThrow().get(0);
  }

  /** Rolls back what is not committed. Some drivers would commit it. */
  @Override
  public void close() throws SQLException {
    try (connection) {
      if (!connection.isClosed() && !connection.getAutoCommit()) {
        connection.rollback();
      }
    }
  }

  /** A statement with its values bound. */
  public PreparedStatement prepare(String sql, Object... values) throws SQLException {
    PreparedStatement statement = connection.prepareStatement(sql);
    for (int i = 0; i < values.length; i++) {
      bind(statement, i + 1, values[i]);
    }
    return statement;
  }

  /**
   * Sets a parameter. Given a time, MySQL's own driver would send MariaDB only its whole seconds.
   */
  public void bind(PreparedStatement statement, int index, Object value) throws SQLException {
    statement.setObject(
        index,
        product == Product.MYSQL && value instanceof LocalDateTime time ? text(time) : value);
  }

  /** MySQL's own driver gives the decimals of a time only as part of its length. */
  private int scaleOf(ResultSetMetaData fields, int index) throws SQLException {
    return product == Product.MYSQL && fields.getColumnType(index) == Types.TIMESTAMP
        ? Math.max(
            fields.getScale(index), fields.getPrecision(index) - "2024-01-31 12:00:00.".length())
        : fields.getScale(index);
  }

  private static String text(LocalDateTime time) {
    return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time).replace('T', ' ');
  }
}
