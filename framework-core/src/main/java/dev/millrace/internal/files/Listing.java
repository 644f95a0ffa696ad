package dev.millrace.internal.files;

import dev.millrace.support.Storage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.GlobPattern;
import org.apache.hadoop.fs.Path;

/** One walk through a source's path. Any error fails it: a partial listing would lose files. */
final class Listing {
  private static final Set<String> HIDDEN = Set.of("_SUCCESS", "_temporary", Target.AREA);
  private static final List<String> IN_PROGRESS = List.of(".tmp", ".part", "._COPYING_");

  private final Storage storage;
  private final Optional<String> marker;
  private final Path folder;
  private final List<FileEntry> files = new ArrayList<>();
  private final Set<String> markers = new HashSet<>();
  private final Set<Path> outputs = new HashSet<>();

  /** Throws FileNotFoundException if the fixed start of the path does not exist. */
  Listing(Storage storage, SourcePath path, Optional<String> marker) throws IOException {
    this.storage = storage;
    this.marker = marker;
    FileStatus base = storage.of(path.base()).getFileStatus(path.base());
    if (base.isDirectory()) {
      this.folder = path.base();
      walk(folder, "", path.patterns());
    } else {
      this.folder = path.base().getParent();
      if (marker.isPresent()) {
        storage.list(folder).forEach(sibling -> note(sibling, ""));
      }
      add(base, path.base().getName());
    }
  }

  /** The folder that the files' names are relative to. */
  Path folder() {
    return folder;
  }

  /** The data files. An empty one is left out: it has no rows, and may yet be filled. */
  List<FileEntry> files() {
    return files;
  }

  /** The folders on the way that are outputs of Millrace. */
  Set<Path> outputs() {
    return outputs;
  }

  /** Whether {@code a.csv.done}, {@code a.done} or the folder's own marker exists. */
  boolean hasMarker(FileEntry file) {
    String name = file.name();
    String parent = name.substring(0, name.lastIndexOf('/') + 1);
    String stem = parent + StringUtils.substringBeforeLast(name.substring(parent.length()), ".");
    return marker.stream()
        .flatMap(suffix -> Stream.of(name + suffix, stem + suffix, parent + suffix))
        .anyMatch(markers::contains);
  }

  static boolean isHidden(String name) {
    return name.startsWith(".")
        || HIDDEN.contains(name)
        || (name.startsWith("~$") && name.contains(".xls"))
        || IN_PROGRESS.stream().anyMatch(name::endsWith);
  }

  /** A partition folder is never hidden, whatever its value ends with. */
  static boolean isHidden(FileStatus entry) {
    String name = entry.getPath().getName();
    return isHidden(name)
        && !(entry.isDirectory() && name.indexOf('=') > 0 && !name.startsWith("."));
  }

  private void walk(Path at, String prefix, List<String> patterns) throws IOException {
    List<FileStatus> children = storage.list(at);
    Predicate<String> wanted =
        patterns.isEmpty() ? name -> true : matcher(patterns.get(0), children);
    List<String> deeper = patterns.isEmpty() ? patterns : patterns.subList(1, patterns.size());
    for (FileStatus child : children) {
      String name = child.getPath().getName();
      if (name.equals(Target.AREA)) {
        outputs.add(at);
      }
      if (note(child, prefix) || isHidden(child) || !wanted.test(name)) {
        continue;
      }
      if (child.isDirectory()) {
        walk(child.getPath(), prefix + name + "/", deeper);
      } else if (deeper.isEmpty()) {
        add(child, prefix + name);
      }
    }
  }

  /** Notes the file if it is a ready marker, and says whether it is. */
  private boolean note(FileStatus file, String prefix) {
    String name = file.getPath().getName();
    return file.isFile() && marker.filter(name::endsWith).isPresent() && markers.add(prefix + name);
  }

  private void add(FileStatus file, String name) {
    if (file.getLen() > 0) {
      files.add(new FileEntry(name, file.getLen(), file.getModificationTime(), null));
    }
  }

  /** A name such as {@code b[1].csv} that exists as written means that file alone. */
  static Predicate<String> matcher(String pattern, List<FileStatus> children) {
    if (children.stream().anyMatch(child -> child.getPath().getName().equals(pattern))) {
      return pattern::equals;
    }
    return new GlobPattern(pattern)::matches;
  }
}
