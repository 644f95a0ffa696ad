package dev.millrace.connectors.delta;

import dev.millrace.spi.ConnectorContext;
import dev.millrace.spi.Option;
import dev.millrace.spi.OutputOptions;
import dev.millrace.spi.Settings;
import dev.millrace.spi.VariableTemplate;
import dev.millrace.spi.output.Output;
import dev.millrace.spi.output.OutputFormat;
import dev.millrace.spi.output.WriteMode;
import dev.millrace.support.spark.OptionalLibraries;
import dev.millrace.writers.UpsertKey;
import java.util.List;
import java.util.Optional;

/** Writes a Delta table. */
public final class DeltaOutputFormat implements OutputFormat {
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
        UpsertKey.MODE,
        UpsertKey.KEY,
        UpsertKey.LATEST_BY,
        PARTITION_BY,
        OutputOptions.LATEST_ONLY,
        OutputOptions.SCHEMA_CHANGE);
  }

  @Override
  public Optional<Output> configure(Settings settings, ConnectorContext context) {
    WriteMode mode = settings.get(UpsertKey.MODE);
    DeltaOutput.Rules rules =
        new DeltaOutput.Rules(
            mode,
            UpsertKey.read(settings, mode),
            settings.get(PARTITION_BY),
            settings.get(OutputOptions.SCHEMA_CHANGE) == OutputOptions.SchemaChange.ADD);
    Optional<String> path = context.path().apply("The Delta table's folder.");
    if (path.filter(it -> !VariableTemplate.namesIn(it).isEmpty()).isPresent()) {
      settings.refuse(
          PARTITION_BY,
          "the path of a Delta table is the same in every run. Use ${name} in it, or partitionBy");
    }
    return path.filter(it -> OptionalLibraries.requireDelta(settings, UpsertKey.MODE))
        .map(it -> new DeltaOutput(it, rules, context));
  }
}
