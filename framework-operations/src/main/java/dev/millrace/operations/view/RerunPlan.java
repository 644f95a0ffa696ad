package dev.millrace.operations.view;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The runs that a backfill or a replay would make.
 *
 * @param notes what else to know before agreeing to them
 */
public record RerunPlan(List<Item> items, List<String> notes) {
  /**
   * One of those runs.
   *
   * @param run the earlier run that it goes back to; null for those that the journal does not have
   * @param reads what it reads, in words
   * @param replaces how many files it deletes of each output
   */
  public record Item(
      @Nullable Long run, Instant time, List<String> reads, Map<String, Integer> replaces) {}
}
