package dev.millrace.spi.source;

import dev.millrace.OffsetRange;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one incremental source has that no run has read.
 *
 * @param unit "file", "offset" or "row"
 * @param waiting how many; null if that is not known
 * @param lagSeconds how long the oldest file has waited
 * @param summary all that in words
 * @param offsets for a topic, those of each partition
 * @param problem why the source could not be looked at
 */
public record SourceBacklog(
    String source,
    String unit,
    @Nullable Long waiting,
    @Nullable Long lagSeconds,
    String summary,
    Map<Integer, OffsetRange> offsets,
    @Nullable String problem) {
  /** That of a source which could not be looked at. */
  public static SourceBacklog unknown(String source, String unit, String why) {
    return new SourceBacklog(source, unit, null, null, "unknown. " + why, Map.of(), why);
  }
}
