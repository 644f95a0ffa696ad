package dev.millrace.writers.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.spi.Sink;
import dev.millrace.support.jdbc.Session;
import dev.millrace.support.jdbc.TableName;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A table that holds one attempt's rows until they are published. Its name says whose it is, and
 * which sequence number it is for.
 */
record Landing(TableName target, TableName name) {
  /** The column that says which attempt of a task wrote a row. */
  static final String ATTEMPT = "millrace_attempt";

  private static final Logger LOG = LoggerFactory.getLogger(Landing.class);

  static Landing of(TableName target, String owner, Sink.Receipt whole) {
    return new Landing(
        target,
        target.beside(
            prefix(owner, whole)
                + whole.sequence()
                + "_"
                + UUID.randomUUID().toString().substring(0, 8)));
  }

  /** Once a sequence number is published, no table for it or for an earlier one is needed. */
  static void dropUpTo(Session session, TableName target, String owner, Sink.Receipt whole) {
    Pattern own = Pattern.compile(prefix(owner, whole) + "([0-9]{1,18})_[0-9a-f]{8}");
    try {
      for (String table : target.neighbours(session, prefix(owner, whole))) {
        Matcher name = own.matcher(table);
        if (name.matches() && Long.parseLong(name.group(1)) <= whole.sequence()) {
          session.update("DROP TABLE " + target.beside(table).sql(session));
        }
      }
    } catch (SQLException e) {
      LOG.warn("A staging table beside {} stays until the next run", target, e);
    }
  }

  /** With the target's own types, so that a value which they refuse is refused at once. */
  void create(Session session, List<Session.Column> columns) throws SQLException {
    String select =
        "SELECT %s FROM %s WHERE 1 = 0"
            .formatted(Transfer.list(session, "", columns), target.sql(session));
    String source =
        session.product() == Session.Product.OTHER ? "(" + select + ") WITH NO DATA" : select;
    session.update(
        "CREATE TABLE %s%s AS %s"
            .formatted(name.sql(session), TableSchema.options(session), source));
    session.update("ALTER TABLE %s ADD %s DECIMAL(19)".formatted(name.sql(session), ATTEMPT));
  }

  void dropAfter(Session session, Exception failure) {
    try {
      session.update("DROP TABLE " + name.sql(session));
    } catch (SQLException e) {
      failure.addSuppressed(e);
    }
  }

  private static String prefix(String owner, Sink.Receipt whole) {
    return "millrace_"
        + UUID.nameUUIDFromBytes((owner + whole.stateId()).getBytes(UTF_8))
            .toString()
            .replace("-", "")
            .substring(0, 16)
        + "_";
  }
}
