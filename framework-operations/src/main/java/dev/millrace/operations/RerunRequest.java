package dev.millrace.operations;

import dev.millrace.internal.rerun.BackfillPlanner;
import dev.millrace.internal.rerun.RejectReplayPlanner;
import dev.millrace.internal.run.LoadedWorkflow;
import dev.millrace.internal.run.PlannedReruns;
import dev.millrace.internal.state.WorkflowState;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Which earlier runs a backfill or a replay goes back to. The names in {@code without} are those of
 * the outputs and transactions to leave alone.
 */
public final class RerunRequest {
  private final BiFunction<LoadedWorkflow, WorkflowState, PlannedReruns> planning;

  private RerunRequest(BiFunction<LoadedWorkflow, WorkflowState, PlannedReruns> planning) {
    this.planning = planning;
  }

  /** A backfill of the runs of a time range; with some ids, only of those runs. */
  public static RerunRequest backfill(
      Instant from, Instant to, Set<Long> ids, Set<String> without) {
    return new RerunRequest(
        (workflow, state) -> new BackfillPlanner(workflow, state, without).of(from, to, ids));
  }

  /** A backfill of the runs that one output has lost. */
  public static RerunRequest backfillMissing(String output) {
    return new RerunRequest(
        (workflow, state) -> BackfillPlanner.ofMissing(workflow, state, output));
  }

  /** A backfill of the run that had this time and today's arguments, or else of the last run. */
  public static RerunRequest redo(Optional<Instant> time) {
    return new RerunRequest(
        (workflow, state) -> {
          BackfillPlanner backfill = new BackfillPlanner(workflow, state, Set.of());
          return time.map(backfill::ofRunAt).orElseGet(backfill::ofLast);
        });
  }

  /** A replay of the rejects of one dataset or run; null stands for any. */
  public static RerunRequest replay(
      @Nullable String dataset, @Nullable Long run, Set<String> without) {
    return new RerunRequest(
        (workflow, state) -> new RejectReplayPlanner(workflow, state, without).of(dataset, run));
  }

  PlannedReruns plan(LoadedWorkflow workflow, WorkflowState state) {
    return planning.apply(workflow, state);
  }
}
