package dev.millrace.internal.run;

import static java.util.Objects.requireNonNull;

import dev.millrace.internal.config.OutputSpec;
import dev.millrace.internal.state.WorkflowState;
import dev.millrace.spi.VariableTemplate;
import dev.millrace.spi.output.OutputConnection;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;

/**
 * The folder, table, topic or index that one output goes to. It gives the commit markers there in
 * the same form for every kind of output.
 *
 * @param folder the output's own folder; for a server, the one in which its rows are staged
 */
public record OutputTarget(LoadedWorkflow workflow, OutputSpec output, Path folder) {

  /** Those of all outputs, given the folders of a plan. */
  public static List<OutputTarget> all(LoadedWorkflow workflow, Map<String, URI> folders) {
    return workflow.config().outputs().stream()
        .filter(output -> folders.containsKey(output.name()))
        .map(it -> new OutputTarget(workflow, it, new Path(requireNonNull(folders.get(it.name())))))
        .toList();
  }

  /** Those that the state's next run would write to. */
  public static List<OutputTarget> ofNextRun(LoadedWorkflow workflow, WorkflowState state) {
    return all(
        workflow, workflow.outputs().folders(workflow.nextVariables(state, workflow.time().now())));
  }

  /**
   * The target of an output, if the config has that output. Of the folders that a path with
   * variables stands for, it is the one that was last written.
   */
  public static Optional<OutputTarget> named(
      LoadedWorkflow workflow, WorkflowState state, String name) {
    String last = state.output(name).target();
    return ofNextRun(workflow, state).stream()
        .filter(target -> target.name().equals(name))
        .findFirst()
        .map(
            target ->
                target
                            .output
                            .output()
                            .path()
                            .filter(path -> !VariableTemplate.namesIn(path).isEmpty())
                            .isPresent()
                        && !last.isEmpty()
                    ? new OutputTarget(workflow, target.output, new Path(last))
                    : target);
  }

  public String name() {
    return output.name();
  }

  /** Tells this target from any other. It is stored, and holds no secret. */
  public String id() {
    return connection().targetId(folder.toUri());
  }

  /** The target as messages show it. */
  public String describe() {
    return connection().describeTarget(folder.toUri());
  }

  /** The sequence number of the workflow's last run that the target holds; 0 if it holds none. */
  long heldSequence(String stateId) {
    try {
      return connection().survivingSequence(folder.toUri(), stateId);
    } catch (IOException e) {
      throw WorkflowOutputs.unreachable(describe(), e);
    }
  }

  /**
   * The other workflows whose rows a run would delete, each with its last sequence number.
   *
   * @param deletes the files that the run deletes; none for all that are there
   */
  Map<String, Long> otherWriters(Optional<List<String>> deletes) {
    try {
      return connection()
          .otherWriters(
              folder.toUri(),
              new OutputConnection.Deletion(
                  deletes,
                  workflow.config().followsPartitions(output),
                  () -> workflow.journal().filesOf(name())));
    } catch (IOException e) {
      throw WorkflowOutputs.unreachable(describe(), e);
    }
  }

  /** This target, and any that the output has had under other values of its variables. */
  List<OutputTarget> underAnyVariables(WorkflowState state) {
    Map<String, String> variables = workflow.nextVariables(state, workflow.time().now());
    return Stream.concat(Stream.of(folder), connection().folders(variables).stream().map(Path::new))
        .distinct()
        .map(other -> new OutputTarget(workflow, output, other))
        .toList();
  }

  public OutputConnection connection() {
    return workflow.outputs().connection(name());
  }
}
