package dev.millrace.connectors.delta;

import dev.millrace.spi.ConnectorContext;
import dev.millrace.spi.LineageDataset;
import dev.millrace.spi.Option;
import dev.millrace.spi.Settings;
import dev.millrace.spi.Variables;
import dev.millrace.spi.source.ReadContext;
import dev.millrace.spi.source.Source;
import dev.millrace.spi.source.SourceFormat;
import dev.millrace.spi.source.SourceRowLocations;
import dev.millrace.spi.source.SourceScan;
import dev.millrace.spi.source.WholeSource;
import dev.millrace.support.Storage;
import dev.millrace.support.spark.OptionalLibraries;
import dev.millrace.support.spark.WholeSparkTableSource;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Reads the latest version of a Delta table. */
public final class DeltaSourceFormat implements SourceFormat {
  @Override
  public String name() {
    return "delta";
  }

  @Override
  public List<Option<?>> options() {
    return List.of(WholeSparkTableSource.WHERE);
  }

  @Override
  public Optional<Source> configure(
      Settings settings, @Nullable StructType schema, StructType added, ConnectorContext site) {
    WholeSparkTableSource snapshot = new WholeSparkTableSource(settings, schema, site);
    return site.path()
        .apply("The Delta table's folder.")
        .filter(path -> OptionalLibraries.requireDelta(settings, WholeSparkTableSource.WHERE))
        .map(path -> new Reading(path, snapshot, site));
  }

  private record Reading(String folder, WholeSparkTableSource snapshot, ConnectorContext site)
      implements WholeSource {
    @Override
    public LineageDataset place(Storage storage) {
      return LineageDataset.ofPath(new Storage(site.hadoop()), folder);
    }

    @Override
    public Optional<String> path() {
      return Optional.of(folder);
    }

    @Override
    public String describe() {
      return "Delta table " + Storage.display(new Path(folder));
    }

    @Override
    public SourceScan read(ReadContext context) {
      String filled = Variables.fillPath(folder, context.variables(), value -> value);
      return DeltaSparkSession.with(
          context.spark(),
          site.defaults(),
          "read " + describe(),
          delta ->
              new SourceScan(
                  snapshot.of(
                      delta.read().format("delta").load(filled),
                      describe(),
                      context.spark(),
                      context.variables()),
                  SourceRowLocations.inTable(describe())));
    }
  }
}
