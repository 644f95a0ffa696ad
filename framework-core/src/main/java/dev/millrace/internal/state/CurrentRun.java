package dev.millrace.internal.state;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.millrace.spi.source.Position;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The run that is under way, or that its driver left unfinished.
 *
 * @param pinned whether a transaction may have persisted, so that only this plan may follow
 * @param plan the state file of its plan
 * @param positions the positions that hold once it is done
 * @param decision the state file of its decision, once it is decided
 */
public record CurrentRun(
    @JsonProperty("id") long id,
    @JsonProperty("attempt") int attempt,
    @JsonProperty("phase") Phase phase,
    @JsonProperty("pinned") boolean pinned,
    @JsonProperty("plan") String plan,
    @JsonProperty("positions") Map<String, Position> positions,
    @JsonProperty("decision") @Nullable String decision) {

  /** Where a run stands. */
  public enum Phase {
    /** An attempt has begun. */
    @JsonProperty("planned")
    PLANNED,
    /** The attempt can no longer be decided; its rollback is still to be done. */
    @JsonProperty("aborted")
    ABORTED,
    /** The attempt is undone, and the pinned plan waits for the next. */
    @JsonProperty("rolledBack")
    ROLLED_BACK,
    /** The run has happened; it is still to be published. */
    @JsonProperty("decided")
    DECIDED
  }

  /** The first attempt at a plan. */
  public static CurrentRun planned(long id, String plan, Map<String, Position> positions) {
    return new CurrentRun(id, 1, Phase.PLANNED, false, plan, new TreeMap<>(positions), null);
  }

  public CurrentRun in(Phase next) {
    return new CurrentRun(id, attempt, next, pinned, plan, positions, decision);
  }

  public CurrentRun nextAttempt() {
    return new CurrentRun(id, attempt + 1, Phase.PLANNED, pinned, plan, positions, null);
  }

  /** The run with a decision, or with one that replaces its first. */
  public CurrentRun decided(String file) {
    return new CurrentRun(id, attempt, Phase.DECIDED, pinned, plan, positions, file);
  }

  /** The run as it is about to do what only the same plan can do again. */
  public CurrentRun pin() {
    return new CurrentRun(id, attempt, phase, true, plan, positions, decision);
  }
}
