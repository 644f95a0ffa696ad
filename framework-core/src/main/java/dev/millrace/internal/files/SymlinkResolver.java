package dev.millrace.internal.files;

import static java.util.Objects.requireNonNull;

import dev.millrace.MillraceException;
import dev.millrace.support.LocalSymlinks;
import dev.millrace.support.Storage;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.fs.Path;

/**
 * Where the folders and files of one {@link FileListing} are once all symbolic links are followed.
 * It keeps a file from being listed twice, and the listing out of the workflow's own output.
 */
final class SymlinkResolver {
  private final Path source;
  private final List<WorkflowOutputFolders.Folder> written;
  private final String sourcePath;
  private final Set<Visit> visits = new HashSet<>();
  private final Set<Path> folders = new HashSet<>();
  private final Map<String, String> folderByPrefix = new HashMap<>();
  private final Map<String, String> fileLinks = new HashMap<>();
  private final Map<String, String> nameByRealPath = new HashMap<>();
  private boolean folderIsRepeated;

  /** A glob may match other files in a folder when it reaches the folder at another depth. */
  private record Visit(Path real, int patternsLeft) {}

  /** The source is the folder that names are relative to; its path is as the config has it. */
  SymlinkResolver(Path source, List<WorkflowOutputFolders.Folder> written, String sourcePath) {
    this.source = source;
    this.written = written;
    this.sourcePath = sourcePath;
  }

  /** Notes a folder, and says whether it has yet to be listed. */
  boolean enter(String prefix, Path real, List<String> patterns) {
    if (!visits.add(new Visit(real, patterns.size()))) {
      return false;
    }
    requireNotWritten(prefix, real, patterns.isEmpty());
    folderIsRepeated |= !folders.add(real);
    folderByPrefix.put(prefix, asFolder(real));
    return true;
  }

  /** Notes a link to a file. */
  void addFileLink(String name, Path target) {
    requireNotWritten(name, target, false);
    fileLinks.put(name, target.toString());
  }

  /** Keeps the first of the entries that are one file. */
  void removeRepeats(List<FileEntry> files) {
    if (folderIsRepeated || !fileLinks.isEmpty()) {
      index(files);
      files.removeIf(file -> !file.name().equals(nameByRealPath.get(realPath(file))));
    }
  }

  /** The name of the listed file that a name leads to. */
  Optional<String> listedName(String name, List<FileEntry> files) throws IOException {
    if (nameByRealPath.isEmpty() && !folderByPrefix.isEmpty()) {
      index(files);
    }
    Path real = LocalSymlinks.realPath(Storage.child(source, name));
    return Optional.ofNullable(nameByRealPath.get(real.toString()));
  }

  /** Whether a path without links is in the source's own folder. */
  boolean isInSource(Path real) {
    return asFolder(real).startsWith(requireNonNull(folderByPrefix.get("")));
  }

  /**
   * Fails if a link makes a name of the source lead into a folder that the workflow writes.
   *
   * @param withSubfolders whether all that is below the name is read too
   */
  void requireNotWritten(String name, Path real, boolean withSubfolders) {
    for (WorkflowOutputFolders.Folder folder : written) {
      if (isVisibleIn(real, folder.real())
          || (withSubfolders && isVisibleIn(folder.real(), real))) {
        Path path = name.isEmpty() ? source : Storage.child(source, name);
        // Paths that overlap as they are written were judged when the config was loaded.
        if (!isWithin(path, folder.path()) && !isWithin(folder.path(), path)) {
          throw new MillraceException(
              "Cannot read %s: through a symbolic link, %s overlaps %s in %s, so the workflow would read what it has written. Remove the link, or give each a folder of its own."
                  .formatted(
                      sourcePath,
                      Storage.display(path),
                      folder.owner(),
                      Storage.display(folder.path())));
        }
      }
    }
  }

  /** Whether a path is a folder, or lies below it. */
  static boolean isWithin(Path path, Path folder) {
    return asFolder(path).startsWith(asFolder(folder));
  }

  /** The same, with no hidden folder on the way. */
  private static boolean isVisibleIn(Path path, Path folder) {
    return isWithin(path, folder)
        && asFolder(path).indexOf("/.", asFolder(folder).length() - 1) < 0;
  }

  private void index(List<FileEntry> files) {
    files.forEach(file -> nameByRealPath.putIfAbsent(realPath(file), file.name()));
  }

  private String realPath(FileEntry file) {
    String target = fileLinks.get(file.name());
    return target != null ? target : folderByPrefix.get(file.folder()) + file.fileName();
  }

  private static String asFolder(Path path) {
    String text = path.toString();
    return text.endsWith("/") ? text : text + "/";
  }
}
