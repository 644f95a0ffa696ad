package dev.millrace.operations;

import dev.millrace.MillraceException;
import dev.millrace.RunReport;
import dev.millrace.internal.rerun.RejectReader;
import dev.millrace.internal.run.LoadedWorkflow;
import dev.millrace.internal.state.Lease;
import dev.millrace.internal.state.RunHistory;
import dev.millrace.internal.state.StateStore;
import dev.millrace.internal.state.WorkflowState;
import dev.millrace.operations.view.FinishedRun;
import dev.millrace.operations.view.RejectSearchCriteria;
import dev.millrace.operations.view.RejectSearchResult;
import dev.millrace.operations.view.RunRowCounts;
import dev.millrace.support.text.FailureMessages;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * A workflow's history and rejects. Their files never change, so they are listed only after the
 * state has.
 */
public final class CachedRunHistory {
  private static final int KEPT = 2000;
  private static final Duration SETTLED = Duration.ofSeconds(30);

  private final LoadedWorkflow workflow;
  private final StateStore store;
  private final RejectReader rejects;
  private final Map<Path, Line> lines = new ConcurrentHashMap<>();
  private List<Object> version = List.of();
  private List<Path> history = List.of();
  private Instant listed = Instant.EPOCH;

  /**
   * A run in brief.
   *
   * @param id what its page is found by; a run that failed may share its number with the next
   */
  public record Line(
      String id,
      @Nullable Long run,
      Instant at,
      RunReport.Outcome outcome,
      RunReport.@Nullable Earlier rework,
      long millis,
      long read,
      long rejected,
      long written,
      long warnings) {}

  /** Some runs, newest first. */
  public record Runs(int total, List<Line> runs) {}

  CachedRunHistory(LoadedWorkflow workflow, StateStore store) {
    this.workflow = workflow;
    this.store = store;
    this.rejects = new RejectReader(workflow);
  }

  /** Reads the rejects before anyone asks. */
  public void warmUp() {
    try {
      rejects(RejectSearchCriteria.ALL, 0, 0);
    } catch (MillraceException e) {
      LoggerFactory.getLogger(CachedRunHistory.class)
          .warn("Cannot read the rejects of {}", workflow.name(), e);
    }
  }

  public Runs runs(long skip, long limit) {
    List<Path> all = history();
    if (lines.size() > KEPT) {
      lines.clear();
    }
    return new Runs(
        all.size(),
        all.stream()
            .skip(skip)
            .limit(limit)
            .flatMap(
                file ->
                    Stream.ofNullable(
                        lines.computeIfAbsent(
                            file, it -> read(it).map(entry -> line(it, entry)).orElse(null))))
            .toList());
  }

  /** By the id of a line, or by a run's number; none if the history no longer has it. */
  public Optional<FinishedRun> run(String id) {
    String number = "-" + StringUtils.leftPad(id, 12, '0') + "-";
    return history().stream()
        .filter(file -> file.getName().equals(id + ".json") || file.getName().contains(number))
        .findFirst()
        .flatMap(this::read)
        .map(it -> new FinishedRun(it.at(), it.report()));
  }

  /** How many runs the history keeps. */
  public int capacity() {
    return workflow.config().keepRuns();
  }

  public RejectSearchResult rejects(RejectSearchCriteria filter, long skip, int limit) {
    history();
    return rejects.find(filter, skip, limit);
  }

  private synchronized List<Path> history() {
    Optional<WorkflowState> state = Lease.peek(store, workflow.name());
    List<Object> now =
        List.of(state.map(it -> it.committed().decision()), state.map(it -> it.health().failure()));
    Instant time = workflow.time().now();
    // A failure enters the history a moment after the state.
    boolean justFailed =
        state
            .map(it -> it.health().failure())
            .filter(
                it ->
                    history.isEmpty()
                        || RunHistory.timeOf(history.get(0)).isBefore(it.at().minusMillis(1)))
            .isPresent();
    if (!now.equals(version) || justFailed || time.isAfter(listed.plus(SETTLED))) {
      try {
        history = workflow.history().files();
      } catch (IOException e) {
        throw unreadable(e);
      }
      rejects.forgetListing();
      version = now;
      listed = time;
    }
    return history;
  }

  private Optional<RunHistory.Entry> read(Path file) {
    try {
      return workflow.history().read(file);
    } catch (IOException e) {
      throw unreadable(e);
    }
  }

  private static Line line(Path file, RunHistory.Entry entry) {
    RunReport report = entry.report();
    RunRowCounts totals = RunRowCounts.of(report);
    return new Line(
        file.getName().replace(".json", ""),
        report.run(),
        entry.at(),
        report.outcome(),
        report.rework(),
        report.millis(),
        totals.read(),
        totals.rejected(),
        report.outputs().stream().mapToLong(RunReport.Output::rows).sum(),
        report.checks().stream().filter(it -> it.outcome().equals("warning")).count());
  }

  private MillraceException unreadable(IOException cause) {
    return new MillraceException(
        "Cannot read the history of \"%s\" (%s). Check stateDir."
            .formatted(workflow.name(), FailureMessages.describe(cause)),
        cause);
  }
}
