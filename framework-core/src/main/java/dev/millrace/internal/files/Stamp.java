package dev.millrace.internal.files;

import dev.millrace.internal.state.WorkflowState;

/**
 * Who is writing: the names and numbers that go into staging folders and marks.
 *
 * @param sequence the number that the run's decision will take
 */
public record Stamp(String workflow, String stateId, long epoch, long sequence, long run) {
  /** The stamp of a run that is planned in this state. */
  public static Stamp of(String workflow, WorkflowState state, long run) {
    return new Stamp(
        workflow, state.identity().stateId(), state.epoch(), state.committed().sequence() + 1, run);
  }
}
