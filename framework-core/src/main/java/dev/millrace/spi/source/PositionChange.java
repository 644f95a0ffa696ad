package dev.millrace.spi.source;

import java.util.List;
import java.util.Optional;
import java.util.function.LongFunction;

/**
 * A change to a source's position that an operator has asked for.
 *
 * @param description what it will do, line by line
 * @param apply is given the lease's epoch, and gives the new position; with none, the source starts
 *     anew
 */
public record PositionChange(List<String> description, LongFunction<Optional<Position>> apply) {
  /** A change to a position that needs no state files. */
  public static PositionChange to(Position position, String description) {
    return new PositionChange(List.of(description), epoch -> Optional.of(position));
  }

  /** The change that gives one source's position to another source, or to another location. */
  public static PositionChange moving(
      String owner, Position before, String source, Position after) {
    return to(
        after,
        "Give the position of \"%s\" in %s to source \"%s\" in %s."
            .formatted(owner, before.location(), source, after.location()));
  }

  /** A change after which the source has no position. */
  public static PositionChange toStart(String description) {
    return new PositionChange(List.of(description), epoch -> Optional.empty());
  }
}
