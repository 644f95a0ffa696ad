package dev.millrace.spi.source;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.hadoop.fs.Path;

/** What a source knows of each file that it has read. */
public interface FileLedger {
  /**
   * For {@code state skip}: marks files as read.
   *
   * @param names paths, or names below the source's folder
   * @param redone whether to mark the files that a backfill upstream has replaced, too
   * @param found is told each name that means a file of this source
   */
  PositionChange skip(
      List<String> names, boolean redone, Consumer<String> found, PlanContext context);

  /** Whether rows that no run has read would be lost if this file were replaced. */
  boolean isUnread(Path file, PlanContext context);

  /** For a replay: the files with these names as an input, if all are there as they were read. */
  Optional<SourceInput> inputOf(Set<String> names, PlanContext context);

  /** Whether a run after this one has read any of these files again, or is going to. */
  boolean isReadAfter(long run, Set<String> names, PlanContext context);
}
