package dev.millrace.internal.run;

import dev.millrace.MillraceException;
import dev.millrace.RepairNeededException;
import dev.millrace.internal.config.SourceConfig;
import dev.millrace.internal.files.FileSource;
import dev.millrace.internal.files.SourcePath;
import dev.millrace.internal.offsets.CursorSource;
import dev.millrace.internal.offsets.OffsetSource;
import dev.millrace.internal.state.Position;
import dev.millrace.support.Words;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.Path;

/** Keeps a config from parting a source from its ledger, which would read every file again. */
public final class Positions {
  private Positions() {}

  /** Refuses a ledger whose source the config no longer has. */
  public static void requireKnown(Workflow workflow, Map<String, Position> positions) {
    Set<String> names =
        workflow.config().sources().stream().map(SourceConfig::name).collect(Collectors.toSet());
    positions.entrySet().removeIf(it -> !names.contains(it.getKey()) && it.getValue().isBlank());
    for (String stored : positions.keySet()) {
      if (!names.contains(stored)) {
        throw new RepairNeededException(
            "The state has a position for the source \"%1$s\", and the config has no such source. If it was renamed use \"millrace state move %1$s NEW_NAME\"; if it is gone, \"millrace state move %1$s --drop\"."
                .formatted(stored));
      }
    }
  }

  /** The source's stored position, or its first. Refuses one that was stored for another path. */
  public static Position of(
      FileSource source, SourcePath path, Map<String, Position> positions, Instant now) {
    String location = path.base().toString();
    Position stored = positions.get(source.name());
    if (stored == null || stored.isBlank()) {
      return new Position(location, List.of(), stored == null ? now : stored.lastNew());
    }
    if (!stored.location().equals(location)) {
      String relative =
          new Path(source.selection().path().replaceAll("[*?\\[{].*", "x")).isAbsolute()
              ? ""
              : " Its path is relative: run from the same folder as before, or start it with"
                  + " ${configDir}.";
      throw new RepairNeededException(
          "Source \"%1$s\" now reads %2$s, but its ledger is of %3$s.%4$s If the files have moved use \"millrace state move %1$s\"; if they are other files, \"millrace state move %1$s --drop\"."
              .formatted(source.name(), location, stored.location(), relative));
    }
    return stored;
  }

  /** Fails if a source has been silent for longer than it may. */
  static void requireNotSilent(Workflow workflow, Map<String, Position> positions, Instant now) {
    for (FileSource source : workflow.incrementalSources()) {
      source
          .selection()
          .expectNewWithin()
          .ifPresent(
              limit ->
                  requireNew(
                      source.name(), "file", source.selection().path(), positions, limit, now));
    }
    for (OffsetSource source : workflow.incrementalTopics()) {
      source
          .selection()
          .expectNewWithin()
          .ifPresent(
              limit -> requireNew(source.name(), "record", source.topic(), positions, limit, now));
    }
    for (CursorSource source : workflow.incrementalTables()) {
      source
          .origin()
          .expectNewWithin()
          .ifPresent(
              limit ->
                  requireNew(
                      source.name(),
                      "row",
                      source.origin().connection().describe(),
                      positions,
                      limit,
                      now));
    }
  }

  private static void requireNew(
      String source,
      String noun,
      String place,
      Map<String, Position> positions,
      Duration limit,
      Instant now) {
    Position position = positions.get(source);
    Duration silence = position == null ? Duration.ZERO : Duration.between(position.lastNew(), now);
    if (silence.compareTo(limit) > 0) {
      throw new MillraceException(
          "Source \"%s\" has had no new %s for %s, which is longer than its expectNewWithin. Check what delivers to %s."
              .formatted(source, noun, Words.duration(silence), place));
    }
  }
}
