package dev.millrace.internal.run;

import dev.millrace.MillraceException;
import dev.millrace.RunReport;
import dev.millrace.internal.files.Stamp;
import dev.millrace.internal.files.Target;
import dev.millrace.internal.offsets.OffsetSource;
import dev.millrace.internal.state.History;
import dev.millrace.internal.state.Lease;
import dev.millrace.internal.state.Position;
import java.io.IOException;
import java.net.URI;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import org.apache.hadoop.fs.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The chores around a run. One that fails is done after a later run, and fails nothing. */
final class Housekeeping {
  private static final Logger LOG = LoggerFactory.getLogger(Housekeeping.class);

  private final Workflow workflow;
  private final Lease lease;

  private interface Chore {
    void run() throws IOException;
  }

  Housekeeping(Workflow workflow, Lease lease) {
    this.workflow = workflow;
    this.lease = lease;
  }

  /** Adds a report to the history. */
  void remember(Instant at, RunReport report) {
    attempt(
        "write the history",
        () -> workflow.history().add(new History.Entry(at, report), workflow.config().keepRuns()));
  }

  void trimJournal() {
    attempt(
        "trim the journal",
        () ->
            workflow
                .journal()
                .trim(workflow.time().now().minus(workflow.config().backfillWindow())));
  }

  /** Deletes the state files that nothing points to. */
  void sweep() {
    attempt("delete old state files", () -> workflow.files().sweep(lease.state()));
  }

  /** Tells each topic's server the position, for its monitors, and returns notes of failures. */
  List<String> acknowledge() {
    List<String> notes = new ArrayList<>();
    for (OffsetSource source : workflow.incrementalTopics()) {
      Position position = lease.state().committed().positions().get(source.name());
      try {
        if (position != null && position.offsets() != null) {
          source.acknowledge(position, workflow.time().now());
        }
      } catch (MillraceException e) {
        LOG.warn(
            "Workflow {} could not mirror the offsets of {}", workflow.name(), source.name(), e);
        notes.add(
            "source %s: lag monitors are not up to date. %s"
                .formatted(source.name(), e.getMessage()));
      }
    }
    return notes;
  }

  /** Drops staged files. No decided run may still need them. */
  void dropStaging(Collection<URI> targets) {
    Stamp stamp = Stamp.of(workflow.name(), lease.state(), 0);
    for (URI target : new LinkedHashSet<>(targets)) {
      attempt(
          "drop staged files",
          () -> new Target(workflow.storage(), new Path(target)).dropStaging(stamp));
    }
  }

  private void attempt(String what, Chore chore) {
    try {
      chore.run();
    } catch (IOException | MillraceException e) {
      LOG.warn("Workflow {} could not {}", workflow.name(), what, e);
    }
  }
}
