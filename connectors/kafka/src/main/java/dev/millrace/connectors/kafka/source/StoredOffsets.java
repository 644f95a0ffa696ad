package dev.millrace.connectors.kafka.source;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.millrace.spi.source.Position;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * How far a topic has been read.
 *
 * @param next the first unread offset of each partition
 * @param starts where the config's {@code ranges} or {@code offsets} last made each partition start
 * @param gaps the latest losses that an operator has accepted
 */
record StoredOffsets(
    @JsonProperty("next") Map<Integer, Long> next,
    @JsonProperty("starts") Map<Integer, Long> starts,
    @JsonProperty("gaps") List<String> gaps) {
  static final String KIND = "offsets";

  static StoredOffsets of(Position position) {
    return position.progressAs(StoredOffsets.class);
  }

  Position at(String location, Instant lastNew) {
    return Position.of(
        KIND,
        location,
        lastNew,
        true,
        new StoredOffsets(new TreeMap<>(next), new TreeMap<>(starts), gaps));
  }
}
