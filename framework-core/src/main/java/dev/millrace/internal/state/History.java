package dev.millrace.internal.state;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.millrace.RunReport;
import dev.millrace.spi.Values;
import dev.millrace.support.Storage;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.UUID;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** The reports of a workflow's latest runs. Nothing depends on them: they are for people. */
public final class History {
  private final Storage storage;
  private final Path folder;

  /** One run, and when it was decided or failed. */
  public record Entry(@JsonProperty("at") Instant at, @JsonProperty("report") RunReport report) {}

  public History(Storage storage, Path folder) {
    this.storage = storage;
    this.folder = folder;
  }

  /** Adds an entry, unless it is there already, and keeps only the latest. */
  public void add(Entry entry, int keep) throws IOException {
    String name =
        String.format(
            Locale.ROOT,
            "%015d-%012d-%s.json",
            entry.at().toEpochMilli(),
            requireNonNullElse(entry.report().run(), 0L),
            Values.label(entry.report().outcome()));
    FileSystem files = storage.of(folder);
    Path draft = new Path(folder, name + "." + UUID.randomUUID() + ".tmp");
    try (OutputStream out = storage.create(draft)) {
      out.write(Json.bytes(entry));
    }
    files.rename(draft, new Path(folder, name));
    Set<Path> kept = new HashSet<>(latestFiles(keep));
    for (FileStatus file : storage.list(folder)) {
      if (!kept.contains(file.getPath())) {
        files.delete(file.getPath(), false);
      }
    }
  }

  /** The latest entries, newest first. */
  public List<Entry> latest(int count) throws IOException {
    List<Entry> entries = new ArrayList<>();
    for (Path file : latestFiles(count)) {
      try (InputStream in = storage.open(file)) {
        entries.add(Json.parse(in.readAllBytes(), Entry.class, Storage.display(file)));
      } catch (FileNotFoundException e) {
        // A running driver has trimmed it since the listing, and with it all that are older.
        break;
      }
    }
    return entries;
  }

  private List<Path> latestFiles(int count) throws IOException {
    return storage.list(folder).stream()
        .map(FileStatus::getPath)
        .filter(file -> file.getName().endsWith(".json"))
        .sorted(Comparator.comparing(Path::getName).reversed())
        .limit(count)
        .toList();
  }
}
