package dev.millrace.internal.offsets;

import dev.millrace.spi.Range;
import java.util.Map;
import java.util.TreeMap;

/** Divides a run's limit among partitions. */
final class Shares {
  private Shares() {}

  /**
   * The start of each range, at most {@code limit} offsets in all. Each gets a share by its size,
   * so that partitions catch up together and none makes another's rows late.
   */
  static Map<Integer, Range> of(Map<Integer, Range> ranges, long limit) {
    long waiting = size(ranges);
    long left = Math.min(limit, waiting);
    Map<Integer, Range> taken = new TreeMap<>();
    for (Map.Entry<Integer, Range> entry : ranges.entrySet()) {
      Range range = entry.getValue();
      long share =
          left == waiting ? range.size() : Math.round((double) left * range.size() / waiting);
      if (share > 0) {
        taken.put(entry.getKey(), new Range(range.from(), range.from() + share));
      }
      left -= share;
      waiting -= range.size();
    }
    return taken;
  }

  static long size(Map<Integer, Range> ranges) {
    return ranges.values().stream().mapToLong(Range::size).sum();
  }
}
