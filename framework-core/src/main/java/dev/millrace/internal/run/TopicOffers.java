package dev.millrace.internal.run;

import dev.millrace.internal.offsets.OffsetSource;
import dev.millrace.internal.state.Position;
import dev.millrace.spi.Range;
import dev.millrace.support.Words;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** One look at all of a workflow's incremental topics. */
final class TopicOffers {
  private final Map<String, OffsetSource.Offer> offers = new LinkedHashMap<>();

  TopicOffers(Workflow workflow, Map<String, Position> positions, Horizon horizon, Instant now) {
    for (OffsetSource source : workflow.incrementalTopics()) {
      offers.put(
          source.name(), source.offer(positions.get(source.name()), horizon.ends(source), now));
    }
  }

  boolean hasNew() {
    return offers.values().stream().anyMatch(offer -> !offer.ranges().isEmpty());
  }

  boolean hasBacklog() {
    return offers.values().stream().anyMatch(offer -> offer.left() > 0);
  }

  List<String> notes() {
    return offers.entrySet().stream()
        .filter(it -> it.getValue().left() > 0)
        .map(
            it ->
                "source %s: %s for later runs"
                    .formatted(it.getKey(), Words.count(it.getValue().left(), "more offset")))
        .toList();
  }

  /** Those of the incremental topics, and all that the others hold. */
  Map<String, Map<Integer, Range>> ranges(Workflow workflow, Instant now) {
    Map<String, Map<Integer, Range>> ranges = each(OffsetSource.Offer::ranges);
    workflow
        .topics()
        .forEach(topic -> ranges.computeIfAbsent(topic.name(), name -> topic.whole(now)));
    return ranges;
  }

  Map<String, Position> before() {
    return each(OffsetSource.Offer::before);
  }

  Map<String, Position> after() {
    return each(OffsetSource.Offer::after);
  }

  private <T> Map<String, T> each(Function<OffsetSource.Offer, T> part) {
    Map<String, T> parts = new LinkedHashMap<>();
    offers.forEach((name, offer) -> parts.put(name, part.apply(offer)));
    return parts;
  }
}
