package dev.millrace.internal.admin;

import dev.millrace.InvalidConfigException;
import dev.millrace.MillraceException;
import dev.millrace.internal.config.Names;
import dev.millrace.internal.config.Variables;
import dev.millrace.internal.files.FileEntry;
import dev.millrace.internal.files.FileSource;
import dev.millrace.internal.files.Mark;
import dev.millrace.internal.files.Slice;
import dev.millrace.internal.files.Target;
import dev.millrace.internal.files.UnreadableFiles;
import dev.millrace.internal.run.Positions;
import dev.millrace.internal.run.Workflow;
import dev.millrace.internal.state.Lease;
import dev.millrace.internal.state.Position;
import dev.millrace.internal.state.WorkflowState;
import dev.millrace.support.Failures;
import dev.millrace.support.Storage;
import dev.millrace.support.Words;
import java.io.IOException;
import java.net.URI;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.hadoop.fs.Path;

/** Repairs to what a workflow has read: {@code state reset}, {@code skip} and {@code move}. */
public final class LedgerRepairs {
  private final Workflow workflow;
  private final Lease lease;
  private final Instant now;
  private final Map<String, String> variables;

  public LedgerRepairs(Workflow workflow, Lease lease) {
    this.workflow = workflow;
    this.lease = lease;
    this.now = workflow.time().now();
    this.variables =
        Variables.of(workflow.arguments(), lease.state().committed().lastRun() + 1, now);
  }

  /** Starts a new state that accepts the outputs as they are. */
  public Change reset(boolean markRead) {
    WorkflowState old = lease.state();
    List<Mark> marks = marks();
    long sequence =
        Math.max(
            old.committed().sequence(), marks.stream().mapToLong(Mark::sequence).max().orElse(0));
    long lastRun =
        Math.max(old.committed().lastRun(), marks.stream().mapToLong(Mark::run).max().orElse(0));
    List<String> description = new ArrayList<>();
    description.add(
        "Start a new state for \"%s\", which goes on with run %s. The outputs stay as they are."
            .formatted(workflow.name(), lastRun + 1));
    if (old.current() != null) {
      description.add(
          "Forget the unfinished run %s; what it has not published is not published."
              .formatted(old.current().id()));
    }
    Map<FileSource, Slice> present = new LinkedHashMap<>();
    for (FileSource source : workflow.incrementalSources()) {
      Slice files = source.notInLedger(source.path(variables), position(source, Map.of()));
      present.put(source, files);
      description.add(
          (markRead
                  ? "Mark as read the %s of source \"%s\". Any that no run has read will never be."
                  : "Read again the %s of source \"%s\". An output that appends gets their rows"
                      + " again.")
              .formatted(Words.count(files.files().size(), "file"), source.name()));
    }
    return new Change(
        description,
        () -> {
          // Above every epoch that left a file, so that those files are swept.
          long epoch = Math.max(old.epoch(), workflow.files().highestEpoch()) + 1;
          Map<String, Position> positions = new TreeMap<>();
          if (markRead) {
            present.forEach(
                (source, files) ->
                    positions.put(
                        source.name(), withRead(source, position(source, Map.of()), files, epoch)));
          }
          lease.write(
              WorkflowState.fresh(epoch, sequence, lastRun, false).withPositions(positions));
        });
  }

  /** Marks files as read, as they are now. Each is a path, or a name below its source's folder. */
  public Change skip(List<String> names) {
    Map<String, Position> positions = settledPositions();
    Set<String> unmatched = new LinkedHashSet<>(names);
    Map<FileSource, Slice> skipped = new LinkedHashMap<>();
    List<String> description = new ArrayList<>();
    for (FileSource source : workflow.incrementalSources()) {
      Slice unread = source.notInLedger(source.path(variables), position(source, positions));
      List<FileEntry> files = new ArrayList<>();
      for (FileEntry file : unread.files()) {
        List<String> meant = names.stream().filter(name -> means(name, file, unread)).toList();
        if (!meant.isEmpty()) {
          files.add(file);
          meant.forEach(unmatched::remove);
          description.add(
              "Mark %s as read in source \"%s\". Its present rows will reach no output."
                  .formatted(Storage.display(unread.path(file)), source.name()));
        }
      }
      skipped.put(source, unread.with(files));
    }
    if (!unmatched.isEmpty()) {
      throw new InvalidConfigException(
          "No source of \"%s\" has an unread or changed file %s. Give the path that the run's message shows."
              .formatted(workflow.name(), Words.some(unmatched)));
    }
    return new Change(
        description,
        () -> {
          skipped.forEach(
              (source, files) ->
                  positions.put(
                      source.name(),
                      withRead(source, position(source, positions), files, lease.state().epoch())));
          lease.write(lease.state().withPositions(positions));
        });
  }

  /** Gives a stored ledger to a source of the config, at that source's present path. */
  public Change move(String from, String to) {
    Map<String, Position> positions = settledPositions();
    Position stored = take(positions, from);
    List<String> names = workflow.incrementalSources().stream().map(FileSource::name).toList();
    if (!names.contains(to)) {
      throw new InvalidConfigException(
          "The config has no incremental source \"%s\". %s"
              .formatted(to, Names.suggest(to, names)));
    }
    if (positions.containsKey(to) && !positions.get(to).ledger().isEmpty()) {
      throw new InvalidConfigException(
          "Source \"%1$s\" has a ledger already. Drop it first with \"millrace state move %1$s --drop\"."
              .formatted(to));
    }
    String location =
        workflow.incrementalSources().get(names.indexOf(to)).path(variables).base().toString();
    positions.put(to, new Position(location, stored.ledger(), stored.lastNew()));
    return new Change(
        List.of(
            "Give the ledger of \"%s\" at %s to source \"%s\" at %s. Files of the same names there count as read."
                .formatted(from, stored.location(), to, location)),
        () -> lease.write(lease.state().withPositions(positions)));
  }

  /** Forgets a stored ledger. */
  public Change drop(String source) {
    Map<String, Position> positions = settledPositions();
    Position stored = take(positions, source);
    return new Change(
        List.of(
            "Forget the ledger of \"%s\" at %s. A source of that name will read every file that it finds."
                .formatted(source, stored.location())),
        () -> lease.write(lease.state().withPositions(positions)));
  }

  private Position take(Map<String, Position> positions, String source) {
    Position stored = positions.remove(source);
    if (stored == null) {
      throw new InvalidConfigException(
          "The state has no ledger for \"%s\". %s"
              .formatted(source, Names.suggest(source, positions.keySet())));
    }
    return stored;
  }

  /** An unfinished run carries the positions that follow it, and would overwrite a repair. */
  private Map<String, Position> settledPositions() {
    WorkflowState state = lease.state();
    if (state.identity().lost()) {
      throw new MillraceException(
          "The state of \"%s\" is lost. Use \"millrace state reset\" first."
              .formatted(workflow.name()));
    }
    if (state.current() != null) {
      throw new MillraceException(
          "Run %s is unfinished. Run the workflow, or use \"millrace state abandon\", and then try again."
              .formatted(state.current().id()));
    }
    return new TreeMap<>(state.committed().positions());
  }

  private Position position(FileSource source, Map<String, Position> positions) {
    return Positions.of(source, source.path(variables), positions, now);
  }

  private static Position withRead(FileSource source, Position position, Slice files, long epoch) {
    List<FileEntry> hashed;
    try {
      hashed = source.hashed(files).files();
    } catch (UnreadableFiles e) {
      // A file that cannot even be opened is then known by its size and time alone.
      hashed = files.files();
    }
    return new Position(
        position.location(),
        source.ledgerAfter(position, hashed, List.of(), 0, epoch),
        position.lastNew());
  }

  private static boolean means(String name, FileEntry file, Slice slice) {
    Path path = slice.path(file);
    return List.of(file.name(), Storage.display(path), path.toString(), path.toUri().getPath())
        .contains(name.replaceFirst("^\\./", ""));
  }

  private List<Mark> marks() {
    List<Mark> marks = new ArrayList<>();
    for (URI target : workflow.targets(variables).values()) {
      try {
        new Target(workflow.storage(), new Path(target))
            .latestMark(workflow.name())
            .ifPresent(marks::add);
      } catch (IOException e) {
        throw new MillraceException(
            "Cannot read the marks in %s (%s). Check the folder."
                .formatted(Storage.display(new Path(target)), Failures.describe(e)),
            e);
      }
    }
    return marks;
  }
}
