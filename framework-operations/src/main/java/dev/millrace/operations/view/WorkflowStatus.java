package dev.millrace.operations.view;

import dev.millrace.RunReport;
import dev.millrace.spi.source.SourceBacklog;
import java.time.Instant;
import java.util.List;
import java.util.Map;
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
public record WorkflowStatus(
    String workflow,
    String environment,
    String condition,
    @Nullable String owner,
    @Nullable String pausedBy,
    @Nullable RunReport lastRun,
    @Nullable Instant lastSuccess,
    @Nullable Instant upToDate,
    @Nullable Instant nextRun,
    @Nullable Failure failure,
    List<String> upstreams,
    Map<String, String> waitsFor,
    List<SourceBacklog> backlog) {
  /** When and why the last run failed. */
  public record Failure(Instant at, String message) {}
}
