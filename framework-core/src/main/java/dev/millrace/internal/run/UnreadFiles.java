package dev.millrace.internal.run;

import dev.millrace.internal.files.FileEntry;
import dev.millrace.internal.files.FileSource;
import dev.millrace.internal.files.Slice;
import dev.millrace.internal.files.SourcePath;
import dev.millrace.internal.state.Lease;
import dev.millrace.internal.state.Position;
import dev.millrace.internal.tasks.TaskList;
import dev.millrace.support.Variables;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.hadoop.fs.Path;

/**
 * The files whose rows would be lost if a task replaced them. A source that reads whole, or by
 * partitions, wants only the newest content.
 */
record UnreadFiles(Workflow workflow, Lease lease) implements TaskList.Unread {
  @Override
  public synchronized Set<Path> find(Map<String, String> variables) throws IOException {
    Set<Path> unread = new HashSet<>();
    for (FileSource source : workflow.sources()) {
      if (source.selection().incremental()
          && !source.selection().byPartitions()
          && Variables.problem(source.selection().path(), variables).isEmpty()) {
        SourcePath path = source.path(variables);
        if (workflow.storage().stat(path.base()).isPresent()) {
          Position position =
              Positions.of(
                  source, path, lease.state().committed().positions(), workflow.time().now());
          Slice found = source.notInLedger(path, position);
          found.files().stream()
              .filter(file -> !isOnlyTouched(source, position, found, file))
              .map(found::path)
              .forEach(unread::add);
        }
      }
    }
    return unread;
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
