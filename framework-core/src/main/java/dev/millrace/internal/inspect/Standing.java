package dev.millrace.internal.inspect;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.millrace.MillraceException;
import dev.millrace.RunReport;
import dev.millrace.internal.driver.Upstreams;
import dev.millrace.internal.run.Decision;
import dev.millrace.internal.run.Workflow;
import dev.millrace.internal.schedule.Schedule;
import dev.millrace.internal.state.CurrentRun;
import dev.millrace.internal.state.Health;
import dev.millrace.internal.state.Lease;
import dev.millrace.internal.state.Orders;
import dev.millrace.internal.state.StateStore;
import dev.millrace.internal.state.WorkflowState;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Where a workflow stands.
 *
 * @param condition "new", "running", "paused", "failed", "waiting", "behind" or "ok"
 * @param owner the driver that holds its lease
 * @param lastSuccess when its last run was decided
 * @param upToDate when its last tick that left nothing waiting began
 * @param nextRun when its schedule has the next tick; it needs a driver
 * @param waitsFor each upstream that holds it back, with the reason
 */
public record Standing(
    String workflow,
    String environment,
    String condition,
    @Nullable String owner,
    @Nullable String pausedBy,
    @Nullable RunReport lastRun,
    @Nullable Instant lastSuccess,
    @Nullable Instant upToDate,
    @Nullable Instant nextRun,
    Health.@Nullable Failure failure,
    List<String> upstreams,
    Map<String, String> waitsFor,
    List<Backlog> backlog,
    @JsonIgnore WorkflowState state,
    @JsonIgnore Optional<Decision> decision) {

  /** It takes no lease. */
  public static Standing of(Workflow workflow, StateStore store) {
    return reading(workflow, store, state -> of(workflow, store, state));
  }

  /** Looks at the state, and again if a running driver has deleted one of its files meanwhile. */
  public static <T> T reading(
      Workflow workflow, StateStore store, Function<WorkflowState, T> look) {
    Optional<WorkflowState> state = Lease.peek(store, workflow.name());
    while (true) {
      try {
        return look.apply(
            state.orElseGet(
                () -> WorkflowState.fresh(0, 0, 0, workflow.files().highestEpoch() > 0)));
      } catch (MillraceException e) {
        Optional<WorkflowState> again = Lease.peek(store, workflow.name());
        if (again.equals(state)) {
          throw e;
        }
        state = again;
      }
    }
  }

  static Standing of(Workflow workflow, StateStore store, WorkflowState state) {
    Optional<String> owner = store.owner(workflow.name());
    Optional<Decision> last = workflow.lastDecision(state);
    Health health = state.health();
    List<String> upstreams = workflow.config().dependencies().workflows();

    List<Backlog> backlog = Backlog.of(workflow, state);
    Instant now = workflow.time().now();
    Optional<Orders.Answer> answer = Orders.Answer.ofOwner(store, workflow.name());
    Optional<Schedule> schedule = workflow.config().timing().schedule();
    Optional<Instant> due =
        schedule.map(
            it ->
                health.served() == null || it.isByCalendar()
                    ? it.first(now, Optional.ofNullable(health.served()))
                    : it.after(health.served()));
    Instant next =
        answer
            .map(Orders.Answer::next)
            .map(it -> it.equals(Instant.EPOCH) ? now : it)
            .or(() -> due)
            .orElse(null);
    Map<String, String> waitsFor =
        Upstreams.look(
                store,
                upstreams,
                health,
                due.filter(it -> !it.isAfter(now) && schedule.orElseThrow().isByCalendar()))
            .waiting();
    boolean working = answer.filter(Orders.Answer::working).isPresent();
    String pausedBy = Orders.read(store, workflow.name()).pausedBy();
    return new Standing(
        workflow.name(),
        workflow.environment(),
        working
            ? "running"
            : condition(state, owner.isPresent(), pausedBy != null, backlog, !waitsFor.isEmpty()),
        owner.orElse(null),
        pausedBy,
        last.map(Decision::report).orElse(null),
        last.map(Decision::at).orElse(null),
        health.upToDate(),
        next,
        health.failure(),
        upstreams,
        waitsFor,
        backlog,
        state,
        last);
  }

  private static String condition(
      WorkflowState state,
      boolean hasDriver,
      boolean paused,
      List<Backlog> backlog,
      boolean waits) {
    if (state.current() != null
        && hasDriver
        && state.current().phase() == CurrentRun.Phase.PLANNED) {
      return "running";
    }
    if (paused) {
      return "paused";
    }
    if (state.health().failure() != null
        || state.identity().lost()
        || (state.current() != null && !hasDriver)) {
      return "failed";
    }
    if (state.health().served() == null) {
      return "new";
    }
    if (backlog.stream().allMatch(it -> Objects.equals(it.waiting(), 0L))) {
      return "ok";
    }
    return waits ? "waiting" : "behind";
  }
}
