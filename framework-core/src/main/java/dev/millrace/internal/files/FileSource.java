package dev.millrace.internal.files;

import static java.util.Objects.requireNonNull;

import dev.millrace.MillraceException;
import dev.millrace.internal.config.FileSelection;
import dev.millrace.internal.schedule.Time;
import dev.millrace.internal.state.Position;
import dev.millrace.internal.state.StateFiles;
import dev.millrace.spi.BadFileException;
import dev.millrace.support.Failures;
import dev.millrace.support.Storage;
import dev.millrace.support.Words;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.FileStatus;

/** Finds what is new in one source, and vouches that it stays the same during a run. */
public final class FileSource {
  private static final Comparator<FileEntry> OLDEST_FIRST =
      Comparator.comparingLong(FileEntry::modified).thenComparing(FileEntry::name);

  private final String name;
  private final FileSelection selection;
  private final Storage storage;
  private final ContentHash.Hasher hasher;
  private final Ledger ledger;
  private final Readiness readiness;

  /**
   * What a source has to offer.
   *
   * @param unread the whole files that no run has read, oldest first
   * @param touched files that were read, and have the same bytes under a new time
   * @param notes for the summary
   * @param blocked whether it could not be listed, because a run is half published in it
   */
  public record Offer(Slice unread, List<FileEntry> touched, List<String> notes, boolean blocked) {
    public Offer with(List<FileEntry> toRead, List<FileEntry> toNote) {
      return new Offer(unread.with(toRead), toNote, notes, blocked);
    }
  }

  public FileSource(
      String name,
      FileSelection selection,
      Storage storage,
      StateFiles files,
      ContentHash.Hasher hasher,
      Time time) {
    this.name = name;
    this.selection = selection;
    this.storage = storage;
    this.hasher = hasher;
    this.ledger = new Ledger(files);
    this.readiness = new Readiness(selection, storage, time);
  }

  public String name() {
    return name;
  }

  public FileSelection selection() {
    return selection;
  }

  /** The path with its variables filled in. */
  public SourcePath path(Map<String, String> variables) {
    try {
      return SourcePath.of(selection.path(), variables, storage);
    } catch (IOException | IllegalArgumentException e) {
      throw unlistable(e);
    }
  }

  /** Everything that a source which is not incremental holds. It is never a part of that. */
  public Slice whole(SourcePath path) {
    Readiness.Found found = find(path, file -> true);
    if (!found.unready().isEmpty()) {
      throw new MillraceException(
          "Source \"%s\" is read whole, and a part is not ready (%s). Run again when it is."
              .formatted(name, waiting(found).get(0)));
    }
    if (found.ready().files().isEmpty()) {
      throw new MillraceException(
          "Source \"%s\" is read whole, but has no files in %s. Put them there, or correct path."
              .formatted(name, Storage.display(path.base())));
    }
    return found.ready().with(found.ready().files().stream().sorted(OLDEST_FIRST).toList());
  }

  /** What is new since the position, apart from the files that are held. */
  public Offer offer(SourcePath path, Position position, Set<URI> held) {
    ledger.load(position.ledger());
    Readiness.Found found;
    try {
      found = find(path, ledger::lacks);
    } catch (WholeRuns.Busy e) {
      return new Offer(
          new Slice(path.base().toUri(), List.of()), List.of(), List.of(e.getMessage()), true);
    }
    Slice ready = found.ready();
    Map<Boolean, List<FileEntry>> known =
        ready.files().stream()
            .filter(file -> held.isEmpty() || !held.contains(ready.path(file).toUri()))
            .collect(Collectors.partitioningBy(file -> ledger.find(file.name()).isPresent()));
    List<FileEntry> unread = new ArrayList<>(requireNonNull(known.get(false)));
    List<FileEntry> touched = new ArrayList<>();
    List<FileEntry> changed = new ArrayList<>();
    for (FileEntry file : hashed(ready.with(requireNonNull(known.get(true)))).files()) {
      FileEntry read = ledger.find(file.name()).orElseThrow().file();
      (read.size() == file.size() && Objects.equals(read.hash(), file.hash()) ? touched : changed)
          .add(file);
    }
    if (!changed.isEmpty()
        && !selection.byPartitions()
        && selection.onChange() == FileSelection.OnChange.FAIL) {
      throw new MillraceException(
          "%s changed after source \"%s\" read it. To take it as a new delivery set onChange = reread; to pass over it use \"millrace state skip FILE\", after which a backfill can put its rows in the place of the old."
              .formatted(names(ready, changed), name));
    }
    unread.addAll(changed);
    unread.sort(OLDEST_FIRST);
    if (!selection.byPartitions()) {
      new Replacements(storage, readiness.runs(), ready.with(unread))
          .refuse(name, selection.onChange(), ledger);
    }
    boolean neverAny =
        position.ledger().isEmpty() && ready.files().isEmpty() && found.unready().isEmpty();
    return new Offer(
        ready.with(unread),
        touched,
        neverAny ? List.of("no file has yet matched " + selection.path()) : waiting(found),
        false);
  }

  /** What a source that reads by partitions holds, given what it has just offered. */
  public Holdings holdings(SourcePath path, Position position, Offer offer) {
    ledger.load(position.ledger());
    List<FileEntry> listed;
    try {
      listed =
          readiness.runs().list(path, selection.readyMarker()).files().stream()
              .sorted(OLDEST_FIRST)
              .toList();
    } catch (IOException e) {
      throw unlistable(e);
    }
    return Holdings.of(
        listed, offer, ledger, new Replacements(storage, readiness.runs(), offer.unread()));
  }

  /** What a position says of a file. */
  public Optional<Ledger.Entry> entry(Position position, String file) {
    ledger.load(position.ledger());
    return ledger.find(file);
  }

  /** Why a run would pass over a file that is under the path's fixed start, if it would. */
  public Optional<String> whyNotReady(SourcePath path, String file, FileStatus status)
      throws IOException {
    return readiness.whyNot(path, file, status);
  }

  /** The files with the hashes of their content. */
  public Slice hashed(Slice slice) {
    try {
      Iterator<String> hashes = hasher.hash(slice.inputs()).iterator();
      return slice.with(slice.files().stream().map(file -> file.withHash(hashes.next())).toList());
    } catch (BadFileException e) {
      throw new UnreadableFiles(name, e);
    }
  }

  /** Stores the ledger that holds once a run has read these files, and returns its segments. */
  public List<String> ledgerAfter(
      Position position, List<FileEntry> read, List<FileEntry> touched, long run, long epoch) {
    ledger.load(position.ledger());
    List<Ledger.Entry> entries = new ArrayList<>();
    read.forEach(file -> entries.add(new Ledger.Entry(file, run)));
    touched.forEach(
        file -> entries.add(new Ledger.Entry(file, ledger.find(file.name()).orElseThrow().run())));
    return ledger.plus(entries, epoch);
  }

  /** All files under the path that the position does not list as they are, whole or not. */
  public Slice notInLedger(SourcePath path, Position position) {
    ledger.load(position.ledger());
    try {
      Listing listing = new Listing(storage, path, selection.readyMarker());
      return new Slice(
          listing.folder().toUri(),
          listing.files().stream().filter(ledger::lacks).sorted(OLDEST_FIRST).toList());
    } catch (FileNotFoundException e) {
      throw missing(path, e);
    } catch (IOException e) {
      throw unlistable(e);
    }
  }

  /** The planned files as they are now, if their bytes are provably the same; else as planned. */
  public Slice refreshed(Slice planned) {
    List<FileEntry> files = new ArrayList<>();
    for (FileEntry file : planned.files()) {
      files.add(
          current(planned, file)
              .filter(
                  now -> !now.looksLike(file) && now.size() == file.size() && file.hash() != null)
              .map(now -> hashed(planned.with(List.of(now))).files().get(0))
              .filter(now -> Objects.equals(now.hash(), file.hash()))
              .orElse(file));
    }
    return planned.with(files);
  }

  /** The names of the planned files that have changed or gone. */
  public List<String> changedSince(Slice planned) {
    return planned.files().stream()
        .filter(file -> current(planned, file).filter(file::looksLike).isEmpty())
        .map(file -> Storage.display(planned.path(file)))
        .toList();
  }

  /**
   * Those of some unread files that a backfill upstream has put in the place of files that were
   * read.
   */
  public List<FileEntry> redone(Slice unread, Position position) {
    ledger.load(position.ledger());
    return Redos.repeats(unread.files(), ledger::entries);
  }

  /**
   * What a ledger needs in order to overlook that backfills have left runs which it has read with
   * no rows.
   */
  public List<FileEntry> emptied(SourcePath path, Position position) {
    ledger.load(position.ledger());
    Slice none = find(path, file -> false).ready();
    return new Replacements(storage, readiness.runs(), none).emptied(ledger);
  }

  private Optional<FileEntry> current(Slice slice, FileEntry file) {
    try {
      return storage
          .stat(slice.path(file))
          .map(now -> new FileEntry(file.name(), now.getLen(), now.getModificationTime(), null));
    } catch (IOException e) {
      throw unlistable(e);
    }
  }

  private Readiness.Found find(SourcePath path, Predicate<FileEntry> wanted) {
    try {
      return readiness.find(path, wanted);
    } catch (FileNotFoundException e) {
      throw missing(path, e);
    } catch (WholeRuns.Busy e) {
      throw selection.incremental()
          ? e
          : new MillraceException("Cannot read source \"%s\": %s.".formatted(name, e.getMessage()));
    } catch (IOException | IllegalArgumentException e) {
      throw unlistable(e);
    }
  }

  private List<String> waiting(Readiness.Found found) {
    if (found.unready().isEmpty()) {
      return List.of();
    }
    String why =
        selection
            .readyMarker()
            .map(marker -> "no " + marker + " marker yet")
            .orElse("still being written");
    return List.of(why + ": " + names(found.ready(), found.unready()));
  }

  private static String names(Slice slice, List<FileEntry> files) {
    return Words.some(
        files.stream().map(file -> Storage.display(slice.path(file))).sorted().toList());
  }

  private MillraceException missing(SourcePath path, FileNotFoundException cause) {
    return new MillraceException(
        "Source \"%s\" reads %s, which does not exist. Create it, run the workflow that writes it, or correct path."
            .formatted(name, Storage.display(path.base())),
        cause);
  }

  private MillraceException unlistable(Exception cause) {
    return new MillraceException(
        "Cannot list %s for source \"%s\" (%s). Check path, and that its file system is up."
            .formatted(selection.path(), name, Failures.describe(cause)),
        cause);
  }
}
