package dev.millrace.internal.config;

import dev.millrace.spi.Option;
import dev.millrace.spi.OutputOptions;
import dev.millrace.spi.Sink;
import java.util.Set;
import java.util.TreeSet;

/** Refuses an output's mode if it would erase or repeat the rows of its incremental sources. */
final class Modes {
  private Modes() {}

  static void check(Block block, Option<?> at, Sink.Mode mode, Set<String> sources, Scope scope) {
    Set<String> byPartitions = scope.datasets().byPartitionsAmong(sources);
    Set<String> erased = new TreeSet<>(mode.erases() ? sources : Set.of());
    erased.removeAll(mode == Sink.Mode.REPLACE_PARTITIONS ? byPartitions : Set.of());
    if (!block.get(OutputOptions.LATEST_ONLY) && !erased.isEmpty()) {
      block.refuse(
          at,
          "this mode would erase earlier runs' rows, because \"%s\" reads only what is new. Set incremental = %s there, or latestOnly = true here"
              .formatted(
                  erased.iterator().next(),
                  mode == Sink.Mode.REPLACE ? "false" : "partitions or false"));
    }
    if (mode == Sink.Mode.APPEND && !byPartitions.isEmpty()) {
      block.refuse(
          at,
          "appending would repeat rows, because \"%s\" reads a partition again whenever it changes. Set mode = replacePartitions or upsert"
              .formatted(byPartitions.iterator().next()));
    }
  }
}
