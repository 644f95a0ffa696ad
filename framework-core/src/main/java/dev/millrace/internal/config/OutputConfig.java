package dev.millrace.internal.config;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.millrace.spi.FileWriter;
import dev.millrace.spi.Format;
import dev.millrace.spi.Option;
import dev.millrace.spi.OutputOptions;
import dev.millrace.spi.Sink;
import dev.millrace.spi.Site;
import dev.millrace.spi.TableWriter;
import dev.millrace.support.Login;
import dev.millrace.support.Storage;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.Path;

/**
 * One entry of {@code outputs} that goes to files.
 *
 * @param path empty for a table that lies wherever its catalog says
 */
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
    OutputOptions.SchemaChange schemaChange,
    Optional<Login> login)
    implements Outlet {

  /** What happens to the files that are already there. */
  public enum Mode {
    @JsonProperty("append")
    APPEND,
    @JsonProperty("replace")
    REPLACE,
    @JsonProperty("replacePartitions")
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
      Optional<Format> writer,
      Scope scope) {
    Set<String> incremental = scope.datasets().incrementalSourcesOf(List.of(from));
    Mode mode = block.get(MODE);
    Modes.check(
        block, MODE, Sink.Mode.valueOf(mode.name()), complete ? Set.of() : incremental, scope);
    List<String> partitionBy = block.get(PARTITION_BY);
    boolean isTable = writer.orElse(null) instanceof TableWriter;
    if (mode == Mode.REPLACE_PARTITIONS && partitionBy.isEmpty() && !isTable) {
      block.refuse(MODE, "replacePartitions needs partitionBy");
    }
    Optional<String> path =
        isTable && block.find(PATH).isEmpty()
            ? Optional.empty()
            : scope.locations().resolve(block, PATH);
    Optional<Login> login = isTable ? Optional.empty() : Login.find(block);
    String prefix = block.get(FILE_PREFIX);
    Spread spread = Spread.read(block);
    boolean verify = block.get(VERIFY_COUNTS);
    OutputOptions.SchemaChange change = block.get(OutputOptions.SCHEMA_CHANGE);
    return writer.flatMap(
        format ->
            writing(format, block, scope.site(name, format, block))
                .map(
                    writing ->
                        new OutputConfig(
                            name,
                            from,
                            incremental,
                            format.name(),
                            writing,
                            path.orElse(""),
                            mode,
                            partitionBy,
                            prefix,
                            spread,
                            verify,
                            change,
                            login)));
  }

  /** The catalog's table, if the files are one. */
  public Optional<TableWriter.Table> table() {
    return writing instanceof TableWriter.Table table ? Optional.of(table) : Optional.empty();
  }

  /** The storage through which its folder is reached, under any value of its variables. */
  public Storage storage(Storage common) {
    if (login.isEmpty()) {
      return common;
    }
    Path where = new Path(path.replaceAll("\\{\\{.*?}}+", "\0"));
    String folder =
        Arrays.stream(where.toUri().getPath().split("\0", -1))
            .map(Pattern::quote)
            .collect(joining(".+"));
    String host =
        where.toUri().getHost() == null
            ? "[^/]*"
            : "(?i:" + Pattern.quote(where.toUri().getHost()) + ")(?::[0-9]+)?";
    // Qualifying a path puts a file system before it, and a home folder before a relative one.
    return common.as(
        login.get(),
        "(?s)[^/]+:(?://"
            + host
            + ")?"
            + (where.isUriPathAbsolute() ? "" : "/.*/")
            + folder
            + "(?:/.*)?");
  }

  private static Optional<? extends FileWriter.Writing> writing(
      Format format, Block block, Site site) {
    return format instanceof TableWriter table
        ? table.configure(block, site)
        : Optional.of(((FileWriter) format).configure(block));
  }

  private static String prefix(String text) {
    if (!text.matches("[\\p{L}0-9][\\p{L}0-9_.-]{0,79}")) {
      throw new IllegalArgumentException(
          "expected letters, digits, _, - and ., and no _ or . at the start, which hides a file");
    }
    return text;
  }
}
