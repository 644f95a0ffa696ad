package dev.millrace.connectors.kafka.source;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.millrace.OffsetRange;
import dev.millrace.spi.source.SourceInput;
import java.util.Map;

/** The offsets that one run reads of each partition. No range is empty. */
record TopicOffsetRanges(@JsonProperty("ranges") Map<Integer, OffsetRange> ranges) {
  static Map<Integer, OffsetRange> rangesOf(SourceInput input) {
    return input.value().as(TopicOffsetRanges.class).ranges();
  }

  static SourceInput of(Map<Integer, OffsetRange> ranges) {
    return SourceInput.of(!ranges.isEmpty(), new TopicOffsetRanges(ranges));
  }
}
