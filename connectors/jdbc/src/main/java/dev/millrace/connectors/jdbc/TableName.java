package dev.millrace.connectors.jdbc;

import java.io.Serializable;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A table's name as a config writes it. It never becomes SQL without quotes.
 *
 * @param schema null for the connection's own
 */
public record TableName(@Nullable String schema, String name) implements Serializable {
  private static final String PART = "(\"(?:[^\"]|\"\")+\"|[^.\"]+)";
  private static final Pattern NAME = Pattern.compile("(?:" + PART + "\\.)?" + PART);

  /** Reads name or schema.name, or throws IllegalArgumentException. */
  public static TableName parse(String text) {
    Matcher parts = NAME.matcher(text.strip());
    if (!parts.matches()) {
      throw new IllegalArgumentException("expected a name such as orders or sales.orders");
    }
    return new TableName(parts.group(1), parts.group(2));
  }

  /** Another table of the same schema. */
  public TableName beside(String other) {
    return new TableName(schema, other);
  }

  public String sql(JdbcSession session) throws SQLException {
    return (schema == null ? "" : session.quote(session.stored(schema)) + ".")
        + session.quote(session.stored(name));
  }

  /** The names, in lower case, of the tables in its schema that start in this way. */
  public List<String> neighbours(JdbcSession session, String prefix) throws SQLException {
    String place = schema == null ? null : session.stored(schema);
    boolean catalog = session.product() == JdbcSession.Product.MYSQL;
    DatabaseMetaData about = session.connection().getMetaData();
    List<String> names = new ArrayList<>();
    try (ResultSet tables =
        about.getTables(
            catalog && place != null ? place : session.connection().getCatalog(),
            catalog || place != null ? place : session.connection().getSchema(),
            session.stored(prefix) + "%",
            null)) {
      while (tables.next()) {
        names.add(tables.getString("TABLE_NAME").toLowerCase(Locale.ROOT));
      }
    }
    return names;
  }

  @Override
  public String toString() {
    return schema == null ? name : schema + "." + name;
  }
}
