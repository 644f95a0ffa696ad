package dev.millrace.internal.run;

import dev.millrace.internal.files.FileEntry;
import dev.millrace.internal.files.FileSource;
import dev.millrace.internal.files.Slice;
import dev.millrace.internal.files.SourcePath;
import dev.millrace.internal.state.Lease;
import dev.millrace.internal.state.Position;
import dev.millrace.support.Variables;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.Path;

/**
 * The files whose rows would be lost if a task replaced them. A source that reads whole, or by
 * partitions, wants only the newest content.
 */
final class UnreadFiles implements Predicate<Path> {
  private final Workflow workflow;
  private final Lease lease;
  private final Map<String, String> variables;
  private final Map<FileSource, Set<Path>> found = new HashMap<>();

  /** For one attempt of a task, in which it lists a source at most once. */
  UnreadFiles(Workflow workflow, Lease lease, Map<String, String> variables) {
    this.workflow = workflow;
    this.lease = lease;
    this.variables = variables;
  }

  @Override
  public boolean test(Path file) {
    // Tasks run side by side, and share each source's ledger.
    synchronized (UnreadFiles.class) {
      return workflow.incrementalSources().stream()
          .filter(
              source ->
                  !source.selection().byPartitions()
                      && Variables.problem(source.selection().path(), variables).isEmpty())
          .filter(source -> (file + "/").startsWith(source.path(variables).base() + "/"))
          .anyMatch(source -> found.computeIfAbsent(source, this::of).contains(file));
    }
  }

  private Set<Path> of(FileSource source) {
    SourcePath path = source.path(variables);
    Position position =
        Positions.of(source, path, lease.state().committed().positions(), workflow.time().now());
    Slice unread = source.notInLedger(path, position);
    return unread.files().stream()
        .filter(file -> !isOnlyTouched(source, position, unread, file))
        .map(unread::path)
        .collect(Collectors.toSet());
  }

  private static boolean isOnlyTouched(
      FileSource source, Position position, Slice found, FileEntry file) {
    return source
        .entry(position, file.name())
        .filter(
            read ->
                read.file().size() == file.size()
                    && Objects.equals(
                        read.file().hash(),
                        source.hashed(found.with(List.of(file))).files().get(0).hash()))
        .isPresent();
  }
}
