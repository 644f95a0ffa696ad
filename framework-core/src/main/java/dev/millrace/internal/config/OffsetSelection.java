package dev.millrace.internal.config;

import dev.millrace.spi.Option;
import dev.millrace.spi.Range;
import dev.millrace.spi.Values;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * Which of a topic's records a run takes.
 *
 * @param ranges the only partitions to read, each with its range; empty for all partitions
 * @param maxRecordsPerRun over all partitions
 * @param maxPerPartition in one run
 */
public record OffsetSelection(
    boolean incremental,
    Start startFrom,
    Map<Integer, Range> ranges,
    Optional<Integer> maxRecordsPerRun,
    Optional<Integer> maxPerPartition,
    Optional<Duration> expectNewWithin) {
  /** Where a source that has no offsets yet begins. */
  public enum Place {
    EARLIEST,
    LATEST,
    GROUP,
    TIME
  }

  /** The time counts only for {@link Place#TIME}. */
  public record Start(Place place, Instant time) {}

  private static final Pattern RANGE =
      Pattern.compile("([0-9]{1,9}):([0-9]{1,18})(?:-([0-9]{1,18}))?");
  private static final Option<String> START_FROM =
      Option.string("startFrom", "Where the first run begins: earliest, latest, group or a time.");
  private static final Option<Map<Integer, Range>> RANGES =
      Option.string("ranges", "The offsets to read, as in \"0:100-200;1:0-50\".")
          .map(text -> ranges(text, true));
  private static final Option<Map<Integer, Range>> OFFSETS =
      Option.string("offsets", "The partitions to read and their first offsets: \"0:100;1:0\".")
          .map(text -> ranges(text, false));
  private static final Option<Integer> MAX_RECORDS =
      Option.integer("maxRecordsPerRun", 1, "The most records that one run reads.");
  private static final Option<Integer> MAX_PER_PARTITION =
      Option.integer(
          "maxRecordsPerPartition", 1, "The most records that one run reads from each partition.");

  static OffsetSelection read(Block block, ZoneId zone) {
    boolean incremental = block.get(Origin.INCREMENTAL);
    for (Option<?> option :
        List.of(START_FROM, MAX_RECORDS, MAX_PER_PARTITION, Origin.EXPECT_NEW_WITHIN)) {
      if (!incremental && block.has(option)) {
        block.refuse(option, option.name() + " needs incremental = true. Remove one of the two");
      }
    }
    if (Stream.of(START_FROM, RANGES, OFFSETS).filter(block::has).count() > 1) {
      block.refuse("startFrom, ranges and offsets exclude each other. Keep one");
    }
    Optional<Map<Integer, Range>> offsets = block.find(OFFSETS);
    return new OffsetSelection(
        incremental,
        block
            .find(START_FROM.map(text -> start(text, zone)))
            .orElse(new Start(Place.EARLIEST, Instant.EPOCH)),
        block.find(RANGES).or(() -> offsets).orElse(Map.of()),
        block.find(MAX_RECORDS),
        block.find(MAX_PER_PARTITION),
        block.find(Origin.EXPECT_NEW_WITHIN));
  }

  private static Start start(String text, ZoneId zone) {
    for (Place place : List.of(Place.EARLIEST, Place.LATEST, Place.GROUP)) {
      if (place.name().equalsIgnoreCase(text)) {
        return new Start(place, Instant.EPOCH);
      }
    }
    return new Start(
        Place.TIME,
        Values.moment(text, zone)
            .orElseThrow(
                () ->
                    new IllegalArgumentException(
                        "expected earliest, latest, group, or a time such as"
                            + " \"2024-01-31T02:00Z\"")));
  }

  private static Map<Integer, Range> ranges(String text, boolean bounded) {
    Map<Integer, Range> ranges = new TreeMap<>();
    for (String part : StringUtils.deleteWhitespace(text).split("[;,](?!$)", -1)) {
      Matcher parts = RANGE.matcher(StringUtils.stripEnd(part, ";,"));
      if (!parts.matches() || bounded == (parts.group(3) == null)) {
        throw new IllegalArgumentException(
            bounded
                ? "expected partition:from-until, as in \"0:100-200;1:0-50\""
                : "expected partition:from, as in \"0:100;1:0\"");
      }
      Range range =
          new Range(
              Long.parseLong(parts.group(2)),
              bounded ? Long.parseLong(parts.group(3)) : Long.MAX_VALUE);
      if (range.size() < 0) {
        throw new IllegalArgumentException(part + " ends before it begins");
      }
      if (ranges.put(Integer.valueOf(parts.group(1)), range) != null) {
        throw new IllegalArgumentException("partition " + parts.group(1) + " is given twice");
      }
    }
    return ranges;
  }
}
