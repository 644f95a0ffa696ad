package dev.millrace.internal.admin;

import dev.millrace.InvalidConfigException;
import dev.millrace.MillraceException;
import dev.millrace.internal.run.Decision;
import dev.millrace.internal.run.StreamMarks;
import dev.millrace.internal.run.Workflow;
import dev.millrace.internal.state.CurrentRun;
import dev.millrace.internal.state.Lease;
import dev.millrace.internal.state.WorkflowState;
import dev.millrace.support.Names;
import java.util.List;
import java.util.Optional;

/** Repairs to a stream: {@code state forget}. */
public final class StreamRepairs {
  private final Workflow workflow;
  private final Lease lease;

  public StreamRepairs(Workflow workflow, Lease lease) {
    this.workflow = workflow;
    this.lease = lease;
  }

  /** Gives up a result's state, so that its query starts empty at the stored positions. */
  public Change forget(String result) {
    WorkflowState state = lease.state();
    if (state.current() != null && state.current().phase() == CurrentRun.Phase.DECIDED) {
      throw new MillraceException(
          "Run %s is decided. Run the workflow to publish it, and then try again."
              .formatted(state.current().id()));
    }
    Optional<Decision> last = workflow.lastDecision(state);
    StreamMarks marks = last.map(Decision::stream).orElse(StreamMarks.NONE);
    if (!marks.queries().containsKey(result)) {
      throw new InvalidConfigException(
          "No result \"%s\" keeps state. %s"
              .formatted(result, Names.suggest(result, marks.queries().keySet())));
    }
    Decision next = last.orElseThrow().withStream(marks.without(result));
    return new Change(
        List.of(
            "Forget the state of \"%s\". It goes on, empty, from the positions after run %s."
                .formatted(result, next.report().run()),
            "Its open windows and running totals will lack the rows that are already read, and it"
                + " will not know their duplicates."),
        () ->
            lease.write(
                state.withLastDecision(workflow.files().write(state.epoch(), "decision", next))));
  }
}
