package dev.millrace.writers.jdbc;

import dev.millrace.spi.Option;
import dev.millrace.spi.OutputOptions;
import dev.millrace.spi.Settings;
import dev.millrace.spi.Sink;
import dev.millrace.spi.Site;
import dev.millrace.support.jdbc.JdbcSettings;
import dev.millrace.support.jdbc.TableName;
import dev.millrace.writers.Upsert;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Writes a table through JDBC. */
public final class JdbcSink implements Sink {
  private static final Option<TableName> TABLE =
      Option.string("table", "The table, as name or schema.name.").map(TableName::parse);
  private static final Option<Way> MODE =
      Option.choice("mode", Way.class, "What happens to the rows that are there.")
          .orElse(Way.APPEND);
  private static final Option<Integer> CONNECTIONS =
      Option.integer("connections", 1, "The most connections that load rows at once.").orElse(8);

  /** The modes that a database has. */
  private enum Way {
    APPEND,
    REPLACE,
    UPSERT
  }

  @Override
  public String name() {
    return "jdbc";
  }

  @Override
  public List<Option<?>> options() {
    return Stream.concat(
            JdbcSettings.OPTIONS.stream(),
            Stream.of(
                TABLE,
                MODE,
                Upsert.KEY,
                Upsert.LATEST_BY,
                OutputOptions.LATEST_ONLY,
                OutputOptions.SCHEMA_CHANGE,
                CONNECTIONS))
        .toList();
  }

  @Override
  public Optional<Connection> configure(Settings settings, Site site) {
    JdbcSettings jdbc = new JdbcSettings(settings, site);
    Mode mode = Mode.valueOf(settings.get(MODE).name());
    Upsert upsert = Upsert.read(settings, mode);
    TableWriting.Rules rules =
        new TableWriting.Rules(
            mode,
            upsert.key(),
            upsert.latestBy(),
            settings.get(OutputOptions.SCHEMA_CHANGE) == OutputOptions.SchemaChange.ADD,
            settings.get(CONNECTIONS));
    return settings.require(TABLE).map(table -> new TableWriting(jdbc, table, rules, site));
  }
}
