package dev.millrace.internal.files;

import dev.millrace.MillraceException;
import dev.millrace.internal.config.OutputConfig;
import dev.millrace.support.Failures;
import dev.millrace.support.Storage;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.Path;

/** Finds the files that a source has read and that an upstream workflow has since replaced. */
final class Replacements {
  private final Storage storage;
  private final WholeRuns runs;
  private final Slice slice;
  private final Map<Path, Optional<OutputConfig.Mode>> modes = new HashMap<>();

  /** The slice is that of the listing which {@code runs} has just made. */
  Replacements(Storage storage, WholeRuns runs, Slice slice) {
    this.storage = storage;
    this.runs = runs;
    this.slice = slice;
  }

  /**
   * Those of the files that were read whose rows the slice's files bring again, as the mode of
   * their output has it.
   */
  List<FileEntry> byMode(Supplier<List<FileEntry>> read) {
    Set<Path> places =
        slice.files().stream().flatMap(file -> scope(file).stream()).collect(Collectors.toSet());
    return places.isEmpty()
        ? List.of()
        : read.get().stream()
            .filter(
                file ->
                    scope(file).filter(places::contains).isPresent() && isGone(slice.path(file)))
            .limit(1)
            .toList();
  }

  /**
   * Whether a run has deleted a file that is gone. It leaves the folder, where someone who archives
   * takes that too.
   */
  boolean wasReplaced(FileEntry file) {
    return scope(file).isPresent() && !isGone(slice.path(file).getParent());
  }

  /** The folder whose files a run replaces together with this one; none if its output appends. */
  private Optional<Path> scope(FileEntry file) {
    Path path = slice.path(file);
    return runs.outputOf(path)
        .flatMap(
            output ->
                modes
                    .computeIfAbsent(output, this::modeOf)
                    .map(mode -> mode == OutputConfig.Mode.REPLACE ? output : path.getParent()));
  }

  private Optional<OutputConfig.Mode> modeOf(Path output) {
    try {
      Target target = new Target(storage, output);
      for (Mark.Name name : target.marks()) {
        Optional<OutputConfig.Mode> mode =
            target.latestMark(name.workflow()).map(Mark::layout).map(Mark.Layout::replaces);
        if (mode.isPresent()) {
          return mode;
        }
      }
      return Optional.empty();
    } catch (FileNotFoundException e) {
      // A run has just replaced the mark.
      return modeOf(output);
    } catch (IOException e) {
      throw unreadable(output, e);
    }
  }

  private boolean isGone(Path path) {
    try {
      return storage.stat(path).isEmpty();
    } catch (IOException e) {
      throw unreadable(path, e);
    }
  }

  private static MillraceException unreadable(Path path, IOException cause) {
    return new MillraceException(
        "Cannot look at %s (%s). Check that its file system is up, and run again."
            .formatted(Storage.display(path), Failures.describe(cause)),
        cause);
  }
}
