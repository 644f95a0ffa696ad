package dev.millrace.support.jdbc;

import dev.millrace.spi.Place;
import java.net.URL;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** Names a database's tables for lineage, from its URL alone. */
public final class JdbcPlace {
  private static final Pattern URL =
      Pattern.compile("jdbc:(postgresql|mysql|mariadb)(?::\\w+)?://([^/?,]*)[^/?]*/?([^?]*).*");
  private static final Pattern SCHEMA = Pattern.compile("[?&]currentSchema=([^&,]+)");

  private JdbcPlace() {}

  /** The whole database. */
  public static Place of(String url) {
    Matcher parts = URL.matcher(url);
    if (!parts.matches()) {
      return new Place(url.replaceAll("(?i)^jdbc:|\\?.*|;(?!database(name)?=)[^;]*", ""), "");
    }
    boolean postgres = parts.group(1).equals("postgresql");
    String server = parts.group(2).toLowerCase(Locale.ROOT);
    return Place.at(
        postgres ? "postgres" : "mysql",
        server.matches(".*:\\d+") ? server : server + (postgres ? ":5432" : ":3306"),
        parts.group(3));
  }

  public static Place of(String url, TableName table) {
    Place database = of(url);
    if (database.namespace().startsWith("postgres:")) {
      Matcher current = SCHEMA.matcher(url);
      String schema =
          table.schema() != null ? table.schema() : current.find() ? current.group(1) : "public";
      return within(database, folded(schema) + "." + folded(table.name()));
    }
    String name = table.toString().replace("\"", "");
    return table.schema() == null ? within(database, name) : new Place(database.namespace(), name);
  }

  /** Something of this name in a database. */
  public static Place within(Place database, String name) {
    return new Place(
        database.namespace(), database.name().isEmpty() ? name : database.name() + "." + name);
  }

  private static String folded(String name) {
    return name.startsWith("\"") ? StringUtils.unwrap(name, '"') : name.toLowerCase(Locale.ROOT);
  }
}
