package dev.millrace.connectors.kafka.source;

import dev.millrace.OffsetRange;
import java.util.Map;
import java.util.TreeMap;

/** Divides a run's limit among partitions. */
final class PerPartitionOffsetLimits {
  private PerPartitionOffsetLimits() {}

  /**
   * The start of each range, at most {@code limit} offsets in all and {@code most} of any one. Each
   * gets a share by its size, so that partitions catch up together and none makes another's rows
   * late.
   */
  static Map<Integer, OffsetRange> of(Map<Integer, OffsetRange> ranges, long limit, long most) {
    long waiting = size(ranges);
    long largest = ranges.values().stream().mapToLong(OffsetRange::size).max().orElse(0);
    long left =
        Math.min(limit, largest <= most ? waiting : Math.round((double) waiting * most / largest));
    Map<Integer, OffsetRange> taken = new TreeMap<>();
    for (Map.Entry<Integer, OffsetRange> entry : ranges.entrySet()) {
      OffsetRange range = entry.getValue();
      long share =
          left >= waiting
              ? Math.min(most, range.size())
              : Math.min(most, Math.round((double) left * range.size() / waiting));
      if (share > 0) {
        taken.put(entry.getKey(), new OffsetRange(range.from(), range.from() + share));
      }
      left -= share;
      waiting -= range.size();
    }
    return taken;
  }

  static long size(Map<Integer, OffsetRange> ranges) {
    return ranges.values().stream().mapToLong(OffsetRange::size).sum();
  }
}
