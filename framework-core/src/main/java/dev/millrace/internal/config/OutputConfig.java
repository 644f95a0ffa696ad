package dev.millrace.internal.config;

import dev.millrace.spi.FileWriter;
import dev.millrace.spi.Option;
import dev.millrace.spi.OutputOptions;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** One entry of {@code outputs} that goes to files. */
public record OutputConfig(
    String name,
    String from,
    Set<String> incrementalSources,
    String format,
    FileWriter.Writing writing,
    String path,
    Mode mode,
    List<String> partitionBy,
    String filePrefix,
    Spread spread,
    boolean verifyCounts,
    OutputOptions.SchemaChange schemaChange)
    implements Outlet {

  /** What happens to the files that are already there. */
  public enum Mode {
    APPEND,
    REPLACE,
    REPLACE_PARTITIONS
  }

  private static final Option<Map<String, String>> PATH = Locations.option("The folder to write.");
  private static final Option<Mode> MODE =
      Option.choice("mode", Mode.class, "What happens to the files that are there.")
          .orElse(Mode.APPEND);
  private static final Option<List<String>> PARTITION_BY =
      Option.strings("partitionBy", "The columns that become folders.").orElse(List.of());
  private static final Option<String> FILE_PREFIX =
      Option.string("filePrefix", "The start of each file's name.")
          .map(OutputConfig::prefix)
          .orElse("part-");
  private static final Option<Boolean> VERIFY_COUNTS =
      Option.bool("verifyCounts", "Reads the files back and counts before publishing.")
          .orElse(false);

  /** A dataset is complete if each run gives all of it, whatever its sources are. */
  static Optional<OutputConfig> read(
      String name,
      String from,
      boolean complete,
      Block block,
      Optional<FileWriter> writer,
      Scope scope) {
    Set<String> incremental = scope.datasets().incrementalSourcesOf(List.of(from));
    Mode mode = block.get(MODE);
    Outlet.requireNoErasing(block, MODE, mode != Mode.APPEND && !complete ? incremental : Set.of());
    List<String> partitionBy = block.get(PARTITION_BY);
    if (mode == Mode.REPLACE_PARTITIONS && partitionBy.isEmpty()) {
      block.refuse(MODE, "replacePartitions needs partitionBy");
    }
    Optional<String> path = scope.locations().resolve(block, PATH);
    String prefix = block.get(FILE_PREFIX);
    Spread spread = Spread.read(block);
    boolean verify = block.get(VERIFY_COUNTS);
    OutputOptions.SchemaChange change = block.get(OutputOptions.SCHEMA_CHANGE);
    return writer.map(
        format ->
            new OutputConfig(
                name,
                from,
                incremental,
                format.name(),
                format.configure(block),
                path.orElse(""),
                mode,
                partitionBy,
                prefix,
                spread,
                verify,
                change));
  }

  private static String prefix(String text) {
    if (!text.matches("[\\p{L}0-9][\\p{L}0-9_.-]{0,79}")) {
      throw new IllegalArgumentException(
          "expected letters, digits, _, - and ., and no _ or . at the start, which hides a file");
    }
    return text;
  }
}
