package dev.millrace.connectors.jdbc.source;

import dev.millrace.connectors.jdbc.JdbcSession;
import java.io.Serializable;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** What follows FROM in a query, with the values of its parameters. */
record FromClause(String sql, List<Serializable> values) implements Serializable {
  FromClause(String sql) {
    this(sql, List.of());
  }

  FromClause and(String more, Serializable... itsValues) {
    return new FromClause(
        sql + " AND (" + more + ")",
        Stream.concat(values.stream(), Arrays.stream(itsValues)).toList());
  }

  boolean hasRows(JdbcSession session) throws SQLException {
    return session.first("SELECT 1 FROM " + sql, values.toArray()).isPresent();
  }
}
