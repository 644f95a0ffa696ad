package dev.millrace.internal.admin;

import dev.millrace.MillraceException;
import dev.millrace.RunReport;
import dev.millrace.internal.driver.Upstreams;
import dev.millrace.internal.files.Ledger;
import dev.millrace.internal.offsets.OffsetSource;
import dev.millrace.internal.run.Decision;
import dev.millrace.internal.run.StreamMarks;
import dev.millrace.internal.run.Workflow;
import dev.millrace.internal.state.CurrentRun;
import dev.millrace.internal.state.Health;
import dev.millrace.internal.state.Lease;
import dev.millrace.internal.state.Position;
import dev.millrace.internal.state.StateStore;
import dev.millrace.internal.state.WorkflowState;
import dev.millrace.spi.Range;
import dev.millrace.support.Storage;
import dev.millrace.support.Words;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.fs.Path;

/** Describes a workflow's state for people. It takes no lease and changes nothing. */
public final class Status {
  private final Workflow workflow;
  private final StateStore store;
  private final List<String> lines = new ArrayList<>();

  private Status(Workflow workflow, StateStore store) {
    this.workflow = workflow;
    this.store = store;
  }

  /** The lines of {@code millrace status}. */
  public static List<String> of(Workflow workflow, StateStore store) {
    Optional<WorkflowState> state = Lease.peek(store, workflow.name());
    while (true) {
      try {
        return new Status(workflow, store).describe(state);
      } catch (MillraceException e) {
        // A running driver may have deleted a file since the record was read.
        Optional<WorkflowState> again = Lease.peek(store, workflow.name());
        if (again.equals(state)) {
          throw e;
        }
        state = again;
      }
    }
  }

  private List<String> describe(Optional<WorkflowState> found) {
    lines.add(workflow.name() + "  env " + workflow.environment());
    Optional<String> owner = store.owner(workflow.name());
    line("driver", owner.orElse("none"));
    if (found.isEmpty()) {
      line("last run", "none yet");
      return lines;
    }
    WorkflowState state = found.get();
    if (state.identity().lost()) {
      line("state", "lost; nothing runs until \"millrace state reset\"");
    }
    lastRun(state);
    if (state.current() != null) {
      line("run " + state.current().id(), phase(state.current(), owner.isPresent()));
    }
    Health health = state.health();
    if (health.upToDate() != null) {
      line("up to date", "as of " + time(health.upToDate()));
    }
    if (health.failure() != null) {
      line("failed", time(health.failure().at()));
      health.failure().message().lines().forEach(text -> line("", text));
    }
    Upstreams upstreams =
        Upstreams.look(
            store, workflow.config().dependencies().workflows(), health, Optional.empty());
    if (!upstreams.waiting().isEmpty()) {
      line("waits for", upstreams.reasons());
    }
    state.committed().positions().forEach(this::source);
    workflow
        .lastDecision(state)
        .map(Decision::stream)
        .ifPresent(marks -> marks.queries().forEach(this::query));
    return lines;
  }

  private void query(String result, StreamMarks.Query query) {
    line(
        "result " + result,
        "keeps state"
            + (query.watermark().equals(Instant.EPOCH)
                ? ""
                : "; watermark " + time(query.watermark())));
  }

  /** The offsets are shown even if the brokers cannot say how far they lag. */
  private void offsets(String name, Position position, Position.Offsets offsets) {
    Map<Integer, Range> lag = new TreeMap<>();
    String summary = "";
    try {
      for (OffsetSource source : workflow.incrementalTopics()) {
        if (source.name().equals(name)) {
          lag.putAll(source.lag(position));
          summary = ", lag " + Words.number(lag.values().stream().mapToLong(Range::size).sum());
        }
      }
    } catch (MillraceException e) {
      summary = ", lag unknown. " + e.getMessage();
    }
    line("source " + name, position.location() + summary);
    Map<Integer, Long> next = new TreeMap<>(offsets.next());
    lag.forEach((partition, range) -> next.putIfAbsent(partition, range.from()));
    next.forEach(
        (partition, offset) ->
            line(
                "",
                "partition %s   offset %s%s"
                    .formatted(
                        partition,
                        offset,
                        Optional.ofNullable(lag.get(partition))
                            .map(it -> "   lag " + Words.number(it.size()))
                            .orElse(""))));
    offsets.gaps().forEach(gap -> line("", gap));
  }

  private void lastRun(WorkflowState state) {
    if (state.owed() != null) {
      line("onSuccess", "is still to be done for run " + state.owed());
    }
    String file = state.committed().decision();
    if (file == null) {
      line("last run", "none yet");
      return;
    }
    Decision decision = workflow.files().read(file, Decision.class);
    RunReport report = decision.report();
    long read =
        report.datasets().stream()
            .filter(it -> it.kind().equals("source"))
            .mapToLong(RunReport.Counts::read)
            .sum();
    long rejected = report.datasets().stream().mapToLong(RunReport.Counts::rejected).sum();
    line(
        "last run",
        "%s, at %s: %s read, %s rejected"
            .formatted(
                report.run(),
                time(decision.at()),
                Words.count(read, "row"),
                Words.number(rejected)));
  }

  private void source(String name, Position position) {
    if (position.offsets() != null) {
      offsets(name, position, position.offsets());
      return;
    }
    if (position.cursor() != null
        && position.cursor().seenAt() == null
        && position.cursor().seen() != null) {
      line("source " + name, "last changed before " + time(position.lastNew()));
      return;
    }
    if (position.cursor() != null) {
      String read = position.cursor().read();
      line(
          "source " + name,
          (read == null ? "nothing read yet of " : "read through " + read + " of ")
              + position.location());
      return;
    }
    Ledger ledger = new Ledger(workflow.files());
    ledger.load(position.ledger());
    line(
        "source " + name,
        Words.count(ledger.entries().size(), "file")
            + " read from "
            + Storage.display(new Path(position.location())));
  }

  private static String phase(CurrentRun run, boolean hasDriver) {
    return switch (run.phase()) {
      case PLANNED -> hasDriver ? "running" : "was cut off; the next run recovers it";
      case ABORTED -> "aborted; its rollback is still to be done";
      case ROLLED_BACK -> "failed after it began to persist; it is tried again with the same input";
      case DECIDED -> "decided; it must be published before anything new is read";
    };
  }

  private static String time(Instant instant) {
    return instant.truncatedTo(ChronoUnit.SECONDS).toString();
  }

  private void line(String label, String text) {
    lines.add("  " + StringUtils.rightPad(label, 14) + "  " + text);
  }
}
