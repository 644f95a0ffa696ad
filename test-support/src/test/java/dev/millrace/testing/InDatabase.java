package dev.millrace.testing;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A test that has a table of its own. In its SQL, "@" is that table and a backtick is the
 * database's quote.
 */
public abstract class InDatabase extends InProject {
  private static final AtomicInteger TABLES = new AtomicInteger();

  public final String table = "t" + TABLES.incrementAndGet();

  public abstract String url();

  public void execute(String sql) throws SQLException {
    query(sql);
  }

  /** Each row as its values, joined by bars. */
  public List<String> query(String sql) throws SQLException {
    return query(url(), sql);
  }

  /** The same, in another database. */
  public List<String> query(String url, String sql) throws SQLException {
    try (Connection connection =
        DriverManager.getConnection(url, "mill", DatabaseServer.PASSWORD)) {
      return query(connection, sql);
    }
  }

  public List<String> query(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      List<String> rows = new ArrayList<>();
      if (statement.execute(
          sql.replace("@", table)
              .replace("`", connection.getMetaData().getIdentifierQuoteString()))) {
        ResultSet result = statement.getResultSet();
        while (result.next()) {
          List<String> values = new ArrayList<>();
          for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
            values.add(result.getString(i));
          }
          rows.add(String.join("|", values));
        }
      }
      return rows;
    }
  }

  public Connection connect() throws SQLException {
    return DriverManager.getConnection(url(), "mill", DatabaseServer.PASSWORD);
  }
}
