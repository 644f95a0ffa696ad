package dev.millrace.internal.driver;

import static java.util.stream.Collectors.joining;

import dev.millrace.MillraceException;
import dev.millrace.internal.state.Lease;
import dev.millrace.internal.state.StateStore;
import dev.millrace.internal.state.WorkflowHealth;
import dev.millrace.internal.state.WorkflowState;
import dev.millrace.spi.StateStoreException;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Where a workflow's upstreams stand.
 *
 * @param tokens for each, what changes whenever it is up to date again
 * @param asOf the earliest of the times as of which they are up to date
 * @param waiting each upstream that holds the workflow back, with the reason
 */
public record UpstreamWorkflowStatus(
    Map<String, String> tokens, Instant asOf, Map<String, String> waiting) {
  /**
   * Reads the upstreams' states.
   *
   * @param own the health of the workflow that depends on them
   * @param notBefore the time as of which they must be up to date, under a calendar schedule
   */
  public static UpstreamWorkflowStatus look(
      StateStore store, List<String> names, WorkflowHealth own, Optional<Instant> notBefore) {
    Map<String, String> tokens = new TreeMap<>();
    Map<String, String> waiting = new LinkedHashMap<>();
    Instant asOf = Instant.MAX;
    for (String name : names) {
      Optional<WorkflowState> state;
      try {
        state = Lease.peek(store, name);
      } catch (StateStoreException e) {
        throw e;
      } catch (MillraceException e) {
        waiting.put(name, "has a state that cannot be read (" + e.getMessage() + ")");
        continue;
      }
      Instant upToDate = state.map(it -> it.health().upToDate()).orElse(null);
      if (state.isEmpty() || upToDate == null) {
        waiting.put(name, "has never been up to date" + trouble(state));
        continue;
      }
      String token = state.get().identity().stateId() + "/" + state.get().health().upToDateCount();
      tokens.put(name, token);
      asOf = Collections.min(List.of(asOf, upToDate));
      if (token.equals(own.upstreams().get(name))) {
        waiting.put(name, "has not been up to date since this workflow last ran" + trouble(state));
      } else if (notBefore.filter(upToDate::isBefore).isPresent()) {
        waiting.put(name, "has not been up to date since " + notBefore.get() + trouble(state));
      }
    }
    return new UpstreamWorkflowStatus(tokens, asOf, waiting);
  }

  /** As in: workflow "a", which has never been up to date. */
  public String reasons() {
    return reasons(waiting);
  }

  /** The same for some upstreams, each with its reason. */
  public static String reasons(Map<String, String> waiting) {
    return waiting.entrySet().stream()
        .map(entry -> "workflow \"%s\", which %s".formatted(entry.getKey(), entry.getValue()))
        .collect(joining("; and "));
  }

  private static String trouble(Optional<WorkflowState> state) {
    Optional<WorkflowHealth> health = state.map(WorkflowState::health);
    if (health.map(WorkflowHealth::failure).isPresent()) {
      return " (its last run failed)";
    }
    return health.filter(it -> !Objects.equals(it.served(), it.upToDate())).isPresent()
        ? " (it has more files to read)"
        : "";
  }
}
