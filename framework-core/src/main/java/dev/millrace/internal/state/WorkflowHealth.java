package dev.millrace.internal.state;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Instant;
import java.util.Map;
import java.util.TreeMap;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * How a workflow's last ticks went. Dependent workflows read it.
 *
 * @param served when the last tick that did not fail began
 * @param upToDate when the last tick that left nothing waiting began
 * @param upToDateCount how many such ticks there were; it lets drivers agree without their clocks
 * @param upstreams for each upstream workflow, its token when the last such tick began
 * @param failure why the last tick failed, if it did
 */
public record WorkflowHealth(
    @JsonProperty("served") @Nullable Instant served,
    @JsonProperty("upToDate") @Nullable Instant upToDate,
    @JsonProperty("upToDateCount") long upToDateCount,
    @JsonProperty("upstreams") Map<String, String> upstreams,
    @JsonProperty("failure") @Nullable Failure failure) {

  static final WorkflowHealth NONE = new WorkflowHealth(null, null, 0, Map.of(), null);

  private static final int MAX_MESSAGE = 2000;

  /** When a tick failed, and why. */
  public record Failure(@JsonProperty("at") Instant at, @JsonProperty("message") String message) {}

  /** After a tick that left nothing waiting. */
  public WorkflowHealth upToDateAsOf(Instant began, Map<String, String> upstreamTokens) {
    return new WorkflowHealth(began, began, upToDateCount + 1, new TreeMap<>(upstreamTokens), null);
  }

  /** After a tick that succeeded and left more to read. */
  public WorkflowHealth behindAsOf(Instant began) {
    return new WorkflowHealth(began, upToDate, upToDateCount, upstreams, null);
  }

  /** After a run that went back to earlier input: dependent workflows have something to look at. */
  public WorkflowHealth reworked() {
    return new WorkflowHealth(served, upToDate, upToDateCount + 1, upstreams, failure);
  }

  public WorkflowHealth failed(Instant at, String message) {
    Failure next = new Failure(at, StringUtils.abbreviate(message, MAX_MESSAGE));
    return new WorkflowHealth(served, upToDate, upToDateCount, upstreams, next);
  }
}
