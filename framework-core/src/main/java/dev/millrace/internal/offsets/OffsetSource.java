package dev.millrace.internal.offsets;

import static java.util.Objects.requireNonNull;

import dev.millrace.MillraceException;
import dev.millrace.RepairNeededException;
import dev.millrace.internal.config.OffsetSelection;
import dev.millrace.internal.config.Origin;
import dev.millrace.internal.state.Position;
import dev.millrace.spi.Range;
import dev.millrace.spi.Source;
import dev.millrace.support.Words;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Finds what is new in one topic, and refuses to pass over records that are gone. */
public final class OffsetSource {
  private static final int MAX_GAPS = 10;

  private final String name;
  private final OffsetSelection selection;
  private final Source.Connection connection;
  private Map<Integer, Long> acknowledged = Map.of();
  private Instant acknowledgedAt = Instant.EPOCH;

  /**
   * What a run is to read.
   *
   * @param before the position that it starts from
   * @param after the position that holds once it is done
   * @param left how many offsets wait for later runs
   */
  public record Offer(Position before, Map<Integer, Range> ranges, Position after, long left) {}

  /** A position with the gaps that it was moved over, each in words. */
  public record Mended(Position position, List<String> gaps) {}

  public OffsetSource(String name, Origin.InTopic origin) {
    this.name = name;
    this.selection = origin.selection();
    this.connection = origin.connection();
  }

  public String name() {
    return name;
  }

  public OffsetSelection selection() {
    return selection;
  }

  public String topic() {
    return connection.topic();
  }

  /**
   * What is new since the stored position, or since the source's start.
   *
   * @param horizon the ends of the partitions at a tick's first look, which fills it
   */
  public Offer offer(@Nullable Position stored, Map<Integer, Long> horizon, Instant now) {
    Source.Extent extent = connection.extent();
    Position before = position(stored, extent, now);
    Position.Offsets offsets = requireNonNull(before.offsets());
    requireNoGap(
        offsets.next(),
        extent,
        "To go on without them, use \"millrace state accept-gap %s\"".formatted(name));
    Map<Integer, Range> waiting = new TreeMap<>();

    unread(offsets.next(), extent)
        .forEach(
            (partition, range) -> {
              long end =
                  Math.min(range.until(), horizon.computeIfAbsent(partition, it -> range.until()));
              long size = Math.max(0, end - range.from());
              waiting.put(partition, new Range(range.from(), range.from() + size));
            });
    Map<Integer, Range> ranges =
        Shares.of(
            waiting,
            selection.maxRecordsPerRun().map(Long::valueOf).orElse(Long.MAX_VALUE),
            selection.maxPerPartition().map(Long::valueOf).orElse(Long.MAX_VALUE));
    Map<Integer, Long> next = new TreeMap<>(offsets.next());
    ranges.forEach((partition, range) -> next.put(partition, range.until()));
    return new Offer(
        before,
        ranges,
        at(before, next, offsets.gaps(), ranges.isEmpty() ? before.lastNew() : now),
        Shares.size(waiting) - Shares.size(ranges));
  }

  /** All that a source which is not incremental reads. */
  public Map<Integer, Range> whole(Instant now) {
    Source.Extent extent = connection.extent();
    Map<Integer, Long> first = requireNonNull(position(null, extent, now).offsets()).next();
    requireNoGap(first, extent, "Correct its ranges or offsets");
    return Shares.of(unread(first, extent), Long.MAX_VALUE, Long.MAX_VALUE);
  }

  /** For each partition that is read, the offsets from the position to the present end. */
  public Map<Integer, Range> lag(@Nullable Position stored, Instant now) {
    Source.Extent extent = connection.extent();
    return unread(requireNonNull(position(stored, extent, now).offsets()).next(), extent);
  }

  /** The last offsets that the topic holds, up to this many of each partition. */
  public Map<Integer, Range> newest(long most) {
    Map<Integer, Range> ranges = readable(connection.extent());
    ranges.replaceAll(
        (partition, held) -> new Range(held.until() - Math.min(most, held.size()), held.until()));
    ranges.values().removeIf(range -> range.size() == 0);
    return ranges;
  }

  /** Whether it is still the topic of a position, and has all of these offsets. */
  public boolean holds(String location, Map<Integer, Range> ranges) {
    Source.Extent extent = connection.extent();
    return location.equals(location(extent))
        && ranges.entrySet().stream()
            .allMatch(
                it -> {
                  Range held = extent.partitions().get(it.getKey());
                  return held != null
                      && held.from() <= it.getValue().from()
                      && held.until() >= it.getValue().until();
                });
  }

  /** The position moved over every offset that no longer exists. */
  public Mended withoutGaps(@Nullable Position stored, Instant now) {
    Source.Extent extent = connection.extent();
    Position before = position(stored, extent, now);
    Position.Offsets offsets = requireNonNull(before.offsets());
    Map<Integer, Long> next = new TreeMap<>(offsets.next());
    List<String> gaps = gaps(next, extent);
    readable(extent)
        .forEach(
            (partition, held) ->
                next.computeIfPresent(
                    partition, (it, at) -> Math.min(Math.max(at, held.from()), held.until())));
    List<String> all = new ArrayList<>(offsets.gaps());
    gaps.forEach(gap -> all.add(gap + "; accepted at " + now.truncatedTo(ChronoUnit.SECONDS)));
    return new Mended(
        at(
            before,
            next,
            all.subList(Math.max(0, all.size() - MAX_GAPS), all.size()),
            before.lastNew()),
        gaps);
  }

  /** The position at which all that the topic holds now counts as read. */
  public Position atEnd(Instant now) {
    Source.Extent extent = connection.extent();
    Map<Integer, Long> ends = new TreeMap<>();
    readable(extent).forEach((partition, held) -> ends.put(partition, held.until()));
    return at(position(null, extent, now), ends, List.of(), now);
  }

  /** The same offsets, as a position in the topic that the source reads now. */
  public Position adopt(Position stored) {
    return new Position(location(connection.extent()), stored.lastNew(), stored.offsets());
  }

  /** Tells the server the position, if it has moved, and hourly so that the server keeps it. */
  public void acknowledge(Position position, Instant now) {
    Map<Integer, Long> next = requireNonNull(position.offsets()).next();
    if (!next.equals(acknowledged) || Duration.between(acknowledgedAt, now).toHours() > 0) {
      connection.acknowledge(next);
      acknowledged = next;
      acknowledgedAt = now;
    }
  }

  public void disconnect() {
    connection.close();
  }

  /** The stored position with each partition that it lacks, and with the config's own starts. */
  private Position position(@Nullable Position stored, Source.Extent extent, Instant now) {

    Position known =
        stored != null && !stored.isBlank()
            ? stored
            : new Position(
                location(extent), now, new Position.Offsets(start(extent), Map.of(), List.of()));
    Position.Offsets offsets = known.offsets();
    if (offsets == null || !known.location().equals(location(extent))) {
      throw new RepairNeededException(
          "Source \"%1$s\" now reads %2$s, but its position is in %3$s. If that is the same data at the same offsets use \"millrace state move %1$s\"; if not, \"millrace state move %1$s --drop\"."
              .formatted(name, location(extent), known.location()));
    }
    Map<Integer, Long> next = new TreeMap<>(offsets.next());
    Map<Integer, Long> starts = new TreeMap<>(offsets.starts());
    selection
        .ranges()
        .forEach(
            (partition, range) -> {
              if (!Objects.equals(starts.put(partition, range.from()), range.from())) {
                next.put(partition, range.from());
              }
            });
    // A partition is new, and began at 0, unless ranges or offsets have been leaving it out.
    readable(extent)
        .forEach(
            (partition, held) -> next.putIfAbsent(partition, starts.isEmpty() ? 0 : held.from()));
    return new Position(
        known.location(), known.lastNew(), new Position.Offsets(next, starts, offsets.gaps()));
  }

  private Map<Integer, Long> start(Source.Extent extent) {
    OffsetSelection.Start start = selection.startFrom();
    Map<Integer, Long> found =
        switch (start.place()) {
          case EARLIEST, LATEST -> Map.of();
          case GROUP -> connection.acknowledged();
          case TIME -> connection.offsetsAt(start.time());
        };
    boolean orEnd =
        start.place() == OffsetSelection.Place.LATEST
            || start.place() == OffsetSelection.Place.TIME;
    Map<Integer, Long> offsets = new TreeMap<>();
    readable(extent)
        .forEach(
            (partition, held) ->
                offsets.put(
                    partition,
                    Math.min(
                        held.until(),
                        found.getOrDefault(partition, orEnd ? held.until() : held.from()))));
    return offsets;
  }

  /** What the topic holds of each partition that the source reads. */
  private Map<Integer, Range> readable(Source.Extent extent) {
    Map<Integer, Range> partitions = new TreeMap<>(extent.partitions());
    for (Integer asked : selection.ranges().keySet()) {
      if (!partitions.containsKey(asked)) {
        throw new MillraceException(
            "Source \"%s\" names partition %s, and topic %s has %s. Correct its ranges or offsets."
                .formatted(name, asked, topic(), Words.count(partitions.size(), "partition")));
      }
    }
    partitions
        .keySet()
        .removeIf(it -> !selection.ranges().isEmpty() && !selection.ranges().containsKey(it));
    return partitions;
  }

  private Map<Integer, Range> unread(Map<Integer, Long> next, Source.Extent extent) {
    Map<Integer, Range> unread = new TreeMap<>();
    readable(extent)
        .forEach(
            (partition, held) -> {
              long from = requireNonNull(next.get(partition));
              unread.put(
                  partition,
                  new Range(from, Math.max(from, Math.min(held.until(), limit(partition)))));
            });
    return unread;
  }

  private long limit(int partition) {
    Range range = selection.ranges().get(partition);
    return range == null ? Long.MAX_VALUE : range.until();
  }

  private void requireNoGap(Map<Integer, Long> next, Source.Extent extent, String remedy) {
    List<String> gaps = gaps(next, extent);
    if (!gaps.isEmpty()) {
      throw new RepairNeededException(
          "Source \"%s\" cannot go on, because topic %s lacks records: %s. %s."
              .formatted(name, topic(), Words.some(gaps), remedy));
    }
  }

  private List<String> gaps(Map<Integer, Long> next, Source.Extent extent) {
    List<String> gaps = new ArrayList<>();
    readable(extent)
        .forEach(
            (partition, held) -> {
              long at = requireNonNull(next.get(partition));
              Range deleted = new Range(at, Math.min(held.from(), limit(partition)));
              if (deleted.size() > 0) {
                gaps.add(
                    "partition %s lost %s %s unread"
                        .formatted(partition, deleted.size() == 1 ? "offset" : "offsets", deleted));
              } else if (at > held.until()) {
                gaps.add(
                    "partition %s ends at offset %s, before the position %s"
                        .formatted(partition, held.until(), at));
              }
            });
    return gaps;
  }

  private String location(Source.Extent extent) {
    return "topic %s (id %s)".formatted(topic(), extent.id());
  }

  private static Position at(
      Position old, Map<Integer, Long> next, List<String> gaps, Instant lastNew) {
    return new Position(
        old.location(),
        lastNew,
        new Position.Offsets(next, requireNonNull(old.offsets()).starts(), List.copyOf(gaps)));
  }
}
