package dev.millrace.internal.run;

import dev.millrace.internal.config.Origin;
import dev.millrace.internal.config.SourceConfig;
import dev.millrace.internal.offsets.CursorSource;
import dev.millrace.internal.state.Position;
import dev.millrace.spi.TableSource;
import dev.millrace.support.Variables;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One look at all of a workflow's tables. */
record TableOffers(
    Map<String, TableSource.Span> spans,
    Map<String, Position> after,
    List<String> notes,
    boolean hasNew) {
  static TableOffers of(
      Workflow workflow,
      Map<String, Position> positions,
      Map<String, String> variables,
      Instant now) {
    Map<String, TableSource.Span> spans = new LinkedHashMap<>();
    Map<String, Position> after = new LinkedHashMap<>();
    List<String> notes = new ArrayList<>();
    for (CursorSource source : workflow.incrementalTables()) {
      CursorSource.Offer offer = source.offer(positions.get(source.name()), variables, now);
      spans.put(source.name(), offer.span());
      after.put(source.name(), offer.after());
      offer.notes().forEach(note -> notes.add("source " + source.name() + ": " + note));
    }
    boolean hasNew = !spans.values().stream().allMatch(TableSource.Span.NONE::equals);
    for (SourceConfig source : workflow.config().sources()) {
      if (source.origin() instanceof Origin.InTable table) {
        spans.putIfAbsent(source.name(), TableSource.Span.ALL);
        Optional<String> version = table.connection().version().map(it -> it.apply(variables));
        Optional<Position> stored = Optional.ofNullable(positions.get(source.name()));
        if (version.isPresent()
            && (variables.containsKey(Variables.RUN_FORCED)
                || !version.equals(stored.map(Position::cursor).map(TableSource.Cursor::seen)))) {
          hasNew = true;
          // With nothing read, it is a position that no change of the config has to keep.
          after.put(
              source.name(),
              new Position(
                  table.connection().describe(),
                  List.of(),
                  now,
                  null,
                  new TableSource.Cursor(null, version.get(), null)));
        }
      }
    }
    return new TableOffers(spans, after, notes, hasNew);
  }
}
