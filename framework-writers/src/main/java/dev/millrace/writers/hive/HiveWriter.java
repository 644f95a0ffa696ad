package dev.millrace.writers.hive;

import dev.millrace.spi.FileWriter;
import dev.millrace.spi.Option;
import dev.millrace.spi.Settings;
import dev.millrace.spi.Site;
import dev.millrace.spi.TableWriter;
import dev.millrace.support.Connectors;
import dev.millrace.support.tables.Metastore;
import dev.millrace.writers.SparkWriting;
import dev.millrace.writers.parquet.ParquetFiles;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.connector.catalog.Table;

/** Writes Parquet or ORC files that a Hive metastore knows as a table. */
public final class HiveWriter implements TableWriter {
  private static final Option<FileKind> STORED_AS =
      Option.choice("storedAs", FileKind.class, "The format of a table that has to be created.")
          .orElse(FileKind.PARQUET);

  /** The formats of the tables that can be written. */
  enum FileKind {
    PARQUET,
    ORC
  }

  @Override
  public String name() {
    return "hive";
  }

  @Override
  public List<Option<?>> options() {
    return List.of(Metastore.TABLE, STORED_AS, SparkWriting.OPTIONS);
  }

  @Override
  public Optional<Table> configure(Settings settings, Site site) {
    Map<FileKind, FileWriter.Writing> writings =
        Map.of(
            // Hive before 4 reads only the older form of decimals and lists.
            FileKind.PARQUET,
                new SparkWriting(
                    ParquetFiles.class.getName(), Map.of(ParquetFiles.LEGACY, "true"), settings),
            FileKind.ORC, new SparkWriting("orc", Map.of(), settings));
    FileKind storedAs = settings.get(STORED_AS);
    return settings
        .require(Metastore.TABLE)
        .filter(table -> Connectors.requireHive(settings, Metastore.TABLE))
        .map(table -> new HiveTable(new Metastore(site), table, storedAs, writings));
  }
}
