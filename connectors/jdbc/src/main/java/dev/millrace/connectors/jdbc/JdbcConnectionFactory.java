package dev.millrace.connectors.jdbc;

import dev.millrace.MillraceException;
import dev.millrace.support.text.SecretRedactor;
import java.io.Serializable;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/** Opens connections to one database. It can be sent to executors. */
public final class JdbcConnectionFactory implements Serializable {
  private final String url;
  private final @Nullable String driver;
  private final Properties properties = new Properties();

  JdbcConnectionFactory(String url, @Nullable String driver, Map<String, String> properties) {
    this.url = url;
    this.driver = driver;
    this.properties.putAll(properties);
  }

  /** JDBC's own registry does not offer a driver whose jar was added after the start. */
  static Optional<Driver> driverFor(String url, @Nullable String name) {
    try {
      List<Driver> drivers =
          name == null
              ? ServiceLoader.load(Driver.class).stream().map(ServiceLoader.Provider::get).toList()
              : List.of(
                  Class.forName(name, true, Thread.currentThread().getContextClassLoader())
                      .asSubclass(Driver.class)
                      .getConstructor()
                      .newInstance());
      for (Driver candidate : drivers) {
        if (candidate.acceptsURL(url)) {
          return Optional.of(candidate);
        }
      }
      return Optional.empty();
    } catch (ReflectiveOperationException | ClassCastException | SQLException e) {
      return Optional.empty();
    }
  }

  /**
   * This database with the driver settings that reading needs. MySQL's own driver would otherwise
   * hold a whole result in memory, and report tinyint(1) as it does bit(1).
   */
  public JdbcConnectionFactory forReading() {
    JdbcConnectionFactory reading = new JdbcConnectionFactory(url, driver, Map.of());
    if (url.startsWith("jdbc:mysql")) {
      reading.properties.putAll(
          Map.of("useCursorFetch", "true", "transformedBitIsBoolean", "true"));
    }
    reading.properties.putAll(properties);
    return reading;
  }

  /** A connection on which each statement commits itself. */
  public JdbcSession connect() throws SQLException {
    Connection connection =
        driverFor(url, driver)
            .orElseThrow(
                () ->
                    new MillraceException(
                        "No JDBC driver accepts " + url + ". Give its jar with --jars."))
            .connect(url, (Properties) properties.clone());
    try {
      return new JdbcSession(connection);
    } catch (SQLException e) {
      connection.close();
      throw e;
    }
  }

  /** A refusal in words, with a remedy for its kind or else the one given. */
  public MillraceException failure(String what, String otherwise, SQLException refusal) {
    String state = String.valueOf(refusal.getSQLState());
    String remedy =
        state.startsWith("08")
            ? "Check url, and that the database is up"
            : state.startsWith("28") ? "Check user and password" : otherwise;
    String why =
        SecretRedactor.hide(String.valueOf(refusal.getMessage()).lines().findFirst().orElse(""))
            .replaceAll("\\.$", "");
    return new MillraceException(
        "Cannot %s at %s (%s). %s.".formatted(what, url, why, remedy), refusal);
  }
}
