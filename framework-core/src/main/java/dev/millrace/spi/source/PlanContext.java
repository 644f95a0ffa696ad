package dev.millrace.spi.source;

import java.net.URI;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/**
 * What a source is given to plan with.
 *
 * @param position the stored one, unless there is none
 * @param runTime the time of the run that is planned
 * @param now the time at which the driver began to plan
 * @param heldFiles the files that this run must leave out, each with the reason
 * @param cache lasts for all plans of one scheduled time, or of one command
 */
public record PlanContext(
    Optional<Position> position,
    Map<String, String> variables,
    Instant runTime,
    Instant now,
    Map<URI, String> heldFiles,
    PlanningCache cache) {
  /** A context that holds no file back, and has a cache of its own. */
  public static PlanContext of(
      Optional<Position> position, Map<String, String> variables, Instant now) {
    return new PlanContext(position, variables, now, now, Map.of(), new PlanningCache());
  }

  /** The position, unless the source has read nothing under it. */
  public Optional<Position> startedPosition() {
    return position.filter(Position::started);
  }
}
