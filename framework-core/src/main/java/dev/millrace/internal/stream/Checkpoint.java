package dev.millrace.internal.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.internal.run.StreamMarks;
import dev.millrace.support.Storage;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.NoSuchFileException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.slf4j.LoggerFactory;

/**
 * One query's folder, in Spark's layout. The last decision, not Spark's commit log, says how far it
 * counts.
 */
final class Checkpoint {
  private static final Pattern EPOCH = Pattern.compile("e([0-9]{1,18})-.*");

  private final Storage storage;
  private final Path folder;

  Checkpoint(Storage storage, Path folder) {
    this.storage = storage;
    this.folder = folder;
  }

  /** A folder that no other attempt can be using. */
  static Checkpoint fresh(Storage storage, Path root, long epoch, String result) {
    return new Checkpoint(
        storage, new Path(root, "e%s-%s-%s".formatted(epoch, result, UUID.randomUUID())));
  }

  /** Deletes the checkpoints that are not kept, but none that a later owner may have made. */
  static void sweep(Storage storage, Path root, long epoch, Set<String> kept) throws IOException {
    for (FileStatus folder : storage.list(root)) {
      Matcher name = EPOCH.matcher(folder.getPath().getName());
      if (name.matches()
          && Long.parseLong(name.group(1)) <= epoch
          && !kept.contains(name.group())) {
        storage.of(root).delete(folder.getPath(), true);
      }
    }
  }

  Path folder() {
    return folder;
  }

  /** How it disagrees with the mark, if it does. */
  Optional<String> fault(StreamMarks.Query mark) throws IOException {
    Optional<String> metadata = read("metadata");
    if (metadata.isEmpty()) {
      return Optional.of("is missing");
    }
    if (!metadata.get().contains(mark.id())) {
      return Optional.of("is that of another query");
    }
    if (read("offsets/" + (mark.batch() + 2)).isPresent()) {
      return Optional.of("is ahead of the state");
    }
    return read("offsets/" + mark.batch()).isEmpty()
        ? Optional.of("is behind the state")
        : Optional.empty();
  }

  /**
   * Makes Spark go on with the micro-batch after the mark's. One that was begun and never decided
   * is computed again from the same plan, so all that a paused driver could still write here is
   * what this one writes too.
   */
  void rewind(StreamMarks.Query mark, long run) throws IOException {
    long next = mark.batch() + 1;
    Optional<String> begun = read("offsets/" + next);
    delete(new Path(folder, "commits/" + next));
    if (begun.isPresent() && !begun.get().endsWith("\n" + Feed.offsetOf(run))) {
      // That run was abandoned, and the state that it wrote has other rows.
      for (FileStatus file : below(new Path(folder, "state"))) {
        if (file.getPath().getName().matches((next + 1) + "[._].*")) {
          delete(file.getPath());
        }
      }
      delete(new Path(folder, "offsets/" + next));
    }
    // A paused driver may have carried out the first of these deletions late.
    if (read("commits/" + mark.batch()).isEmpty()) {
      Path draft = new Path(folder, "commits/." + UUID.randomUUID());
      try (OutputStream out = storage.create(draft)) {
        out.write(mark.commit().getBytes(UTF_8));
      }
      storage.of(folder).rename(draft, new Path(folder, "commits/" + mark.batch()));
    }
  }

  /** Makes what was written since a time survive a power cut, and returns a batch's commit. */
  String seal(long batch, Instant since) throws IOException {
    if (Storage.isLocal(folder)) {
      // Some file systems keep times to the second, or to two.
      long oldest = since.minusSeconds(2).toEpochMilli();
      Set<Path> written = new LinkedHashSet<>(List.of(folder, folder.getParent()));
      below(folder).stream()
          .filter(it -> it.getModificationTime() >= oldest)
          .forEach(it -> written.add(it.getPath()));
      for (Path path : written) {
        try {
          storage.sync(path);
        } catch (NoSuchFileException e) {
          LoggerFactory.getLogger(Checkpoint.class).debug("Spark has cleaned up {}", path);
        }
      }
    }
    return read("commits/" + batch)
        .orElseThrow(() -> new FileNotFoundException("the checkpoint has no commit " + batch));
  }

  @Override
  public String toString() {
    return Storage.display(folder);
  }

  private List<FileStatus> below(Path top) throws IOException {
    List<FileStatus> all = new ArrayList<>();
    for (FileStatus child : storage.list(top)) {
      all.add(child);
      if (child.isDirectory()) {
        all.addAll(below(child.getPath()));
      }
    }
    return all;
  }

  private void delete(Path file) throws IOException {
    storage.of(file).delete(file, false);
  }

  private Optional<String> read(String name) throws IOException {
    try (InputStream in = storage.open(new Path(folder, name))) {
      return Optional.of(new String(in.readAllBytes(), UTF_8));
    } catch (FileNotFoundException e) {
      return Optional.empty();
    }
  }
}
