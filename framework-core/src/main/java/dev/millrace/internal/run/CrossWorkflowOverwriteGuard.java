package dev.millrace.internal.run;

import static java.util.stream.Collectors.toSet;

import dev.millrace.RepairNeededException;
import dev.millrace.internal.state.WorkflowState;
import dev.millrace.spi.ConfigValues;
import dev.millrace.spi.output.CommitFileChanges;
import dev.millrace.spi.output.StagedOutput;
import dev.millrace.spi.output.WriteMode;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** Keeps an output that replaces rows from deleting those of another workflow. */
public final class CrossWorkflowOverwriteGuard {
  private CrossWorkflowOverwriteGuard() {}

  /** The workflows whose rows any run of an output could delete, with their sequence numbers. */
  public static Map<String, Long> of(OutputTarget target, WorkflowState state) {
    Map<String, Long> writers = new TreeMap<>();
    for (OutputTarget one : target.underAnyVariables(state)) {
      one.otherWriters(Optional.empty())
          .forEach((writer, last) -> writers.merge(writer, last, Math::max));
    }
    return writers;
  }

  /** Refuses the output's next run, if that would delete another workflow's rows. */
  public static void requireNone(OutputTarget target, WorkflowState state) {
    requireNone(
        target,
        state,
        target.output().mode() == WriteMode.REPLACE ? Optional.empty() : Optional.of(List.of()));
  }

  /**
   * The same for a run that is staged. A workflow sets its marker before it adds a file, so the
   * markers that are read now cover every file that the run has listed.
   */
  static void requireNone(
      LoadedWorkflow workflow, WorkflowState state, RunPlan plan, ExecutionEngine.Staged staged) {
    Map<String, CommitFileChanges> files = workflow.outputs().changedFiles(staged.outputs());
    Set<String> written = staged.outputs().stream().map(StagedOutput::name).collect(toSet());
    for (OutputTarget target : OutputTarget.all(workflow, plan.targets())) {
      if (written.contains(target.name()) && target.output().mode() != WriteMode.APPEND) {
        requireNone(
            target,
            state,
            Optional.ofNullable(files.get(target.name())).map(CommitFileChanges::deleted));
      }
    }
  }

  private static void requireNone(
      OutputTarget target, WorkflowState state, Optional<List<String>> deletes) {
    String mode = ConfigValues.label(target.output().mode());
    Map<String, Long> takenOver = state.output(target.name()).takenOver();
    for (Map.Entry<String, Long> writer : target.otherWriters(deletes).entrySet()) {
      if (writer.getValue() > takenOver.getOrDefault(writer.getKey(), 0L)) {
        throw new RepairNeededException(
            """
            Output "%1$s" has mode = %2$s, and would delete the rows that "%3$s" has written in %4$s. Nothing was written. Choose one:
              - Give each workflow a target of its own. One folder must not lie inside the other.
              - If the other workflow is retired and its rows may go, use "millrace state take-over %1$s".\
            """
                .formatted(target.name(), mode, writer.getKey(), target.describe()));
      }
    }
  }
}
