package dev.millrace.internal.config;

import dev.millrace.spi.Sink;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** One entry of {@code outputs} that goes to a server. */
public record SinkConfig(
    String name,
    String from,
    Set<String> incrementalSources,
    Spread spread,
    Sink.Connection connection)
    implements Outlet {
  static Optional<SinkConfig> read(
      String name, String from, boolean complete, Block block, Sink format, Scope scope) {
    Set<String> incremental = scope.datasets().incrementalSourcesOf(List.of(from));
    Spread spread = Spread.read(block);
    Optional<Sink.Connection> connection = format.configure(block, scope.site(name, format, block));
    if (!complete && connection.filter(it -> it.mode().erases()).isPresent()) {
      Outlet.requireNoErasing(block, Outlet.FROM, incremental);
    }
    return connection.map(it -> new SinkConfig(name, from, incremental, spread, it));
  }
}
