package dev.millrace.internal.config;

import dev.millrace.spi.Option;
import dev.millrace.spi.Place;
import dev.millrace.spi.Sink;
import dev.millrace.spi.TableWriter;
import dev.millrace.support.Storage;
import java.util.List;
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

  /** What a run does to the rows that are there. */
  default Sink.Mode effect() {
    return this instanceof SinkConfig sink
        ? sink.connection().mode()
        : Sink.Mode.valueOf(((OutputConfig) this).mode().name());
  }

  /**
   * The columns of the partitions or the key that a run replaces by, as far as the config says;
   * none in any other mode.
   */
  default Optional<List<String>> replacesBy() {
    return Optional.of(
            this instanceof SinkConfig sink
                ? sink.connection().replacesBy()
                : ((OutputConfig) this).partitionBy())
        .filter(it -> effect() == Sink.Mode.REPLACE_PARTITIONS || effect() == Sink.Mode.UPSERT);
  }

  /** Where it goes, as messages show it. */
  default String describe() {
    if (this instanceof SinkConfig sink) {
      return sink.connection().describe(sink.connection().target());
    }
    OutputConfig files = (OutputConfig) this;
    return files
        .table()
        .map(table -> "table " + table.name())
        .orElse(Locations.shown(files.path()));
  }

  /** What lineage calls it. */
  default Place place(Storage storage) {
    if (this instanceof SinkConfig sink) {
      return sink.connection().place();
    }
    OutputConfig files = (OutputConfig) this;
    return files.table().map(TableWriter.Table::place).orElseGet(() -> storage.place(files.path()));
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
