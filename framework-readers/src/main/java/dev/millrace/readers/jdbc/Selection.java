package dev.millrace.readers.jdbc;

import dev.millrace.MillraceException;
import dev.millrace.spi.Place;
import dev.millrace.support.Template;
import dev.millrace.support.Words;
import dev.millrace.support.jdbc.Database;
import dev.millrace.support.jdbc.JdbcPlace;
import dev.millrace.support.jdbc.JdbcSettings;
import dev.millrace.support.jdbc.Session;
import dev.millrace.support.jdbc.SqlTemplate;
import dev.millrace.support.jdbc.TableName;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.lang3.StringUtils;

/** The rows that a source's table or query, and its condition, select. */
record Selection(
    JdbcSettings jdbc, Optional<TableName> table, Optional<String> query, Optional<String> where) {
  /** Some work on the selected rows. */
  interface Errand<T> {
    T run(Rows rows) throws SQLException;
  }

  /**
   * The selection on one connection.
   *
   * @param from what follows FROM; a further condition may be added with AND
   */
  record Rows(
      Database database, Session session, String from, List<Session.Column> columns, String title) {
    /** The column that a key of the config names, which must be a number or a time. */
    Scale scale(String key, String name) throws SQLException {
      Session.Column column =
          columns.stream()
              .filter(it -> it.name().equals(name))
              .findFirst()
              .or(() -> columns.stream().filter(it -> it.name().equalsIgnoreCase(name)).findFirst())
              .orElseThrow(
                  () ->
                      new MillraceException(
                          "Cannot read %s: it has no column \"%s\", but %s. Correct %s; for an expression, name it with AS in a query."
                              .formatted(
                                  title,
                                  name,
                                  Words.some(columns.stream().map(Session.Column::name).toList()),
                                  key)));
      return Scale.of(session, column)
          .orElseThrow(
              () ->
                  new MillraceException(
                      "Cannot read %s: its column \"%s\" is %s. Give %s an exact number, a date or a timestamp."
                          .formatted(title, name, column.typeName(), key)));
    }
  }

  /** Whether its query names a table of the same database. */
  boolean names(Place other) {
    String table = other.name().substring(other.name().lastIndexOf('.') + 1);
    return JdbcPlace.of(jdbc.url()).namespace().equals(other.namespace())
        && query
            .filter(Pattern.compile("(?i)\\b" + Pattern.quote(table) + "\\b").asPredicate())
            .isPresent();
  }

  Place place() {
    return table
        .map(it -> JdbcPlace.of(jdbc.url(), it))
        .orElseGet(
            () ->
                JdbcPlace.within(
                    JdbcPlace.of(jdbc.url()),
                    "query-"
                        + DigestUtils.sha256Hex(StringUtils.normalizeSpace(query.orElse("")))
                            .substring(0, 8)));
  }

  String describe() {
    return table.map(it -> "table " + it).orElse("a query");
  }

  /**
   * Tells it from any other selection, with no secret. What follows the run's own variables may
   * change.
   */
  String location(Map<String, String> variables) {
    String sql = StringUtils.normalizeSpace(query.orElse("") + " " + where.orElse(""));
    List<String> values =
        Template.namesIn(sql).stream()
            .sorted()
            .filter(name -> !name.matches("run(\\..*)?"))
            .map(name -> new Template("{{" + name + ":-}}", variables).fill(value -> value))
            .toList();
    return "%s%s at %s"
        .formatted(
            describe(),
            sql.isEmpty()
                ? ""
                : " (selection " + DigestUtils.sha256Hex(sql + values).substring(0, 8) + ")",
            jdbc.url());
  }

  <T> T with(Map<String, String> variables, Errand<T> errand) {
    Database database = jdbc.at(jdbc.url()).forReading();
    try (Session session = database.connect()) {
      SqlTemplate template = new SqlTemplate(session);
      // A line break ends any comment at the end of the user's SQL.
      String source =
          table.isPresent()
              ? table.get().sql(session)
              : "("
                  + template.fill(StringUtils.stripEnd(query.orElseThrow(), "; \t\r\n"), variables)
                  + "\n) millrace_rows";
      List<Session.Column> columns =
          session
              .columns(source)
              .orElseThrow(
                  () ->
                      new MillraceException(
                          "Cannot read %s at %s: there is no such table. Correct %s."
                              .formatted(
                                  describe(), jdbc.url(), table.isPresent() ? "table" : "query")));
      String from = source + " WHERE (" + template.fill(where.orElse("1 = 1"), variables) + "\n)";
      return errand.run(new Rows(database, session, from, columns, describe()));
    } catch (SQLException e) {
      throw failure(database, describe(), e);
    } catch (IllegalArgumentException e) {
      throw new MillraceException("Cannot read %s: %s.".formatted(describe(), e.getMessage()), e);
    }
  }

  static MillraceException failure(Database database, String title, SQLException e) {
    return database.failure(
        "read " + title, "Check table, query and where, and that the user may read them", e);
  }
}
