package dev.millrace.internal.spark;

import dev.millrace.internal.config.OutputConfig;
import dev.millrace.internal.files.FileEntry;
import dev.millrace.internal.files.Redos;
import dev.millrace.internal.files.Staging;
import dev.millrace.internal.files.Target;
import dev.millrace.internal.run.Plan;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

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
      List<Map<String, String>> partitions)
      throws IOException {
    List<String> staged = staging.files();
    Set<String> deletes = new TreeSet<>(staging.replacedBy(staged, output.mode()));
    Set<Map<String, String>> emptied = new HashSet<>(partitions);
    Set<String> columns = partitions.isEmpty() ? Set.of() : partitions.get(0).keySet();
    // Below a key of several folders, some may have lost all rows while others have not.
    if (output.partitionBy().size() == columns.size()) {
      staged.forEach(file -> emptied.remove(entry(file).partition(columns)));
    }
    if (!emptied.isEmpty()) {
      target.dataFiles("").keySet().stream()
          .filter(file -> emptied.contains(entry(file).partition(columns)))
          .forEach(deletes::add);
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

  private static FileEntry entry(String file) {
    return new FileEntry(file, 0, 0, null);
  }
}
