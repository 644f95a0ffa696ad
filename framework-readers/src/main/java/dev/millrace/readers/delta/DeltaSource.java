package dev.millrace.readers.delta;

import dev.millrace.spi.Option;
import dev.millrace.spi.Place;
import dev.millrace.spi.Settings;
import dev.millrace.spi.Site;
import dev.millrace.spi.TableSource;
import dev.millrace.support.Connectors;
import dev.millrace.support.Storage;
import dev.millrace.support.Variables;
import dev.millrace.support.tables.DeltaLake;
import dev.millrace.support.tables.Snapshot;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Reads the latest version of a Delta table. */
public final class DeltaSource implements TableSource {
  @Override
  public String name() {
    return "delta";
  }

  @Override
  public List<Option<?>> options() {
    return List.of(Snapshot.WHERE);
  }

  @Override
  public Optional<Connection> configure(Settings settings, @Nullable StructType schema, Site site) {
    Snapshot snapshot = new Snapshot(settings, schema, site);
    return site.path()
        .apply("The Delta table's folder.")
        .filter(path -> Connectors.requireDelta(settings, Snapshot.WHERE))
        .map(path -> new Reading(path, snapshot, site));
  }

  private record Reading(String path, Snapshot snapshot, Site site) implements Connection {
    @Override
    public Place place() {
      return new Storage(site.hadoop()).place(path);
    }

    @Override
    public String describe() {
      return "Delta table " + Storage.display(new Path(path));
    }

    @Override
    public Scan read(SparkSession spark, Span span, Map<String, String> variables) {
      String folder = Variables.fillPath(path, variables, value -> value);
      return DeltaLake.with(
          spark,
          site.defaults(),
          "read " + describe(),
          delta ->
              new Scan(
                  snapshot.of(
                      delta.read().format("delta").load(folder), describe(), spark, variables),
                  () -> {}));
    }
  }
}
