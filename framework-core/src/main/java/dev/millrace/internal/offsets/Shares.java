package dev.millrace.internal.offsets;

import dev.millrace.spi.Range;
import java.util.Map;
import java.util.TreeMap;

/** Divides a run's limit among partitions. */
final class Shares {
  private Shares() {}

  /**
   * The start of each range, at most {@code limit} offsets in all and {@code most} of any one. Each
   * gets a share by its size, so that partitions catch up together and none makes another's rows
   * late.
   */
  static Map<Integer, Range> of(Map<Integer, Range> ranges, long limit, long most) {
    long waiting = size(ranges);
    long largest = ranges.values().stream().mapToLong(Range::size).max().orElse(0);
    long left =
        Math.min(limit, largest <= most ? waiting : Math.round((double) waiting * most / largest));
    Map<Integer, Range> taken = new TreeMap<>();
    for (Map.Entry<Integer, Range> entry : ranges.entrySet()) {
      Range range = entry.getValue();
      long share =
          left >= waiting
              ? Math.min(most, range.size())
              : Math.min(most, Math.round((double) left * range.size() / waiting));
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
