package dev.millrace.internal.config;

import dev.millrace.spi.Sink;
import dev.millrace.spi.TableSource;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * An output that goes to a server.
 *
 * @param entry its key in {@code outputs}, which may give one for each part of a source
 */
public record SinkConfig(
    String name,
    String entry,
    String from,
    Set<String> incrementalSources,
    Spread spread,
    Sink.Connection connection)
    implements Outlet {
  static List<SinkConfig> read(
      String name,
      String from,
      boolean complete,
      Block block,
      Sink format,
      Scope scope,
      List<SourceConfig> sources) {
    Set<String> incremental = scope.datasets().incrementalSourcesOf(List.of(from));
    Spread spread = Spread.read(block);
    List<TableSource.Part> parts =
        sources.stream()
            .filter(it -> it.name().equals(from))
            .flatMap(it -> it.parts().stream())
            .toList();
    List<SinkConfig> ofParts =
        parts.stream()
            .flatMap(
                part ->
                    format
                        .configurePart(
                            block,
                            scope.site(name + "_" + part.name(), format, block),
                            part.title())
                        .stream()
                        .map(
                            it ->
                                new SinkConfig(
                                    name + "_" + part.name(),
                                    name,
                                    from + "_" + part.name(),
                                    incremental,
                                    spread,
                                    it)))
            .toList();
    if (!ofParts.isEmpty()) {
      return ofParts;
    }
    Optional<Sink.Connection> connection = format.configure(block, scope.site(name, format, block));
    connection
        .filter(
            it ->
                !complete
                    && (it.mode().erases()
                        || !scope.datasets().byPartitionsAmong(incremental).isEmpty()))
        .ifPresent(it -> Modes.check(block, Outlet.FROM, it.mode(), incremental, scope));
    return connection.map(it -> new SinkConfig(name, name, from, incremental, spread, it)).stream()
        .toList();
  }
}
