package dev.millrace.writers.jdbc;

import dev.millrace.spi.Option;
import dev.millrace.spi.OutputOptions;
import dev.millrace.spi.Settings;
import dev.millrace.spi.Sink;
import dev.millrace.spi.Site;
import dev.millrace.support.jdbc.JdbcSettings;
import dev.millrace.support.jdbc.TableName;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Writes a table through JDBC. */
public final class JdbcSink implements Sink {
  private static final Option<TableName> TABLE =
      Option.string("table", "The table, as name or schema.name.").map(TableName::parse);
  private static final Option<Mode> MODE =
      Option.choice("mode", Mode.class, "What happens to the rows that are there.")
          .orElse(Mode.APPEND);
  private static final Option<List<String>> KEY =
      Option.strings("key", "The columns that identify a row in an upsert.").orElse(List.of());
  private static final Option<String> LATEST_BY =
      Option.string("latestBy", "The column whose greatest value wins among rows with one key.");
  private static final Option<Integer> CONNECTIONS =
      Option.integer("connections", 1, "The most connections that load rows at once.").orElse(8);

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
                KEY,
                LATEST_BY,
                OutputOptions.LATEST_ONLY,
                OutputOptions.SCHEMA_CHANGE,
                CONNECTIONS))
        .toList();
  }

  @Override
  public Optional<Connection> configure(Settings settings, Site site) {
    JdbcSettings jdbc = new JdbcSettings(settings, site);
    Mode mode = settings.get(MODE);
    List<String> key = settings.get(KEY);
    Optional<String> latestBy = settings.find(LATEST_BY);
    if (mode == Mode.UPSERT ? key.isEmpty() : !key.isEmpty() || latestBy.isPresent()) {
      settings.refuse(
          MODE,
          mode == Mode.UPSERT
              ? "upsert needs key. Name the columns that identify a row"
              : "key and latestBy need mode = upsert. Set that, or remove them");
    }
    TableWriting.Rules rules =
        new TableWriting.Rules(
            mode,
            key,
            latestBy.orElse(null),
            settings.get(OutputOptions.SCHEMA_CHANGE) == OutputOptions.SchemaChange.ADD,
            settings.get(CONNECTIONS));
    return settings.require(TABLE).map(table -> new TableWriting(jdbc, table, rules, site));
  }
}
