package dev.millrace.internal.config;

import dev.millrace.spi.Option;
import dev.millrace.spi.OutputOptions;
import dev.millrace.spi.Settings;
import java.util.Optional;
import java.util.Set;

/** What all outputs have in common, whether they go to files or to a server. */
public sealed interface Outlet permits OutputConfig, SinkConfig {
  Option<String> FROM = Option.string("from", "The source or transaction whose rows are written.");

  String name();

  /** Its key in {@code outputs}. */
  default String entry() {
    return name();
  }

  /** The dataset that it receives. */
  String from();

  /** The incremental sources that this dataset is made from. */
  Set<String> incrementalSources();

  /** How its rows are divided among Spark's tasks. */
  Spread spread();

  /** Records a problem if an output replaces its rows with those of these incremental sources. */
  static void requireNoErasing(Settings settings, Option<?> at, Set<String> sources) {
    if (!settings.get(OutputOptions.LATEST_ONLY) && !sources.isEmpty()) {
      settings.refuse(
          at,
          "this mode would erase earlier runs' rows, because \"%s\" reads only what is new. Set incremental = false there, or latestOnly = true here"
              .formatted(sources.iterator().next()));
    }
  }

  /** At most one of the two is set. */
  record Spread(Optional<Integer> coalesce, Optional<Integer> repartition) {
    private static final Option<Integer> COALESCE =
        Option.integer("coalesce", 1, "Merges the partitions down to this many, with no shuffle.");

    static Spread read(Block block) {
      if (block.has(COALESCE) && block.has(Shape.REPARTITION)) {
        block.refuse(COALESCE, "coalesce and repartition exclude each other. Remove one");
      }
      return new Spread(block.find(COALESCE), block.find(Shape.REPARTITION));
    }
  }
}
