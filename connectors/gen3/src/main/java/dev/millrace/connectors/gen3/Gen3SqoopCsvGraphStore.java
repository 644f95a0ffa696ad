package dev.millrace.connectors.gen3;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.millrace.MillraceException;
import dev.millrace.spi.ConnectorContext;
import dev.millrace.spi.LineageDataset;
import dev.millrace.spi.Variables;
import dev.millrace.support.Storage;
import dev.millrace.support.text.FailureMessages;
import dev.millrace.validation.Columns;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.View;

/** A folder of Sqoop's CSV for each table. */
record Gen3SqoopCsvGraphStore(String path, ConnectorContext context) implements Gen3GraphStore {
  private static final List<String> COMMON = List.of("created", "acl", "_sysan", "_props");

  @Override
  public LineageDataset place() {
    return LineageDataset.ofPath(new Storage(context.hadoop()), path);
  }

  @Override
  public String describe() {
    return "the dump " + Storage.display(new Path(path));
  }

  @Override
  public String version(Set<String> tables, Map<String, String> variables) {
    return files(tables, variables).values().stream()
        .flatMap(List::stream)
        .map(file -> file.getPath() + " " + file.getLen() + " " + file.getModificationTime())
        .sorted()
        .collect(joining("\n"));
  }

  @Override
  public View open(SparkSession spark, Set<String> tables, Map<String, String> variables) {
    String before = version(tables, variables);
    Map<String, List<FileStatus>> files = files(tables, variables);
    return new View() {
      @Override
      public Dataset<Row> rows(String table, List<String> columns) {
        List<String> all = Stream.concat(COMMON.stream(), columns.stream()).distinct().toList();
        return spark
            .read()
            .schema(Columns.strings(all))
            .options(
                Map.of(
                    "escape",
                    "\"",
                    "__globPaths__",
                    "false",
                    "ignoreCorruptFiles",
                    "false",
                    "ignoreMissingFiles",
                    "false"))
            .csv(
                requireNonNull(files.get(table)).stream()
                    .map(file -> file.getPath().toString())
                    .toArray(String[]::new))
            .select(columns.stream().map(Columns::named).toArray(Column[]::new));
      }

      @Override
      public boolean isEmpty(String table) {
        return requireNonNull(files.get(table)).isEmpty();
      }

      @Override
      public void close() {
        if (!version(tables, variables).equals(before)) {
          throw new MillraceException(
              "Cannot read %s: it changed while it was read. Run again once it is complete."
                  .formatted(describe()));
        }
      }
    };
  }

  /** Those that are not empty. */
  private Map<String, List<FileStatus>> files(Set<String> tables, Map<String, String> variables) {
    Storage storage = new Storage(context.hadoop());
    Map<String, List<FileStatus>> files = new TreeMap<>();
    try {
      Path root = storage.qualify(Variables.fillPath(path, variables, value -> value));
      for (String table : tables) {
        Path folder =
            storage.stat(Storage.child(root, table)).orElseThrow(() -> lacks(table)).getPath();
        files.put(
            table,
            storage.list(folder).stream()
                .filter(
                    file ->
                        file.isFile()
                            && file.getLen() > 0
                            && !file.getPath().getName().matches("[._].*"))
                .toList());
      }
      return files;
    } catch (IOException e) {
      throw new MillraceException(
          "Cannot read %s (%s). Check dump.".formatted(describe(), FailureMessages.describe(e)), e);
    }
  }
}
