package dev.millrace.internal.run;

import static java.util.Objects.requireNonNull;

import dev.millrace.internal.state.WorkflowState;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The runs that a backfill or a replay would make. Working it out changes nothing.
 *
 * @param notes what else to know before agreeing to it
 */
public record PlannedReruns(List<Item> items, List<String> notes) {
  /**
   * This agenda, once each of its plans has been made for a try: so what one lacks is refused
   * before any runs.
   */
  public PlannedReruns tried(WorkflowState state) {
    items.forEach(item -> requireNonNull(item.plan().apply(state)));
    return this;
  }

  /**
   * One of those runs.
   *
   * @param run the earlier run that it goes back to; null for those that the journal does not know
   * @param reads what it reads, in words
   * @param replaces how many files it deletes of each output
   * @param plan makes its plan when its turn comes
   */
  public record Item(
      @Nullable Long run,
      Instant time,
      List<String> reads,
      Map<String, Integer> replaces,
      Function<WorkflowState, RunPlan> plan) {}
}
