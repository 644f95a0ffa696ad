package dev.millrace.spi.source;

import java.util.List;
import java.util.Optional;

/**
 * What the next run reads of an incremental source.
 *
 * @param hasMore whether more input waits for later runs
 * @param notes for the run's summary
 * @param start a position to store before the run starts, so that a second attempt starts at the
 *     same place; as for a topic that starts from "latest"
 * @param end gives the position that holds once the run is done
 */
public record PlannedInput(
    SourceInput input, boolean hasMore, List<String> notes, Optional<Position> start, End end) {
  /** Is called once planning has succeeded, and may write state files. */
  @FunctionalInterface
  public interface End {
    Position after(long run, long epoch);
  }
}
