package dev.millrace.internal.spark;

import dev.millrace.MillraceException;
import dev.millrace.internal.config.OutputConfig;
import dev.millrace.internal.files.FileEntry;
import dev.millrace.internal.files.Redos;
import dev.millrace.internal.files.Staging;
import dev.millrace.internal.files.Target;
import dev.millrace.internal.run.Plan;
import dev.millrace.validation.Columns;
import dev.millrace.validation.Misfit;
import dev.millrace.validation.TextStyle;
import dev.millrace.validation.ValueParser;
import java.io.IOException;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.spark.sql.types.StructType;

/** Which of the staged files a run adds to an output, and which old ones it deletes. */
record Exchange(List<String> adds, List<String> deletes, boolean yieldsToLater) {
  /**
   * A run that does an earlier one again deletes that one's files, and leaves alone what a later
   * one has replaced.
   *
   * @param partitions the folder values of those that go even if the run has no rows for them
   */
  static Exchange of(
      OutputConfig output,
      Plan plan,
      Target target,
      Staging staging,
      StructType schema,
      List<Map<String, String>> partitions)
      throws IOException {
    List<String> staged = staging.files();
    Set<String> deletes = new TreeSet<>(staging.replacedBy(staged, output.mode()));
    if (!partitions.isEmpty()) {
      deletes.addAll(emptied(output, target, staged, schema, partitions));
    }
    UnaryOperator<String> scope =
        file -> output.mode() == OutputConfig.Mode.REPLACE ? "" : entry(file).folder();
    Set<String> ofLater =
        deletes.stream()
            .filter(
                file -> plan.isRedo() && Redos.originOf(file, output.filePrefix()) > plan.origin())
            .map(scope)
            .collect(Collectors.toSet());
    deletes.addAll(plan.replaces(output.name()));
    Predicate<String> own = file -> !ofLater.contains(scope.apply(file));
    return new Exchange(
        staged.stream().filter(own).toList(),
        deletes.stream().filter(own).toList(),
        !ofLater.isEmpty());
  }

  /** A file with no rows is worth having only where it alone tells readers the schema. */
  boolean changesNothing(OutputConfig output, long rows, boolean tellsSchema) {
    if (output.mode() == OutputConfig.Mode.REPLACE) {
      return yieldsToLater;
    }
    return deletes.isEmpty() && (adds.isEmpty() || (rows == 0 && !tellsSchema));
  }

  /**
   * The files of the partitions that were read. Rows for any other would replace what they have not
   * seen.
   */
  private static List<String> emptied(
      OutputConfig output,
      Target target,
      List<String> staged,
      StructType schema,
      List<Map<String, String>> partitions)
      throws IOException {
    Set<String> columns = partitions.get(0).keySet();
    Function<String, Map<String, Object>> key =
        file -> typed(entry(file).partition(columns), schema);
    Set<Map<String, Object>> read =
        partitions.stream()
            .map(it -> typed(it, schema))
            .collect(Collectors.toCollection(HashSet::new));
    for (String file : staged) {
      if (!read.contains(key.apply(file))) {
        throw new MillraceException(
            "Output \"%s\" has rows for %s, which is not among the partitions that were read, and they would take the place of its own. Keep the folders' values in %s, or set incremental = false."
                .formatted(output.name(), entry(file).folder(), String.join(", ", columns)));
      }
    }
    // Below a key of fewer folders, some may have lost all rows while others have not.
    if (output.partitionBy().size() == columns.size()) {
      staged.stream().map(key).forEach(read::remove);
    }
    return read.isEmpty()
        ? List.of()
        : target.dataFiles("").keySet().stream()
            .filter(file -> read.contains(key.apply(file)))
            .toList();
  }

  /** Input and output may spell a value differently, as in month=01 and month=1. */
  private static Map<String, Object> typed(Map<String, String> key, StructType schema) {
    Map<String, Object> values = new HashMap<>(key);
    key.forEach(
        (column, text) -> {
          try {
            Columns.find(schema, column)
                .flatMap(field -> ValueParser.of(field.dataType(), TextStyle.in(ZoneOffset.UTC)))
                .ifPresent(parser -> values.put(column, parser.parse(text)));
          } catch (Misfit e) {
            values.put(column, text);
          }
        });
    return values;
  }

  private static FileEntry entry(String file) {
    return new FileEntry(file, 0, 0, null);
  }
}
