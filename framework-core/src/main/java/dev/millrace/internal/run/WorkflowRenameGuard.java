package dev.millrace.internal.run;

import dev.millrace.MillraceException;
import dev.millrace.RepairNeededException;
import dev.millrace.internal.state.CurrentRun;
import dev.millrace.internal.state.Lease;
import dev.millrace.internal.state.StateStore;
import dev.millrace.internal.state.WorkflowState;
import dev.millrace.spi.StateStoreException;
import dev.millrace.spi.source.Position;
import dev.millrace.support.Storage;
import dev.millrace.support.text.FailureMessages;
import java.io.IOException;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Notices that a workflow's file was renamed. The state is stored under the workflow's name, so the
 * renamed workflow would start from nothing, and write every row again.
 */
public final class WorkflowRenameGuard {
  private static final Logger LOG = LoggerFactory.getLogger(WorkflowRenameGuard.class);

  private final LoadedWorkflow workflow;
  private final WorkflowState state;

  private WorkflowRenameGuard(LoadedWorkflow workflow, WorkflowState state) {
    this.workflow = workflow;
    this.state = state;
  }

  /** Refuses a state that has been given to another workflow. */
  public static void requireNotGivenAway(LoadedWorkflow workflow, WorkflowState state) {
    String successor = state.identity().renamedTo();
    if (successor != null) {
      throw new RepairNeededException(
          "Workflow \"%1$s\" was renamed to \"%2$s\", which has its state. Run that workflow. To take the state back use \"millrace state rename %2$s\"; to start a new workflow under the old name, \"millrace state reset\"."
              .formatted(workflow.name(), successor));
    }
  }

  /**
   * Refuses a workflow's first run if a workflow whose file is gone has read the same input into
   * the same output. Workflows that both have a file may share input and output on purpose.
   */
  public static void requireNotRenamed(
      LoadedWorkflow workflow, WorkflowState state, StateStore store) {
    if (state.committed().sequence() > 0 || state.identity().reset()) {
      return;
    }
    WorkflowRenameGuard guard = new WorkflowRenameGuard(workflow, state);
    for (String other : guard.otherWorkflows()) {
      if (guard.wasCalled(other, store)) {
        throw new RepairNeededException(
            """
            Workflow "%1$s" has never run, but "%2$s" has read the same input into the same output, and %2$s.conf is gone. Running now would repeat its rows. Nothing was written. Choose one:
              - If the file was renamed, use "millrace state rename %2$s".
              - If this is another workflow that should read all input itself, use "millrace state reset --read-again".\
            """
                .formatted(workflow.name(), other));
      }
    }
  }

  private List<String> otherWorkflows() {
    Path root = workflow.home().getParent();
    try {
      return workflow.storage().list(root).stream()
          .filter(FileStatus::isDirectory)
          .map(home -> home.getPath().getName())
          .filter(name -> !name.equals(workflow.name()) && !name.contains("@"))
          .filter(workflow.hasConfig().negate())
          .toList();
    } catch (IOException e) {
      throw new MillraceException(
          "Cannot list %s (%s). Check the folder, or set stateDir."
              .formatted(Storage.display(root), FailureMessages.describe(e)),
          e);
    }
  }

  /** A retired workflow whose state is damaged must not keep every new one from starting. */
  private boolean wasCalled(String name, StateStore store) {
    Optional<WorkflowState> other;
    Optional<RunDecision> last;
    try {
      other = Lease.peek(store, name);
      last =
          other
              .flatMap(WorkflowRenameGuard::lastDecision)
              .map(file -> workflow.filesOf(name).read(file, RunDecision.class));
    } catch (StateStoreException e) {
      throw e;
    } catch (MillraceException e) {
      LOG.warn("Could not read the state of workflow {}", name, e);
      return false;
    }
    return other.isPresent() && wasCalled(other.get(), last);
  }

  private static Optional<String> lastDecision(WorkflowState other) {
    return Optional.ofNullable(other.current())
        .map(CurrentRun::decision)
        .or(() -> Optional.ofNullable(other.committed().decision()))
        .filter(file -> other.identity().renamedTo() == null);
  }

  private boolean wasCalled(WorkflowState other, Optional<RunDecision> last) {
    if (other.identity().renamedTo() != null) {
      // A rename that was interrupted has left its state where it was.
      return other.committed().sequence() > 0
          && other.identity().renamedTo().equals(workflow.name());
    }
    Map<String, Position> positions =
        Optional.ofNullable(other.current())
            .map(CurrentRun::positions)
            .orElse(other.committed().positions());
    return last.isPresent() && readsFrom(positions.values()) && writesTo(other, last.get());
  }

  private boolean readsFrom(Collection<Position> positions) {
    List<String> read =
        positions.stream().filter(it -> it.started()).map(Position::location).toList();
    if (workflow.sources().incrementalNames().isEmpty()) {
      return read.isEmpty();
    }
    Map<String, String> variables = workflow.nextVariables(state, workflow.time().now());
    return workflow.sources().incremental().stream()
        .map(it -> it.reader().location(variables))
        .anyMatch(read::contains);
  }

  private boolean writesTo(WorkflowState other, RunDecision last) {
    if (workflow.config().outputs().isEmpty()) {
      return !workflow.sources().incrementalNames().isEmpty() && last.report().outputs().isEmpty();
    }
    Set<String> theirs = new HashSet<>();
    other.outputs().values().forEach(output -> theirs.add(output.target()));
    last.report().outputs().forEach(output -> theirs.add(output.path()));
    List<OutputTarget> own =
        OutputTarget.ofNextRun(workflow, state).stream()
            .flatMap(it -> it.underAnyVariables(state).stream())
            .toList();
    return own.stream()
        .anyMatch(
            target ->
                last.targets().stream().map(Path::new).anyMatch(target.folder()::equals)
                    || theirs.contains(target.id())
                    || theirs.contains(target.describe()));
  }
}
