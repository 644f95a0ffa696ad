package dev.millrace.internal.config;

import dev.millrace.spi.Format;
import dev.millrace.spi.Option;
import dev.millrace.spi.Site;
import java.util.Map;

/**
 * What the entries of one workflow share while they are read.
 *
 * @param variables with stand-ins for the run's own
 */
record Scope(
    String workflow,
    RunMode mode,
    Timing timing,
    AppConfig app,
    Map<String, String> variables,
    Locations locations,
    Datasets datasets) {
  /** Where a source or an output of this format stands. */
  Site site(String name, Format format, Block block) {
    return new Site(
        String.join(".", app.persistSchema(), workflow, name),
        app.timeZone(),
        app.formatConf().getOrDefault(format.name(), Map.of()),
        app.hadoopConf(),
        help -> locations.resolve(block, Locations.option(help)));
  }

  /** Records a problem if the block has a key that only a stream reads, and this is none. */
  void requireStreamFor(Block block, Option<?> option) {
    if (mode != RunMode.STREAM && block.has(option)) {
      block.refuse(option, option.name() + " needs runMode = STREAM. Set that, or remove this");
    }
  }
}
