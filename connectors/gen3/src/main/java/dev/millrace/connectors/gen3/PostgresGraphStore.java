package dev.millrace.connectors.gen3;

import static java.util.Objects.requireNonNull;

import dev.millrace.MillraceException;
import dev.millrace.connectors.jdbc.JdbcConnectionFactory;
import dev.millrace.connectors.jdbc.JdbcLineageNaming;
import dev.millrace.connectors.jdbc.JdbcSession;
import dev.millrace.connectors.jdbc.JdbcSettings;
import dev.millrace.connectors.jdbc.source.JdbcTextColumnReader;
import dev.millrace.spi.LineageDataset;
import dev.millrace.validation.Columns;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.View;

/** The tables in PostgreSQL, all read from one snapshot. */
record PostgresGraphStore(JdbcSettings jdbc) implements Gen3GraphStore {
  private static final long PAGES_PER_PART = 4096;
  private static final int RANGE_SCANS_SINCE = 14;

  @Override
  public LineageDataset place() {
    return JdbcLineageNaming.of(jdbc.url());
  }

  @Override
  public String describe() {
    return "the graph";
  }

  /**
   * Each write gives a row a new xmin, so this needs no log of transactions, and reads no values.
   */
  @Override
  public String version(Set<String> tables, Map<String, String> variables) {
    JdbcConnectionFactory database = jdbc.at(jdbc.url());
    try (JdbcSession session = database.connect()) {
      List<String> parts = new ArrayList<>(List.of(jdbc.url()));
      for (String table : tables) {
        if (session.columns(session.quote(table)).isEmpty()) {
          throw lacks(table);
        }
        parts.addAll(
            session
                .first("SELECT count(*), sum(hashtext(xmin::text)) FROM " + session.quote(table))
                .orElseThrow());
      }
      return parts.toString();
    } catch (SQLException e) {
      throw failure(database, e);
    }
  }

  @Override
  public View open(SparkSession spark, Set<String> tables, Map<String, String> variables) {
    JdbcConnectionFactory database = jdbc.at(jdbc.url());
    try {
      JdbcSession session = database.connect();
      try {
        String snapshot = session.shareSnapshot();
        Map<String, List<String>> parts = new HashMap<>();
        for (String table : tables) {
          parts.put(table, parts(session, session.quote(table)));
        }
        return new Shared(spark, database, session, snapshot, parts);
      } catch (SQLException | RuntimeException e) {
        session.close();
        throw e;
      }
    } catch (SQLException e) {
      throw failure(database, e);
    }
  }

  /**
   * A large table is divided by its pages, where the server can read just those. One with no pages
   * has no parts.
   */
  private static List<String> parts(JdbcSession session, String table) throws SQLException {
    long pages =
        Long.parseLong(
            session
                .first(
                    "SELECT CASE WHEN relkind = 'r' AND NOT relhassubclass THEN"
                        + " pg_relation_size(oid) / current_setting('block_size')::int ELSE 1 END"
                        + " FROM pg_class WHERE oid = ?::regclass",
                    table)
                .orElseThrow()
                .get(0));
    if (pages <= PAGES_PER_PART
        || session.connection().getMetaData().getDatabaseMajorVersion() < RANGE_SCANS_SINCE) {
      return pages == 0 ? List.of() : List.of(table);
    }
    return LongStream.iterate(0, page -> page < pages, page -> page + PAGES_PER_PART)
        .mapToObj(
            page ->
                "%s WHERE ctid >= '(%s,0)' AND ctid < '(%s,0)'"
                    .formatted(table, page, page + PAGES_PER_PART))
        .toList();
  }

  private static MillraceException failure(JdbcConnectionFactory database, SQLException e) {
    return database.failure(
        "read the graph",
        "Check that this is PostgreSQL, and that the user may read its tables",
        e);
  }

  private record Shared(
      SparkSession spark,
      JdbcConnectionFactory database,
      JdbcSession holder,
      String snapshot,
      Map<String, List<String>> parts)
      implements View {
    @Override
    public Dataset<Row> rows(String table, List<String> columns) {
      return isEmpty(table)
          ? spark.createDataFrame(List.<Row>of(), Columns.strings(columns))
          : JdbcTextColumnReader.of(
              spark,
              database,
              "table " + table,
              columns,
              requireNonNull(parts.get(table)),
              snapshot);
    }

    @Override
    public boolean isEmpty(String table) {
      return requireNonNull(parts.get(table)).isEmpty();
    }

    @Override
    public void close() {
      try {
        holder.close();
      } catch (SQLException e) {
        throw failure(database, e);
      }
    }
  }
}
