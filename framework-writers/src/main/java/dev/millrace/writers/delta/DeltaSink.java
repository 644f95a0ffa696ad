package dev.millrace.writers.delta;

import dev.millrace.spi.Option;
import dev.millrace.spi.OutputOptions;
import dev.millrace.spi.Settings;
import dev.millrace.spi.Sink;
import dev.millrace.spi.Site;
import dev.millrace.support.Connectors;
import dev.millrace.support.Template;
import dev.millrace.writers.Upsert;
import java.util.List;
import java.util.Optional;

/** Writes a Delta table. */
public final class DeltaSink implements Sink {
  private static final Option<List<String>> PARTITION_BY =
      Option.strings("partitionBy", "The partition columns of a table that has to be created.")
          .orElse(List.of());

  @Override
  public String name() {
    return "delta";
  }

  @Override
  public List<Option<?>> options() {
    return List.of(
        Upsert.MODE,
        Upsert.KEY,
        Upsert.LATEST_BY,
        PARTITION_BY,
        OutputOptions.LATEST_ONLY,
        OutputOptions.SCHEMA_CHANGE);
  }

  @Override
  public Optional<Connection> configure(Settings settings, Site site) {
    Mode mode = settings.get(Upsert.MODE);
    DeltaWriting.Rules rules =
        new DeltaWriting.Rules(
            mode,
            Upsert.read(settings, mode),
            settings.get(PARTITION_BY),
            settings.get(OutputOptions.SCHEMA_CHANGE) == OutputOptions.SchemaChange.ADD);
    Optional<String> path = site.path().apply("The Delta table's folder.");
    if (path.filter(it -> !Template.namesIn(it).isEmpty()).isPresent()) {
      settings.refuse(
          PARTITION_BY,
          "the path of a Delta table is the same in every run. Use ${name} in it, or partitionBy");
    }
    return path.filter(it -> Connectors.requireDelta(settings, Upsert.MODE))
        .map(it -> new DeltaWriting(it, rules, site));
  }
}
