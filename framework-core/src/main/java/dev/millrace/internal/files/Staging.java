package dev.millrace.internal.files;

import static java.util.Objects.requireNonNullElse;

import dev.millrace.internal.config.OutputConfig;
import dev.millrace.internal.state.Json;
import dev.millrace.support.Storage;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/** One attempt's files for one target, until a manifest names them. */
public final class Staging {
  private final Storage storage;
  private final Target target;
  private final String name;
  private final Stamp stamp;
  private final String area;

  Staging(Storage storage, Target target, String name, Stamp stamp, String area) {
    this.storage = storage;
    this.target = target;
    this.name = name;
    this.stamp = stamp;
    this.area = area;
  }

  /** Where the files are to be written. */
  public Path folder() {
    return Storage.child(target.folder(), area + "/data");
  }

  /** The files that are there, by their paths relative to {@link #folder}. */
  public List<String> files() throws IOException {
    List<String> files = new ArrayList<>();
    collect(folder(), "", files);
    Collections.sort(files);
    return files;
  }

  /** The files that an output's mode replaces when these are added. */
  public List<String> replacedBy(Collection<String> files, OutputConfig.Mode mode)
      throws IOException {
    Set<String> folders =
        switch (mode) {
          case APPEND -> Set.of();
          case REPLACE -> Set.of("");
          case REPLACE_PARTITIONS ->
              files.stream()
                  .map(file -> file.substring(0, file.lastIndexOf('/') + 1))
                  .collect(Collectors.toSet());
        };
    Set<String> replaced = new TreeSet<>();
    for (String below : folders) {
      replaced.addAll(target.dataFiles(below).keySet());
    }
    return List.copyOf(replaced);
  }

  /**
   * Makes the files durable, stages the marks, and lists all that publishing will do.
   *
   * @param rename gives each file's published name from its staged one
   */
  public Manifest seal(
      List<String> files,
      UnaryOperator<String> rename,
      List<String> deletes,
      Mark.@Nullable Layout layout)
      throws IOException {
    List<Manifest.Move> adds = new ArrayList<>();
    for (String file : files) {
      int slash = file.lastIndexOf('/') + 1;
      adds.add(
          move("data/" + file, file.substring(0, slash) + rename.apply(file.substring(slash))));
    }
    byte[] mark =
        Json.bytes(
            new Mark(stamp.workflow(), stamp.stateId(), stamp.sequence(), stamp.run(), layout));
    Manifest.Move begin = stageMark(mark, false);
    Manifest.Move done = stageMark(mark, true);
    syncFolders(Stream.concat(adds.stream(), Stream.of(done)).map(Manifest.Move::from).toList());
    List<String> oldMarks =
        target.marks().stream()
            .filter(
                old -> old.workflow().equals(stamp.workflow()) && old.sequence() < stamp.sequence())
            .map(old -> Target.MARKS + old.fileName())
            .toList();
    return new Manifest(name, target.folder().toUri(), begin, adds, deletes, done, oldMarks, null);
  }

  /** Makes the files durable where they are, for an output that is sent from there. */
  public List<URI> keep(List<String> files) throws IOException {
    List<URI> kept = new ArrayList<>();
    for (String file : files) {
      storage.sync(Storage.child(folder(), file));
      kept.add(Storage.child(folder(), file).toUri());
    }
    syncFolders(files.stream().map(file -> area + "/data/" + file).toList());
    return kept;
  }

  private void syncFolders(List<String> staged) throws IOException {
    Set<Path> folders = new HashSet<>();
    for (String file : staged) {
      Path at = Storage.child(target.folder(), file).getParent();
      while (at.depth() >= target.folder().depth() && folders.add(at)) {
        storage.sync(at);
        at = requireNonNullElse(at.getParent(), at);
      }
    }
  }

  private Manifest.Move stageMark(byte[] content, boolean done) throws IOException {
    String file = new Mark.Name(stamp.workflow(), name, stamp.sequence(), done).fileName();
    try (OutputStream out = storage.create(Storage.child(target.folder(), area + "/" + file))) {
      out.write(content);
    }
    return move(file, Target.MARKS + file);
  }

  private Manifest.Move move(String staged, String to) throws IOException {
    String from = area + "/" + staged;
    Path file = Storage.child(target.folder(), from);
    long length = storage.of(file).getFileStatus(file).getLen();
    storage.sync(file);
    return new Manifest.Move(from, to, length);
  }

  /** Only a file's own name can hide it here: a partition's value may look like anything. */
  private void collect(Path at, String prefix, List<String> files) throws IOException {
    for (FileStatus child : storage.list(at)) {
      String childName = child.getPath().getName();
      if (child.isDirectory() && childName.contains("=")) {
        collect(child.getPath(), prefix + childName + "/", files);
      } else if (child.isFile() && !childName.startsWith(".") && !childName.startsWith("_")) {
        files.add(prefix + childName);
      }
    }
  }
}
