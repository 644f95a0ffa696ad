package dev.millrace.connectors.jdbc;

import dev.millrace.spi.LineageDataset;
import java.net.URL;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** Names a database's tables for lineage, from its URL alone. */
public final class JdbcLineageNaming {
  private static final Pattern URL =
      Pattern.compile("jdbc:(postgresql|mysql|mariadb)(?::\\w+)?://([^/?,]*)[^/?]*/?([^?]*).*");
  private static final Pattern SCHEMA = Pattern.compile("[?&]currentSchema=([^&,]+)");

  private JdbcLineageNaming() {}

  /** The whole database. */
  public static LineageDataset of(String url) {
    Matcher parts = URL.matcher(url);
    if (!parts.matches()) {
      return new LineageDataset(
          url.replaceAll("(?i)^jdbc:|\\?.*|;(?!database(name)?=)[^;]*", ""), "");
    }
    boolean postgres = parts.group(1).equals("postgresql");
    String server = parts.group(2).toLowerCase(Locale.ROOT);
    return LineageDataset.at(
        postgres ? "postgres" : "mysql",
        server.matches(".*:\\d+") ? server : server + (postgres ? ":5432" : ":3306"),
        parts.group(3));
  }

  public static LineageDataset of(String url, TableName table) {
    LineageDataset database = of(url);
    if (database.namespace().startsWith("postgres:")) {
      Matcher current = SCHEMA.matcher(url);
      String schema =
          table.schema() != null ? table.schema() : current.find() ? current.group(1) : "public";
      return within(database, folded(schema) + "." + folded(table.name()));
    }
    String name = table.toString().replace("\"", "");
    return table.schema() == null
        ? within(database, name)
        : new LineageDataset(database.namespace(), name);
  }

  /** Something of this name in a database. */
  public static LineageDataset within(LineageDataset database, String name) {
    return new LineageDataset(
        database.namespace(), database.name().isEmpty() ? name : database.name() + "." + name);
  }

  private static String folded(String name) {
    return name.startsWith("\"") ? StringUtils.unwrap(name, '"') : name.toLowerCase(Locale.ROOT);
  }
}
