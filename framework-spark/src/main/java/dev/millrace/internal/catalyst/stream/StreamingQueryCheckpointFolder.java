package dev.millrace.internal.catalyst.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.internal.run.StreamProgress;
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
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.slf4j.LoggerFactory;

/**
 * One query's folder, in Spark's layout. The last decision, not Spark's commit log, says how far it
 * counts. Only the lease that made it writes to it, so a paused driver can spoil no other's.
 */
final class StreamingQueryCheckpointFolder {
  private static final Pattern EPOCH = Pattern.compile("e([0-9]{1,18})-.*");
  private static final Pattern OF_A_BATCH = Pattern.compile("([0-9]{1,18})(_[^.]*)?");

  /** The state after micro-batch n has the version n + 1. */
  private static final Pattern OF_A_VERSION =
      Pattern.compile("([0-9]{1,18})(_[^.]*)?\\.(delta|snapshot|changelog|zip).*");

  private static final int COPIERS = 16;

  private final Storage storage;
  private final Path folder;

  StreamingQueryCheckpointFolder(Storage storage, Path folder) {
    this.storage = storage;
    this.folder = folder;
  }

  /** A folder that no other attempt can be using. */
  static StreamingQueryCheckpointFolder fresh(
      Storage storage, Path root, long epoch, String result) {
    return new StreamingQueryCheckpointFolder(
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
  Optional<String> fault(StreamProgress.Query mark) throws IOException {
    Optional<String> metadata = read("metadata");
    if (metadata.isEmpty()) {
      return Optional.of("is missing");
    }
    if (!metadata.get().contains(mark.id())) {
      return Optional.of("is that of another query");
    }
    return read("offsets/" + mark.batch()).isEmpty() || read("commits/" + mark.batch()).isEmpty()
        ? Optional.of("lacks the last micro-batch that the state knows")
        : Optional.empty();
  }

  /** Whether this lease made it, and it holds nothing beyond the mark. */
  boolean canGoOn(StreamProgress.Query mark, long epoch) throws IOException {
    return folder.getName().startsWith("e" + epoch + "-")
        && read("offsets/" + (mark.batch() + 1)).isEmpty();
  }

  /** Fills another checkpoint with this one as it was after the mark's micro-batch. */
  void copyTo(StreamingQueryCheckpointFolder other, StreamProgress.Query mark)
      throws InterruptedException, ExecutionException, IOException {
    List<Callable<Long>> copies = new ArrayList<>();
    int prefix = folder.toUri().getPath().length() + 1;
    for (FileStatus file : below(folder)) {
      if (file.isFile() && isDecided(file.getPath().getName(), mark.batch())) {
        Path to = Storage.child(other.folder, file.getPath().toUri().getPath().substring(prefix));
        copies.add(() -> copy(file.getPath(), to));
      }
    }
    ExecutorService copiers = Executors.newFixedThreadPool(COPIERS);
    try {
      for (Future<Long> copy : copiers.invokeAll(copies)) {
        copy.get();
      }
    } finally {
      copiers.shutdownNow();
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
          LoggerFactory.getLogger(StreamingQueryCheckpointFolder.class)
              .debug("Spark has cleaned up {}", path);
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

  private static boolean isDecided(String file, long batch) {
    Matcher log = OF_A_BATCH.matcher(file);
    Matcher state = OF_A_VERSION.matcher(file);
    if (log.matches()) {
      return Long.parseLong(log.group(1)) <= batch;
    }
    return state.matches() ? Long.parseLong(state.group(1)) <= batch + 1 : !file.startsWith(".");
  }

  private long copy(Path from, Path to) throws IOException {
    try (InputStream in = storage.open(from);
        OutputStream out = storage.create(to)) {
      return in.transferTo(out);
    }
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

  private Optional<String> read(String name) throws IOException {
    try (InputStream in = storage.open(new Path(folder, name))) {
      return Optional.of(new String(in.readAllBytes(), UTF_8));
    } catch (FileNotFoundException e) {
      return Optional.empty();
    }
  }
}
